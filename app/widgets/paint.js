// Paints a few kinds of Plotly trace on a canvas, as Plotly would draw them.
//
// `axes` holds Plotly's own x and y axes, whose `d2p` turns a value into pixels, and its layout.

const PATTERN_PIXELS = 8;
const DASHES = { dot: [1, 1], dash: [3, 3], longdash: [5, 5], dashdot: [3, 1, 1, 1] };

/** Corners around a circle, from the top, at these radii in turn. */
function polygon(count, radii, turn = 0) {
  return Array.from({ length: count }, (_, at) => {
    const [angle, radius] = [2 * Math.PI * (at / count + turn), radii[at % radii.length]];
    return [radius * Math.sin(angle), -radius * Math.cos(angle)];
  });
}

const SYMBOLS = {
  circle: polygon(16, [1]),
  square: polygon(4, [Math.SQRT2], 1 / 8),
  diamond: polygon(4, [1.3]),
  "triangle-up": polygon(3, [1.2]),
  "triangle-down": polygon(3, [1.2], 1 / 2),
  pentagon: polygon(5, [1]),
  hexagon: polygon(6, [1]),
  star: polygon(10, [1.4, 0.54]),
  hexagram: polygon(12, [1.32, 0.76]),
  cross: polygon(12, [1.26, 1.26, 0.57], -0.05),
  x: polygon(12, [1.26, 1.26, 0.57], 0.075),
};

/** A style's value at one point: Plotly takes one for all, or one each. */
function each(style, at) {
  return Array.isArray(style) ? style[at] : style;
}

export function canPaint(trace) {
  const { type = "scatter", mode = "", marker = {}, line = {}, fill = "none" } = trace;
  if (type === "heatmap") return Array.isArray(trace.colorscale) && "zmax" in trace && !trace.texttemplate;
  if (type === "bar") return "base" in trace && trace.orientation === "h" && Boolean(marker.color);
  if (type !== "scatter" || !mode || trace.error_x || trace.error_y || line.shape) return false;
  const isKnown = (symbol) => symbol.replace("-open", "") in SYMBOLS;
  const hasMarkers = "color" in marker && [marker.symbol ?? "circle"].flat().every(isKnown);
  const hasFill = fill === "none" || (fill === "toself" && trace.fillcolor);
  const hasLine = line.color || line.width === 0;
  return Boolean(hasFill && (hasLine || !mode.includes("lines")) && (hasMarkers || !mode.includes("markers")));
}

export function paintTrace(pen, trace, axes) {
  pen.globalAlpha = trace.opacity ?? 1;
  const paint = { scatter: paintScatter, heatmap: paintHeatMap, bar: paintBars }[trace.type ?? "scatter"];
  paint(pen, trace, axes);
}

function paintScatter(pen, trace, axes) {
  const { x = [], y = [], mode, line = {} } = trace;
  const points = x.map((value, at) => (value === null || y[at] === null ? null : [axes.x.d2p(value), axes.y.d2p(y[at])]));
  pen.beginPath();
  points.forEach((point, at) => point && (points[at - 1] ? pen.lineTo(...point) : pen.moveTo(...point)));
  if (trace.fill === "toself") {
    pen.fillStyle = trace.fillcolor;
    pen.fill();
  }
  if (mode.includes("lines") && line.width !== 0) {
    Object.assign(pen, { strokeStyle: line.color, lineWidth: line.width ?? 2 });
    pen.setLineDash(DASHES[line.dash]?.map((length) => length * Math.max(pen.lineWidth, 3)) ?? []);
    pen.stroke();
    pen.setLineDash([]);
  }
  if (mode.includes("markers")) paintMarkers(pen, trace.marker, points);
  if (mode.includes("text")) points.forEach((point, at) => point && paintPointText(pen, trace, at, point, axes));
}

function paintMarkers(pen, marker, points) {
  const shade = marker.colorscale && shades(marker.colorscale, marker.cmin, marker.cmax);
  const opacity = pen.globalAlpha;
  points.forEach((point, at) => {
    if (!point) return;
    const [symbol, open] = (each(marker.symbol, at) ?? "circle").split("-open");
    const radius = (each(marker.size, at) ?? 6) / 2;
    const color = shade ? shade(marker.color[at]) : each(marker.color, at);
    const outline = each(marker.line?.width, at) ?? 0;
    pen.globalAlpha = opacity * (each(marker.opacity, at) ?? 1);
    pen.beginPath();
    for (const [dx, dy] of SYMBOLS[symbol]) pen.lineTo(point[0] + radius * dx, point[1] + radius * dy);
    pen.closePath();
    const isOpen = open !== undefined;
    Object.assign(pen, { fillStyle: color, lineWidth: outline || 1 });
    pen.strokeStyle = isOpen ? color : (each(marker.line?.color, at) ?? color);
    if (!isOpen) pen.fill();
    if (isOpen || outline) pen.stroke();
  });
  pen.globalAlpha = opacity;
}

function paintPointText(pen, trace, at, [x, y], axes) {
  const position = each(trace.textposition, at) ?? "middle center";
  const font = Object.fromEntries(Object.entries(trace.textfont ?? {}).map(([key, style]) => [key, each(style, at)]));
  const gap = trace.mode.includes("markers") ? (each(trace.marker.size, at) ?? 6) / 1.6 + 1 : 0;
  const across = position.includes("right") - position.includes("left");
  const down = position.includes("bottom") - position.includes("top");
  const { size } = setFont(pen, font, axes);
  pen.textAlign = ["right", "center", "left"][across + 1];
  paintText(pen, each(trace.text, at) ?? "", x + across * gap, y + down * (gap + size / 2), size);
}

function setFont(pen, given, { layout }) {
  const font = { ...layout.font, ...given };
  Object.assign(pen, { font: `${font.weight} ${font.size}px ${font.family}`, fillStyle: font.color });
  pen.textBaseline = "middle";
  return font;
}

/** The lines of a label that is written for Plotly: without its tags, and with escapes undone. */
function linesOf(text) {
  const unescaped = (line) => line.replaceAll("&lt;", "<").replaceAll("&gt;", ">").replaceAll("&amp;", "&");
  return `${text}`.split("<br>").map((line) => unescaped(line.replace(/<[^>]*>/g, "")));
}

function paintText(pen, text, x, y, size) {
  const lines = linesOf(text);
  lines.forEach((line, at) => pen.fillText(line, x, y + 1.3 * size * (at - (lines.length - 1) / 2)));
}

/** The function from a value to its colour, on a scale of "rgba(…)" or "#rrggbb" colours. */
function shades(scale, low, high) {
  const channels = (color) =>
    color.startsWith("#") ? [...color.match(/\w\w/g).map((pair) => parseInt(pair, 16)), 1] : color.match(/[\d.]+/g).map(Number);
  const steps = scale.map(([share, color]) => ({ share, channels: channels(color) }));
  return (value) => {
    const share = Math.min(Math.max((value - low) / (high - low), 0), 1);
    const next = Math.max(steps.findIndex((step) => step.share >= share), 1);
    const [from, to] = [steps[next - 1], steps[next]];
    const weight = (share - from.share) / (to.share - from.share);
    return `rgba(${from.channels.map((start, at) => start + weight * (to.channels[at] - start))})`;
  };
}

/** Cells one unit wide. `z` is a grid, or a list with an x and a y for each value. */
function paintHeatMap(pen, { x, y, z, colorscale, zmin, zmax }, axes) {
  const shade = shades(colorscale, zmin, zmax);
  const cells = Array.isArray(z[0])
    ? z.flatMap((row, i) => row.map((value, j) => [x?.[j] ?? j, y?.[i] ?? i, value]))
    : z.map((value, at) => [x[at], y[at], value]);
  const edges = (axis, value) => [-0.5, 0.5].map((half) => Math.round(axis.l2p(axis.d2l_noadd(value) + half)));
  for (const [across, down, value] of cells) {
    if (value === null) continue;
    const [[left, right], [top, bottom]] = [edges(axes.x, across), edges(axes.y, down)];
    pen.fillStyle = shade(value);
    pen.fillRect(left, top, right - left, bottom - top);
  }
}

/** Horizontal bars on a category axis, with any text in the middle. */
function paintBars(pen, trace, axes) {
  const thickness = Math.abs(axes.y.l2p(1) - axes.y.l2p(0)) * (1 - axes.layout.bargap);
  trace.x.forEach((length, at) => {
    const [left, right] = [0, length].map((part) => axes.x.d2p(each(trace.base, at) + part));
    const middle = axes.y.d2p(trace.y[at]);
    for (const fill of [trace.marker.color, hatching(pen, trace.marker.pattern)].filter(Boolean)) {
      pen.fillStyle = fill;
      pen.fillRect(left, middle - thickness / 2, right - left, thickness);
    }
    const { size } = setFont(pen, trace.textfont, axes);
    const text = each(trace.text, at) ?? "";
    pen.textAlign = "center";
    if (pen.measureText(text).width < right - left) paintText(pen, text, (left + right) / 2, middle, size);
  });
}

const patterns = new Map();

function hatching(pen, pattern) {
  if (!pattern?.shape) return null;
  const key = JSON.stringify(pattern);
  if (!patterns.has(key)) {
    const isDotted = pattern.shape === ".";
    const side = Math.round(isDotted ? PATTERN_PIXELS : PATTERN_PIXELS * Math.SQRT2);
    const tile = new OffscreenCanvas(side, side).getContext("2d");
    Object.assign(tile, { fillStyle: pattern.fgcolor, strokeStyle: pattern.fgcolor, globalAlpha: pattern.fgopacity });
    tile.lineWidth = pattern.solidity * PATTERN_PIXELS;
    if (isDotted) {
      tile.arc(side / 2, side / 2, side * Math.sqrt(pattern.solidity / Math.PI), 0, 2 * Math.PI);
      tile.fill();
    } else {
      tile.stroke(new Path2D(`M0 ${side}L${side} 0M-1 1L1 -1M${side - 1} ${side + 1}L${side + 1} ${side - 1}`));
    }
    patterns.set(key, pen.createPattern(tile.canvas, "repeat"));
  }
  return patterns.get(key);
}

/** A label in the data's coordinates, with a plain leader line if it has an arrow. */
export function paintAnnotation(pen, annotation, axes) {
  const { showarrow = true, ax = -10, ay = -30, xshift = 0, yshift = 0, text = "" } = annotation;
  const head = [axes.x.r2p(annotation.x) + xshift, axes.y.r2p(annotation.y) - yshift];
  let [x, y] = head;
  if (showarrow) {
    x = annotation.axref === "x" ? axes.x.r2p(ax) + xshift : x + ax;
    y = annotation.ayref === "y" ? axes.y.r2p(ay) - yshift : y + ay;
  }
  const { size, color } = setFont(pen, annotation.font, axes);
  const lines = linesOf(text);
  const half = [Math.max(...lines.map((line) => pen.measureText(line).width)) / 2 + 2, 0.65 * size * lines.length + 2];
  x += half[0] * ({ left: 1, right: -1 }[annotation.xanchor] ?? 0);
  y += half[1] * ({ top: 1, bottom: -1 }[annotation.yanchor] ?? 0);
  const insideLabel = Math.min(half[0] / Math.abs(head[0] - x), half[1] / Math.abs(head[1] - y));
  if (showarrow && insideLabel < 1) {
    Object.assign(pen, { strokeStyle: annotation.arrowcolor ?? color, lineWidth: annotation.arrowwidth ?? 1 });
    pen.beginPath();
    pen.moveTo(...head);
    pen.lineTo(x + insideLabel * (head[0] - x), y + insideLabel * (head[1] - y));
    pen.stroke();
  }
  pen.fillStyle = annotation.bgcolor ?? "transparent";
  pen.fillRect(x - half[0], y - half[1], 2 * half[0], 2 * half[1]);
  Object.assign(pen, { fillStyle: color, textAlign: annotation.align ?? "center" });
  paintText(pen, text, x + (half[0] - 2) * ({ left: -1, right: 1 }[annotation.align] ?? 0), y, size);
}
