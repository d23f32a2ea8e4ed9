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

const PAPER = { width: 900, height: 560, footer: 64, charactersInLine: 150 };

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
 * Plain text as lines of a label for Plotly.
 * @param {string} text
 */
export function wrapped(text) {
  const lines = text.match(new RegExp(`\\S.{0,${PAPER.charactersInLine - 1}}(?=\\s|$)|\\S+`, "g")) ?? [];
  const escaped = lines.map((line) => line.replaceAll("&", "&amp;").replaceAll("<", "&lt;").replaceAll(">", "&gt;"));
  return escaped.join("<br>");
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
  const boxes = traces.map((trace) => axesOf(plot, trace).box);
  const margin = layout.height - Math.max(...boxes.map(({ top, height }) => top + height));
  layout.margin = { ...layout.margin, b: margin + PAPER.footer };
  const place = { xref: "paper", yref: "paper", x: 1, y: 0, xanchor: "right", yanchor: "top", yshift: -margin - 8 };
  const footer = { text: wrapped(provenance), font: { size: 10, color: "#555" }, align: "right", showarrow: false };
  layout.annotations = [...(layout.annotations ?? []), { ...place, ...footer }];
  const size = { width: PAPER.width, height: Math.max(PAPER.height, layout.height + PAPER.footer) };
  return Plotly.toImage({ data: traces, layout }, { format, scale: format === "png" ? 3 : 1, ...size });
}
