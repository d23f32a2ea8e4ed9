// Draws a figure with Plotly.react, and adds a scrubber and downloads that need no round trip.

const FRAME_MILLISECONDS = 140;
const ANSWER_MILLISECONDS = 3000;
const PAPER = { width: 900, height: 560, footer: 64, charactersInLine: 150 };
const CONFIG = {
  displaylogo: false,
  modeBarButtons: [["zoom2d", "pan2d", "resetScale2d"]],
  doubleClick: "reset",
  showTips: false,
};

function loadPlotly() {
  // Streamlit may bring a Plotly of its own, so ours is kept under another name.
  return (window.bzslPlotly ??= new Promise((resolve, reject) => {
    const script = element("script", { src: "/bzsl/plotly.min.js" });
    script.onload = () => resolve(window.Plotly);
    script.onerror = reject;
    document.head.append(script);
  }));
}

function element(tag, properties = {}, ...children) {
  const node = Object.assign(document.createElement(tag), properties);
  node.append(...children);
  return node;
}

function template(color, family, background) {
  const line = "rgba(128,128,128,0.45)";
  const axis = {
    gridcolor: "rgba(128,128,128,0.16)",
    zeroline: false,
    automargin: true,
    ticklabelstandoff: 3,
    title: { standoff: 8 },
  };
  return {
    layout: {
      font: { color, family, size: 13 },
      paper_bgcolor: background,
      plot_bgcolor: background,
      modebar: { bgcolor: "rgba(0,0,0,0)", color: line, activecolor: color },
      xaxis: axis,
      yaxis: axis,
    },
  };
}

function wrapped(text) {
  const escaped = text.replaceAll("&", "&amp;").replaceAll("<", "&lt;").replaceAll(">", "&gt;");
  return escaped.replace(new RegExp(`(.{1,${PAPER.charactersInLine}})(\\s+|$)`, "g"), "$1<br>");
}

class ChartView {
  constructor(parent) {
    this.plot = element("div", { className: "bzsl-plot", role: "img" });
    this.play = element("button", { onclick: () => (this.timer ? this.stop(true) : this.start()) });
    this.range = element("input", { type: "range", min: 0, step: 1 });
    this.range.oninput = () => (this.stop(false), this.draw());
    this.range.onchange = () => this.commit();
    this.readout = element("output");
    this.scrubber = element("span", { className: "bzsl-scrubber" }, this.play, this.range, this.readout);
    const saves = ["CSV", "SVG", "PNG"].map((kind) =>
      element("button", { title: `Download as ${kind}`, onclick: () => this.save(kind.toLowerCase()) }, kind),
    );
    const downloads = element("span", { className: "bzsl-downloads" }, ...saves);
    // A change of theme reaches us only as a change of colour, which a transition reports.
    const bar = element("div", { className: "bzsl-chart-bar" }, this.scrubber, downloads);
    bar.ontransitionend = (event) => event.target === bar && this.draw();
    parent.append(this.plot, bar);
    this.stop(false);
    const observer = new ResizeObserver(() => {
      if (!this.plot.isConnected) {
        observer.disconnect();
        this.stop(false);
        this.Plotly?.purge(this.plot);
      } else if (this.plot.clientWidth !== this.width) this.draw();
    });
    observer.observe(this.plot);
  }

  update(data, send) {
    this.send = send;
    if (JSON.stringify(data) === JSON.stringify(this.data)) return;
    this.data = data;
    this.plot.ariaLabel = data.description;
    this.plot.style.height = `${JSON.parse(data.figure).layout.height}px`;
    this.scrubber.style.display = data.scrub ? "" : "none";
    if (data.scrub) {
      this.range.max = data.scrub.values.length - 1;
      this.range.ariaLabel = `Scrub along ${data.scrub.label}`;
      if (!this.timer && !this.range.matches(":active")) this.range.value = data.scrub.position;
    } else this.stop(false);
    this.draw();
  }

  figure() {
    const { data, layout, frames } = JSON.parse(this.data.figure);
    const frame = this.data.scrub && frames[this.range.valueAsNumber];
    frame?.traces.forEach((trace, at) => Object.assign(data[trace], frame.data[at]));
    return { data, layout };
  }

  async draw() {
    this.Plotly = await loadPlotly();
    if (!this.plot.isConnected || !this.plot.clientWidth) return;
    const { data, layout } = this.figure();
    const { scrub } = this.data;
    if (scrub) this.range.ariaValueText = this.readout.value = `${scrub.label} = ${scrub.values[this.range.value]}`;
    const style = getComputedStyle(this.plot);
    layout.template = template(style.color, style.fontFamily, "rgba(0,0,0,0)");
    layout.width = this.width = this.plot.clientWidth;
    const isNew = !this.plot.data;
    await this.Plotly.react(this.plot, data, layout, CONFIG);
    if (isNew) {
      this.plot.removeAllListeners("plotly_click");
      this.plot.on("plotly_click", ({ points: [point] }) => {
        if (point.data.meta !== "clickable") return;
        window.bzslClickedAt = Date.now();
        this.send("click", point.customdata);
      });
    }
    // What a click opens may lie below the fold.
    if (this.data.name === "explanation" && Date.now() - window.bzslClickedAt < ANSWER_MILLISECONDS) {
      window.bzslClickedAt = 0;
      this.plot.scrollIntoView({ block: "nearest", behavior: "smooth" });
    }
  }

  start() {
    if (this.range.value === this.range.max) this.range.value = 0;
    this.play.textContent = "Pause";
    this.timer = setInterval(() => {
      if (this.range.value === this.range.max) return this.stop(true);
      this.range.stepUp();
      this.draw();
    }, FRAME_MILLISECONDS);
  }

  stop(commit) {
    this.timer = clearInterval(this.timer);
    this.play.textContent = "Play";
    if (commit) this.commit();
  }

  commit() {
    this.send("scrub", this.data.scrub.values[this.range.value]);
  }

  async save(format) {
    const href =
      format === "csv"
        ? `data:text/csv;charset=utf-8,${encodeURIComponent(`\ufeff${this.data.csv}`)}`
        : await this.image(format);
    const url = URL.createObjectURL(await (await fetch(href)).blob());
    element("a", { href: url, download: `${this.data.name}.${format}` }).click();
    URL.revokeObjectURL(url);
  }

  // Black on white whatever the theme, at the zoom on screen, with the provenance beneath.
  image(format) {
    const layout = structuredClone(this.plot.layout);
    layout.template = template("#111", "Helvetica, Arial, sans-serif", "white");
    const { b: margin } = this.plot._fullLayout._size;
    layout.margin = { ...layout.margin, b: margin + PAPER.footer };
    layout.annotations = [
      ...(layout.annotations ?? []),
      {
        text: wrapped(this.data.provenance),
        font: { size: 10, color: "#555" },
        xref: "paper", yref: "paper", x: 1, y: 0, xanchor: "right", yanchor: "top",
        yshift: -margin - 8, align: "right", showarrow: false,
      },
    ];
    const size = { width: PAPER.width, height: Math.max(PAPER.height, layout.height + PAPER.footer) };
    const scale = format === "png" ? 3 : 1;
    return this.Plotly.toImage({ data: this.figure().data, layout }, { format, scale, ...size });
  }
}

export default function ({ data, parentElement, setTriggerValue }) {
  (parentElement.bzslChart ??= new ChartView(parentElement)).update(data, setTriggerValue);
}
