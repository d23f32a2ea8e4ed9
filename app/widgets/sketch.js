// Shows another stop's figure over the one that Plotly has drawn, by painting only what differs.
//
// Plotly takes tens of milliseconds for the smallest change, which is several frames of a drag.
// Its axes, legend and unchanged traces stay as they are. The others are hidden and painted here.

import { element } from "./dom.js";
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
    if (drawn.layout !== wanted.layout || drawn.traces.length !== wanted.traces.length) return false;
    const changed = [...wanted.traces.keys()].filter((at) => wanted.traces[at] !== drawn.traces[at]);
    const traces = new Map(changed.map((at) => [at, this.parse(wanted.traces[at])]));
    // A trace's name is in the legend, which stays as it is.
    const keepsLegend = (trace, at) => trace.name === this.plot.data[at].name || trace.showlegend === false;
    if (![...traces].every(([at, trace]) => canPaint(trace) && keepsLegend(trace, at))) return false;
    const annotations = wanted.annotations === drawn.annotations ? null : JSON.parse(wanted.annotations);
    const isInData = ({ xref = "x", yref = "y" }) => xref === "x" && yref === "y";
    if (annotations && !annotations.every(isInData)) return false;
    this.changes = { traces, annotations };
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
    const { traces, annotations } = changes;
    for (const node of plot.querySelectorAll(TRACE_NODES)) hide(node, traces.has(node.__data__[0].trace.index));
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
      if (trace.visible === false || plot.data[at].visible === "legendonly") continue;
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
    paint({ x, y, layout });
    pen.restore();
  }
}

function hide(node, isHidden) {
  const display = isHidden ? "none" : "";
  if (node.style.display !== display) node.style.display = display;
}
