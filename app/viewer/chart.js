// Draws a figure with Plotly, and hands it to a Sketch for as long as a slider is dragged.

import { element } from "./dom.js";
import { lines, paperImage, template } from "./plotly.js";
import { Pointer } from "./pointer.js";
import { canSketch, Sketch } from "./sketch.js";

/** @import { Plot } from "./axes.js" */
/** @import { Plotly } from "./plotly.js" */
/** @import { Figure } from "./sketch.js" */
/** @import { DisplayData, Parts, Viewer } from "./viewer.js" */
/**
 * @typedef {DisplayData & { name: string, events?: string[] }} ChartData
 *
 * @typedef {object} ChartHost What a chart needs from the page around it.
 * @property {Promise<Plotly>} plotly
 * @property {() => string} provenance
 * @property {() => Promise<Blob | null>} [csv]
 * @property {(point: unknown) => Promise<{ text: string, image?: string | null } | null>} [tooltip]
 * @property {(event: string, value: unknown) => void} [report] Is told of the clicks in `events`.
 * @property {(own: number) => number} [height] Stretches the figure's own height.
 * @property {() => void} [onDraw]
 * @property {(name: string, address: string) => void} [onSave] Is given each file that is downloaded.
 */

const NARROW_PIXELS = 560; // of a chart that has no room for traces marked "wide"
const PIXELS_A_LETTER = 10; // of an axis title, which has only the width between the margins
const CONFIG = {
  displaylogo: false,
  modeBarButtons: [["zoom2d", "pan2d", "resetScale2d"]],
  doubleClick: "reset",
  showTips: false,
};

/**
 * The figure in the texts of Python's `Chart.parts`, for a chart of this width.
 * @param {Parts} parts
 * @param {number} width
 * @returns {Figure}
 */
export function figureOf(parts, width = Number.POSITIVE_INFINITY) {
  const [layout, annotations, ...traces] = parts.slice(1).map((part) => JSON.parse(part));
  for (const trace of traces) if (trace.meta === "wide" && width < NARROW_PIXELS) trace.visible = false;
  const title = layout.xaxis?.title;
  if (title?.text && width < NARROW_PIXELS) {
    const given = /** @type {string[]} */ (title.text.split("<br>"));
    title.text = given.flatMap((line) => lines(line, width / PIXELS_A_LETTER)).join("<br>");
  }
  return { layout, annotations, traces };
}

export class Chart {
  plot = /** @type {Plot} */ (/** @type {HTMLElement} */ (element("div", { className: "bzsl-plot", role: "img" })));
  sketch = new Sketch(this.plot);
  bar = element("details", { className: "bzsl-downloads" }, element("summary", {}, "Download"));
  root = element("div", { className: "bzsl-chart" }, this.plot, this.sketch.canvas, this.bar);
  observer = new ResizeObserver(() => requestAnimationFrame(() => this.resize()));
  size = { width: 0, height: 0 };
  color = ""; // of the page's text, which the figure's follows
  /** @type {Parts | null} The frame on show, whether drawn or sketched. */
  shown = null;
  /** @type {Parts | null} The frame that Plotly has drawn. */
  drawn = null;
  /** @type {Plotly | undefined} */
  Plotly;
  /** @type {Promise<unknown> | undefined} */
  drawing;
  /** @type {Pointer | undefined} */
  pointer;

  /**
   * @param {ParentNode} parent
   * @param {Viewer} viewer
   * @param {ChartData} data
   * @param {ChartHost} host
   */
  constructor(parent, viewer, data, host) {
    this.viewer = viewer;
    this.data = data;
    this.host = host;
    const kinds = host.csv ? ["CSV", "SVG", "PNG"] : ["SVG", "PNG"];
    const buttons = kinds.map((kind) => element("button", { onclick: () => this.save(kind.toLowerCase()) }, kind));
    this.bar.append(element("div", {}, ...buttons));
    // A change of theme reaches us only as a change of colour, which a transition reports.
    this.bar.ontransitionend = () => this.refresh();
    parent.append(this.root);
    this.observer.observe(this.root);
    viewer.displays.add(this);
    host.plotly.then((Plotly) => {
      this.Plotly = Plotly;
      this.resize();
    });
    this.update(data);
  }

  /** @param {ChartData} data */
  update(data) {
    this.data = data;
    this.resize();
    this.viewer.refresh();
  }

  remove() {
    this.viewer.displays.delete(this);
    this.observer.disconnect();
    this.drawing?.then(() => this.Plotly?.purge(this.plot)); // Plotly fails if purged in mid-draw.
    this.root.remove();
  }

  resize() {
    if (!this.plot.isConnected) return;
    const own = JSON.parse(this.data.parts[1]).height;
    const size = { width: this.plot.clientWidth, height: this.host.height?.(own) ?? own };
    this.plot.style.height = `${size.height}px`;
    if (this.drawn && size.width === this.size.width && size.height === this.size.height) return;
    this.size = size;
    this.drawn = this.shown = null;
    this.refresh();
  }

  refresh() {
    const { color } = getComputedStyle(this.plot);
    if (color !== this.color) this.drawn = this.shown = null;
    this.color = color;
    const parts = this.viewer.partsOf(this.data);
    this.plot.ariaBusy = `${!parts}`;
    if (!parts || parts === this.shown || !this.Plotly || !this.size.width) return;
    this.shown = parts;
    this.plot.ariaLabel = parts[0];
    Object.assign(this.plot, { shownTraces: parts.slice(3) }); // for whoever checks what is on show
    const { drawn, sketch } = this;
    if (drawn?.length === parts.length && drawn.every((part, at) => part === parts[at])) {
      sketch.show(null);
      return;
    }
    const figure = figureOf(parts, this.size.width);
    const isPassing = drawn && parts !== this.data.parts; // What is to stay, Plotly draws.
    if (isPassing && sketch.drawn && canSketch(sketch.drawn, figure)) sketch.show(figure);
    else this.draw(this.Plotly, parts, figure);
  }

  /**
   * @param {Plotly} Plotly
   * @param {Parts} parts
   * @param {Figure} figure
   */
  draw(Plotly, parts, figure) {
    this.sketch.show(null);
    this.drawn = parts;
    this.sketch.drawn = figure;
    const { layout, annotations, traces } = structuredClone(figure); // Plotly writes to what it is given.
    const { color, fontFamily } = getComputedStyle(this.plot);
    Object.assign(layout, this.size, { annotations, template: template(color, fontFamily, "rgba(0,0,0,0)") });
    // Its margins may settle only later, and a sketch made meanwhile must move with them.
    this.drawing = Plotly.react(this.plot, traces, layout, CONFIG).then(() => this.sketch.show(this.sketch.figure));
    if (!this.pointer) {
      this.pointer = new Pointer(this);
      this.plot.on("plotly_afterplot", () => this.sketch.show(this.sketch.figure));
    }
    this.host.onDraw?.();
  }

  /** @param {string} format */
  async save(format) {
    this.bar.open = false;
    const link = element("a", { download: `${this.data.name}.${format}` });
    if (format === "csv") {
      const file = await this.host.csv?.();
      if (!file) return;
      link.href = URL.createObjectURL(file);
    } else {
      const { traces } = figureOf(this.data.parts);
      link.href = await paperImage(await this.host.plotly, this.plot, traces, this.host.provenance(), format);
    }
    link.click();
    if (this.host.onSave) this.host.onSave(link.download, link.href);
    else URL.revokeObjectURL(link.href);
  }
}
