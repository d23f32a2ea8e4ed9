// Shows another frame's traces between the axes that Plotly has drawn, by painting them on a canvas.
//
// Plotly takes tens of milliseconds for the smallest change, which is several frames of a drag. So
// its axes and legend stay, and the style sheet hides its traces and labels while a sketch is shown.

import { Axis, axesOf, layoutKey } from "./axes.js";
import { element, setText } from "./dom.js";
import { canPaint, canPaintLabel, paintLabel, paintTrace } from "./paint.js";

/** @import { Axes, Plot, Spec } from "./axes.js" */
/** @typedef {{ layout: Spec, annotations: Spec[], traces: Spec[] }} Figure */

/** The order in which Plotly stacks the kinds of trace, from the back. */
const LAYERS = ["heatmap", "bar", "scatter"];

/**
 * Whether painting `wanted` on the axes of `drawn` gives the picture that Plotly would draw.
 * @param {Figure} drawn
 * @param {Figure} wanted
 */
export function canSketch(drawn, wanted) {
  const { layout, traces, annotations } = wanted;
  // An axis that fits itself to its data would move with them.
  const axes = traces.flatMap(({ xaxis = "x", yaxis = "y" }) => [layout[layoutKey(xaxis)], layout[layoutKey(yaxis)]]);
  return (
    axes.every((axis) => axis?.range && !axis.scaleanchor) &&
    traces.every(canPaint) &&
    annotations.every(canPaintLabel) &&
    surroundOf(drawn) === surroundOf(wanted)
  );
}

/**
 * As text, all that a sketch leaves to Plotly. Axes with no ticks can take any range and title.
 * @param {Figure} figure
 */
function surroundOf({ layout, traces }) {
  const drawn = traces.filter((trace) => (trace.x ?? trace.z)?.length);
  const listed = drawn.filter((trace) => (trace.showlegend ?? layout.showlegend) !== false);
  const legend = listed.map((trace) => trace.name);
  if (!hasBareAxes(layout)) return JSON.stringify([legend, layout]);
  const [xaxis, yaxis] = [layout.xaxis, layout.yaxis].map((axis) => ({ ...axis, range: null, title: null }));
  return JSON.stringify([legend, { ...layout, xaxis, yaxis, uirevision: null }]);
}

/** @param {Spec} layout */
function hasBareAxes({ xaxis, yaxis }) {
  return [xaxis, yaxis].every((axis) => axis?.showticklabels === false && axis.showgrid === false);
}

/** @param {Figure | null} figure */
function rangesOf(figure) {
  return JSON.stringify([figure?.layout.xaxis?.range, figure?.layout.yaxis?.range]);
}

/**
 * Axes that run from 0 to 1 across all of a figure's plots, from those of its first plot.
 * @param {Axes} axes
 * @param {Spec} layout
 */
function paperOf({ box }, { xaxis, yaxis }) {
  return {
    x: new Axis({ range: xaxis.domain ?? [0, 1] }, box.left, box.left + box.width),
    y: new Axis({ range: yaxis.domain ?? [0, 1] }, box.top + box.height, box.top),
    box,
  };
}

/** @param {Spec} trace */
function legendEntry(trace) {
  return trace.legendgroup ?? trace.name;
}

export class Sketch {
  canvas = element("canvas", { ariaHidden: "true", width: 0, height: 0 });
  /** @type {Figure | null} What is painted. */
  figure = null;
  /** @type {Figure | null} What Plotly has drawn beneath it. */
  drawn = null;

  /** @param {Plot} plot */
  constructor(plot) {
    this.plot = plot;
  }

  /**
   * Paints a figure in place of the plot's own, or with null shows the plot's own again.
   * @param {Figure | null} figure
   */
  show(figure) {
    if (!figure && !this.figure) return;
    this.figure = figure;
    this.plot.classList.toggle("bzsl-sketched", Boolean(figure));
    this.repaint();
  }

  repaint() {
    const { plot, figure } = this;
    const pen = this.clearedPen();
    // The plot's own layout holds the reader's zoom, which lasts while the ranges stay as they were sent.
    const layout = figure && rangesOf(figure) !== rangesOf(this.drawn) ? figure.layout : plot.layout;
    for (const letter of hasBareAxes(layout) ? "xy" : "") {
      const title = plot.querySelector(`.${letter}title`);
      if (title) setText(title, (figure?.layout ?? layout)[`${letter}axis`].title.text);
    }
    if (!figure) return;

    const { font } = plot.layout.template.layout;
    const style = { font, background: getComputedStyle(plot).getPropertyValue("--bzsl-background") };
    const switchedOff = plot.data.filter((trace) => trace.visible === "legendonly").map(legendEntry);
    const shown = figure.traces.filter((trace) => trace.visible !== false && !switchedOff.includes(legendEntry(trace)));
    const layer = (/** @type {Spec} */ trace) => LAYERS.indexOf(trace.type ?? "scatter");
    for (const trace of shown.sort((a, b) => layer(a) - layer(b))) {
      const axes = axesOf(plot, trace, layout);
      pen.save();
      if (trace.cliponaxis !== false) {
        pen.beginPath();
        pen.rect(axes.box.left, axes.box.top, axes.box.width, axes.box.height);
        pen.clip();
      }
      paintTrace(pen, trace, { ...axes, ...style });
      pen.restore();
    }
    const main = axesOf(plot, {}, layout);
    for (const label of figure.annotations) {
      paintLabel(pen, label, { ...(label.xref === "paper" ? paperOf(main, layout) : main), ...style });
    }
  }

  /** The canvas's pen, on an empty canvas of the plot's size. */
  clearedPen() {
    const { canvas } = this;
    const { width, height } = this.plot.layout;
    const [columns, rows] = [width, height].map((length) => Math.round(length * devicePixelRatio));
    if (canvas.width !== columns || canvas.height !== rows) {
      Object.assign(canvas, { width: columns, height: rows });
      canvas.style.width = `${width}px`;
    }
    const pen = /** @type {CanvasRenderingContext2D} */ (canvas.getContext("2d"));
    pen.resetTransform();
    pen.clearRect(0, 0, columns, rows);
    pen.scale(devicePixelRatio, devicePixelRatio);
    return pen;
  }
}
