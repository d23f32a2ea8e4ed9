// Plotly itself, and how its figures look on the page and on paper.

import { element } from "./dom.js";

const PAPER = { width: 900, height: 560, footer: 64, charactersInLine: 150 };

let loading;

export function loadPlotly() {
  // Streamlit may bring a Plotly of its own under the same global name, so ours is held here.
  return (loading ??= new Promise((resolve, reject) => {
    const script = element("script", { src: "/bzsl/plotly.min.js" });
    script.onload = () => resolve(window.Plotly);
    script.onerror = reject;
    document.head.append(script);
  }));
}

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

/** A data URL: black on white whatever the theme, at the zoom on screen, over its provenance. */
export async function paperImage(plot, data, provenance, format) {
  const layout = structuredClone(plot.layout);
  layout.template = template("#111", "Helvetica, Arial, sans-serif", "white");
  const { b: margin } = plot._fullLayout._size;
  layout.margin = { ...layout.margin, b: margin + PAPER.footer };
  layout.annotations = [
    ...(layout.annotations ?? []),
    {
      text: wrapped(provenance),
      font: { size: 10, color: "#555" },
      xref: "paper", yref: "paper", x: 1, y: 0, xanchor: "right", yanchor: "top",
      yshift: -margin - 8, align: "right", showarrow: false,
    },
  ];
  const size = { width: PAPER.width, height: Math.max(PAPER.height, layout.height + PAPER.footer) };
  const scale = format === "png" ? 3 : 1;
  return (await loadPlotly()).toImage({ data, layout }, { format, scale, ...size });
}
