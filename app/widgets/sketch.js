// Shows another stop's figure over the one that Plotly has drawn, by painting only what differs.
//
// Plotly takes tens of milliseconds for the smallest change, which is several frames of a drag.
// Its axes, legend and unchanged traces stay as they are. The others are hidden and painted here.

import { element, setText } from "./dom.js";
import { canPaint, paintAnnotation, paintTrace } from "./paint.js";

const TRACE_NODES = ".scatterlayer > .trace, .barlayer > .trace, .heatmaplayer > .hm";

export class Sketch {
  /** `parse` turns a trace's text into the trace. */
  constructor(plot, parse) {
    Object.assign(this, { plot, parse });
    this.canvas = element("canvas", { ariaHidden: true, width: 0, height: 0 });
  }

  /** Paints how `wanted` differs from `drawn`. Returns false if only Plotly can show it. */
  show(drawn, wanted) {
    const plane = drawn.layout === wanted.layout ? null : JSON.parse(wanted.layout);
    if (plane && withoutPlane(JSON.parse(drawn.layout)) !== withoutPlane(plane)) return false;
    const isWhole = Boolean(plane) || drawn.traces.length !== wanted.traces.length;
    const changed = [...wanted.traces.keys()].filter((at) => isWhole || wanted.traces[at] !== drawn.traces[at]);
    const traces = new Map(changed.map((at) => [at, this.parse(wanted.traces[at])]));
    const replaced = isWhole ? this.plot.data : changed.map((at) => this.plot.data[at]);
    if (![...traces.values()].every(canPaint) || legendOf([...traces.values()]) !== legendOf(replaced)) return false;
    const annotations = !plane && wanted.annotations === drawn.annotations ? null : JSON.parse(wanted.annotations);
    const isInData = ({ xref = "x", yref = "y" }) => xref === "x" && yref === "y";
    if (annotations && !annotations.every(isInData)) return false;
    this.changes = { traces, annotations, plane, isWhole };
    this.repaint();
    return true;
  }

  clear() {
    if (!this.changes) return;
    this.changes = { traces: new Map(), annotations: null };
    this.repaint();
    this.changes = null;
  }

  repaint() {
    const { plot, canvas, changes } = this;
    const layout = plot._fullLayout;
    if (!changes || !layout) return;
    const { traces, annotations, plane, isWhole } = changes;
    for (const node of plot.querySelectorAll(TRACE_NODES)) {
      hide(node, isWhole || traces.has(node.__data__[0].trace.index));
    }
    for (const letter of "xy") {
      const [title, axis] = [plot.querySelector(`.${letter}title`), (plane ?? layout)[`${letter}axis`]];
      if (title && axis.showticklabels === false && axis.showgrid === false) setText(title, axis.title.text);
    }
    for (const node of plot.querySelectorAll(".annotation")) hide(node, annotations);

    const [width, height] = [layout.width, layout.height].map((length) => Math.round(length * devicePixelRatio));
    if (canvas.width !== width || canvas.height !== height) {
      Object.assign(canvas, { width, height });
      canvas.style.width = `${layout.width}px`;
    }
    const pen = canvas.getContext("2d");
    pen.resetTransform();
    pen.clearRect(0, 0, width, height);
    pen.scale(devicePixelRatio, devicePixelRatio);
    const ordered = [...traces].sort(([, a], [, b]) => (a.zorder ?? 0) - (b.zorder ?? 0));
    for (const [at, trace] of ordered) {
      if (trace.visible === false || (!isWhole && plot.data[at].visible === "legendonly")) continue;
      this.inAxes(pen, trace, true, (axes) => paintTrace(pen, trace, axes));
    }
    for (const annotation of annotations ?? []) {
      this.inAxes(pen, {}, false, (axes) => paintAnnotation(pen, annotation, axes));
    }
  }

  /** Calls `paint` with the pen's origin at the corner of a trace's axes. */
  inAxes(pen, { xaxis = "x", yaxis = "y" }, clips, paint) {
    const layout = this.plot._fullLayout;
    const [x, y] = [layout[`xaxis${xaxis.slice(1)}`], layout[`yaxis${yaxis.slice(1)}`]];
    pen.save();
    pen.translate(x._offset, y._offset);
    if (clips) {
      pen.beginPath();
      pen.rect(0, 0, x._length, y._length);
      pen.clip();
    }
    const { plane } = this.changes;
    if (!plane) paint({ x, y, layout });
    else paint({ x: linear(plane.xaxis.range, 0, x._length), y: linear(plane.yaxis.range, y._length, 0), layout });
    pen.restore();
  }
}

/** The entries of a legend, which a sketch cannot change. */
function legendOf(traces) {
  return JSON.stringify(traces.filter((trace) => trace.showlegend !== false).map((trace) => trace.name));
}

/** A layout as text, less what a sketch can change: the ranges and titles of axes with no ticks. */
function withoutPlane(layout) {
  const isBare = (axis) => axis?.showticklabels === false && axis.showgrid === false && axis.range && !axis.scaleanchor;
  if (!isBare(layout.xaxis) || !isBare(layout.yaxis)) return JSON.stringify(layout);
  const [xaxis, yaxis] = [layout.xaxis, layout.yaxis].map((axis) => ({ ...axis, range: null, title: null }));
  return JSON.stringify({ ...layout, xaxis, yaxis, uirevision: null });
}

/** An axis on which a range of values runs between two pixels. */
function linear([low, high], from, to) {
  const pixel = (value) => from + ((to - from) * (value - low)) / (high - low);
  return { d2p: pixel, r2p: pixel };
}

function hide(node, isHidden) {
  const display = isHidden ? "none" : "";
  if (node.style.display !== display) node.style.display = display;
}
