// Draws a figure with Plotly, and hands it to a Sketch for as long as a slider is dragged.

import { component, element } from "./dom.js";
import { Pointer } from "./pointer.js";
import { Sketch } from "./sketch.js";
import { displays, partsOf, refresh } from "./stops.js";
import { loadPlotly, paperImage, template } from "./theme.js";

const ANSWER_MILLISECONDS = 3000;
const NARROW_PIXELS = 560; // of a chart that has no room for traces marked "wide"
const PHONE_PIXELS = 640;
const TALLEST_PIXELS = 1000;
const CONFIG = {
  displaylogo: false,
  modeBarButtons: [["zoom2d", "pan2d", "resetScale2d"]],
  doubleClick: "reset",
  showTips: false,
};

let clickedAt = 0;

/** The texts of `Chart.parts`, by name. */
function named([description, layout, annotations, ...traces]) {
  return { description, layout, annotations, traces };
}

class ChartView {
  constructor(parent) {
    this.plot = element("div", { className: "bzsl-plot", role: "img" });
    this.sketch = new Sketch(this.plot, (text) => this.trace(text));
    const saves = ["CSV", "SVG", "PNG"].map((kind) =>
      element("button", { title: `Download as ${kind}`, onclick: () => this.save(kind.toLowerCase()) }, kind),
    );
    this.bar = element("div", { className: "bzsl-downloads" }, ...saves);
    // A change of theme reaches us only as a change of colour, which a transition reports.
    this.bar.ontransitionend = (event) => event.target === this.bar && this.redraw();
    this.root = element("div", { className: "bzsl-chart" }, this.plot, this.sketch.canvas, this.bar);
    parent.append(this.root);
    // Whatever appears above a chart that fills the window changes its height.
    this.observer = new ResizeObserver(() => requestAnimationFrame(() => this.resize()));
    const page = parent.closest("[data-testid=stMainBlockContainer]");
    for (const node of [this.root, document.getElementById("root"), page]) if (node) this.observer.observe(node);
    loadPlotly().then((Plotly) => {
      this.Plotly = Plotly;
      this.resize();
    });
  }

  update({ data, setTriggerValue }) {
    Object.assign(this, { data, send: setTriggerValue });
    this.ownHeight = JSON.parse(named(data.parts).layout).height;
    displays.add(this);
    this.resize();
    refresh();
  }

  remove() {
    displays.delete(this);
    this.observer.disconnect();
    this.drawing?.then(() => this.Plotly.purge(this.plot)); // Plotly fails if purged in mid-draw.
    this.root.remove();
  }

  resize() {
    if (!this.plot.isConnected) return;
    let height = this.ownHeight;
    if (this.data.fill !== null && innerWidth > PHONE_PIXELS) {
      const top = this.plot.getBoundingClientRect().top + this.plot.closest("[data-testid=stMain]").scrollTop;
      const room = innerHeight - top - this.bar.offsetHeight - this.data.fill;
      height = Math.max(height, Math.min(Math.floor(room), TALLEST_PIXELS));
    }
    const size = { width: this.plot.clientWidth, height };
    this.plot.style.height = `${height}px`;
    if (this.drawn && size.width === this.size.width && size.height === this.size.height) return;
    this.size = size;
    this.redraw();
  }

  redraw() {
    this.drawn = this.shown = null;
    this.refresh();
  }

  refresh() {
    const parts = partsOf(this.data);
    this.root.classList.toggle("bzsl-pending", !parts);
    this.plot.ariaBusy = !parts;
    this.isOwn = parts === this.data.parts;
    if (!parts || parts === this.shown || !this.Plotly || !this.size.width) return;
    this.shown = parts;
    const figure = named(parts);
    this.plot.ariaLabel = figure.description;
    this.plot.shownTraces = figure.traces;
    if (this.isOwn || !this.drawn || !this.sketch.show(named(this.drawn), figure)) this.draw(parts);
  }

  trace(text) {
    const trace = JSON.parse(text);
    if (trace.meta === "wide" && this.size.width < NARROW_PIXELS) trace.visible = false;
    return trace;
  }

  draw(parts) {
    this.sketch.clear();
    if (this.drawn?.length === parts.length && this.drawn.every((part, at) => part === parts[at])) return;
    this.drawn = parts;
    const figure = named(parts);
    const { color, fontFamily } = getComputedStyle(this.plot);
    const layout = { ...JSON.parse(figure.layout), ...this.size, annotations: JSON.parse(figure.annotations) };
    layout.template = template(color, fontFamily, "rgba(0,0,0,0)");
    const traces = figure.traces.map((text) => this.trace(text));
    this.drawing = this.Plotly.react(this.plot, traces, layout, CONFIG).then(() => this.sketch.repaint());
    if (!this.pointer) {
      this.pointer = new Pointer(this.plot, this);
      this.plot.on("plotly_relayout", () => this.sketch.repaint());
    }
    // What a click opens may lie below the fold.
    if (this.data.name === "explanation" && Date.now() - clickedAt < ANSWER_MILLISECONDS) {
      clickedAt = 0;
      this.plot.scrollIntoView({ block: "nearest", behavior: "smooth" });
    }
  }

  report(event, value) {
    clickedAt = Date.now();
    this.send(event, value);
  }

  async save(format) {
    const { parts, csv, provenance, name } = this.data;
    const traces = named(parts).traces.map((text) => JSON.parse(text));
    const href = format === "csv" ? `/bzsl/csv/${csv}` : await paperImage(this.plot, traces, provenance, format);
    const response = await fetch(href);
    if (!response.ok) return; // The server has a newer chart, which is on its way.
    const url = URL.createObjectURL(await response.blob());
    element("a", { href: url, download: `${name}.${format}` }).click();
    URL.revokeObjectURL(url);
  }
}

export default component(ChartView);
