// Plotly itself, and how its figures look on the page and on paper.

import { axesOf } from "./axes.js";
import { element } from "./dom.js";

/** @import { Plot, Spec } from "./axes.js" */
/**
 * @typedef {object} Plotly The calls that are used.
 * @property {(plot: Plot, traces: Spec[], layout: Spec, config: Spec) => Promise<unknown>} react
 * @property {(plot: Plot) => void} purge
 * @property {(figure: Spec, options: Spec) => Promise<string>} toImage
 */

const PAPER = { width: 900, height: 560, edge: 12, linePixels: 13, charactersInLine: 150 };

/**
 * Runs Plotly's script. The page may bring its own under the same global name, so keep the result.
 * @param {string} address
 * @returns {Promise<Plotly>}
 */
export function loadPlotly(address) {
  return new Promise((resolve, reject) => {
    const onload = () => resolve(Reflect.get(window, "Plotly"));
    document.head.append(element("script", { src: address, onload, onerror: reject }));
  });
}

/**
 * The content of a gzip file.
 * @param {BlobPart} bytes
 */
export function unzipped(bytes) {
  return new Response(new Blob([bytes]).stream().pipeThrough(new DecompressionStream("gzip")));
}

/**
 * Runs Plotly's script from a gzip file.
 * @param {BlobPart} bytes
 */
export async function unzipPlotly(bytes) {
  const script = new Blob([await unzipped(bytes).blob()], { type: "text/javascript;charset=utf-8" });
  return loadPlotly(URL.createObjectURL(script));
}

/**
 * @param {string} color
 * @param {string} family
 * @param {string} background
 */
export function template(color, family, background) {
  const line = "rgba(128,128,128,0.45)";
  const axis = {
    gridcolor: "rgba(128,128,128,0.16)",
    zeroline: false,
    automargin: true,
    ticklabelstandoff: 3,
    title: { standoff: 8, font: { size: 13 } },
  };
  return {
    layout: {
      font: { color, family, size: 13 },
      paper_bgcolor: background,
      plot_bgcolor: background,
      legend: { bgcolor: "rgba(0,0,0,0)" },
      modebar: { bgcolor: "rgba(0,0,0,0)", color: line, activecolor: color },
      xaxis: axis,
      yaxis: axis,
    },
  };
}

/**
 * A text, broken between words into lines of at most this length.
 * @param {string} text
 * @param {number} length
 */
export function lines(text, length) {
  return text.match(new RegExp(`\\S.{0,${Math.floor(length) - 1}}(?=\\s|$)|\\S+`, "g")) ?? [];
}

/**
 * Plain text as lines of a label for Plotly.
 * @param {string} text
 */
export function wrapped(text) {
  const escaped = (/** @type {string} */ line) =>
    line.replaceAll("&", "&amp;").replaceAll("<", "&lt;").replaceAll(">", "&gt;");
  return lines(text, PAPER.charactersInLine).map(escaped).join("<br>");
}

/**
 * A plot as a file: black on white whatever the theme, at the zoom on screen, over its provenance.
 * @param {Plotly} Plotly
 * @param {Plot} plot
 * @param {Spec[]} traces
 * @param {string} provenance
 * @param {string} format "svg" or "png"
 * @returns A data URL.
 */
export function paperImage(Plotly, plot, traces, provenance, format) {
  const layout = structuredClone(plot.layout);
  layout.template = template("#111", "Helvetica, Arial, sans-serif", "white");
  // On the page, a chart may share the legend of the one above it.
  const data = traces.map((trace) => ({ showlegend: Boolean(trace.name), ...trace }));
  layout.showlegend = true;
  const boxes = traces.map((trace) => axesOf(plot, trace).box);
  const left = Math.min(...boxes.map((box) => box.left));
  const below = layout.height - Math.max(...boxes.map(({ top, height }) => top + height));
  const text = wrapped(provenance);
  const footer = PAPER.linePixels * text.split("<br>").length + 2 * PAPER.edge;
  layout.margin = { ...layout.margin, l: left, b: below + footer };
  const corner = { xref: "paper", yref: "paper", x: 0, y: 0, xanchor: "left", yanchor: "top" };
  const shift = { xshift: PAPER.edge - left, yshift: -below - PAPER.edge };
  const look = { font: { size: 10, color: "#555" }, align: "left", showarrow: false };
  layout.annotations = [...(layout.annotations ?? []), { text, ...corner, ...shift, ...look }];
  const size = { width: PAPER.width, height: Math.max(PAPER.height, layout.height) + footer };
  return Plotly.toImage({ data, layout }, { format, scale: format === "png" ? 3 : 1, ...size });
}
