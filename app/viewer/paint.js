// Paints a few kinds of Plotly trace on a canvas, as Plotly would draw them.

/** @import { Axes, Axis, Spec } from "./axes.js" */
/**
 * @typedef {CanvasRenderingContext2D} Pen
 * @typedef {[x: number, y: number]} Point
 * @typedef {Axes & { font: Spec, background: string }} Surface Axes, and the page's style.
 */

const PATTERN_PIXELS = 8;
const BAR_THICKNESS = 0.8; // of the room for a category
const LINE_HEIGHT = 1.3;
/** @type {Record<string, number[]>} */
const DASHES = { dot: [1, 1], dash: [3, 3], longdash: [5, 5], dashdot: [3, 1, 1, 1] };
/** @type {Record<string, number>} Which way a label lies from the point that it is anchored to. */
const ANCHORS = { left: 1, right: -1, top: 1, bottom: -1 };

/**
 * Corners around a circle, from the top, at these radii in turn.
 * @param {number} count
 * @param {number[]} radii
 */
function polygon(count, radii, turn = 0) {
  return Array.from({ length: count }, (_, at) => {
    const [angle, radius] = [2 * Math.PI * (at / count + turn), radii[at % radii.length]];
    return [radius * Math.sin(angle), -radius * Math.cos(angle)];
  });
}

/** @type {Record<string, number[][]>} */
const SYMBOLS = {
  circle: polygon(16, [1]),
  square: polygon(4, [Math.SQRT2], 1 / 8),
  diamond: polygon(4, [1.3]),
  // biome-ignore format: one corner a column
  "triangle-up": [[-1.155, 0.5], [1.155, 0.5], [0, -1]],
  star: polygon(10, [1.4, 0.54]),
  x: polygon(12, [1.26, 1.26, 0.57], 0.075),
};

/**
 * A style's value at one point: Plotly takes one for all, or one each.
 * @param {any} style
 * @param {number} at
 */
function each(style, at) {
  return Array.isArray(style) ? style[at] : style;
}

/**
 * Whether a trace spells out all that is needed to paint it, and uses nothing that is left out here.
 * @param {Spec} trace
 */
export function canPaint(trace) {
  const { type = "scatter", mode = "", marker = {}, line = {}, fill = "none" } = trace;
  if (type === "heatmap") return Array.isArray(trace.colorscale) && "zmax" in trace && !trace.texttemplate;
  if (type === "bar") return "base" in trace && trace.orientation === "h" && Boolean(marker.color);
  if (type !== "scatter" || !mode || trace.error_x || trace.error_y || line.shape) return false;
  const symbols = [marker.symbol ?? "circle"].flat();
  const hasMarkers = "color" in marker && symbols.every((symbol) => symbol.replace("-open", "") in SYMBOLS);
  const hasFill = fill === "none" || (fill === "toself" && trace.fillcolor);
  const hasLine = line.color || line.width === 0;
  return Boolean(hasFill && (hasLine || !mode.includes("lines")) && (hasMarkers || !mode.includes("markers")));
}

/**
 * @param {Pen} pen
 * @param {Spec} trace
 * @param {Surface} surface
 */
export function paintTrace(pen, trace, surface) {
  pen.globalAlpha = trace.opacity ?? 1;
  if (trace.type === "heatmap") paintHeatMap(pen, trace, surface);
  else if (trace.type === "bar") paintBars(pen, trace, surface);
  else paintScatter(pen, trace, surface);
}

/** @type {typeof paintTrace} */
function paintScatter(pen, trace, surface) {
  const { x = [], y = [], mode, line = {} } = trace;
  const points = Array.from({ length: Math.min(x.length, y.length) }, (_, at) =>
    x[at] === null || y[at] === null ? null : /** @type {Point} */ ([surface.x.pixel(x[at]), surface.y.pixel(y[at])]),
  );
  pen.beginPath();
  for (const [at, point] of points.entries()) {
    if (point && points[at - 1]) pen.lineTo(...point);
    else if (point) pen.moveTo(...point);
  }
  if (trace.fill === "toself") {
    pen.fillStyle = trace.fillcolor;
    pen.fill();
  }
  if (mode.includes("lines") && line.width !== 0) {
    Object.assign(pen, { strokeStyle: line.color, lineWidth: line.width ?? 2, miterLimit: 2 });
    pen.setLineDash(DASHES[line.dash]?.map((length) => length * Math.max(pen.lineWidth, 3)) ?? []);
    pen.stroke();
    pen.setLineDash([]);
  }
  if (mode.includes("markers")) paintMarkers(pen, trace.marker, points);
  for (const [at, point] of mode.includes("text") ? points.entries() : []) {
    if (point) paintPointText(pen, trace, at, point, surface);
  }
}

/**
 * @param {Pen} pen
 * @param {Spec} marker
 * @param {(Point | null)[]} points
 */
function paintMarkers(pen, marker, points) {
  const shade = marker.colorscale && shades(marker.colorscale, marker.cmin, marker.cmax);
  const opacity = pen.globalAlpha;
  for (const [at, point] of points.entries()) {
    if (!point) continue;
    const [symbol, open] = (each(marker.symbol, at) ?? "circle").split("-open");
    const radius = (each(marker.size, at) ?? 6) / 2;
    const color = shade ? shade(marker.color[at]) : each(marker.color, at);
    const outline = each(marker.line?.width, at) ?? 0;
    const isOpen = open !== undefined;
    pen.globalAlpha = opacity * (each(marker.opacity, at) ?? 1);
    pen.beginPath();
    for (const [dx, dy] of SYMBOLS[symbol]) pen.lineTo(point[0] + radius * dx, point[1] + radius * dy);
    pen.closePath();
    pen.fillStyle = color;
    if (!isOpen) pen.fill();
    if (!isOpen && !outline) continue;
    pen.lineWidth = outline || 1;
    pen.strokeStyle = isOpen ? color : (each(marker.line?.color, at) ?? color);
    pen.stroke();
  }
  pen.globalAlpha = opacity;
}

/**
 * @param {Pen} pen
 * @param {Spec} trace
 * @param {number} at
 * @param {Point} point
 * @param {Surface} surface
 */
function paintPointText(pen, trace, at, [x, y], surface) {
  const position = each(trace.textposition, at) ?? "middle center";
  const styles = Object.entries(trace.textfont ?? {}).map(([key, style]) => [key, each(style, at)]);
  const gap = trace.mode.includes("markers") ? (each(trace.marker.size, at) ?? 6) / 1.6 + 1 : 0;
  const across = position.includes("right") - position.includes("left");
  const down = position.includes("bottom") - position.includes("top");
  const font = setFont(pen, Object.fromEntries(styles), surface);
  pen.textAlign = across ? (across > 0 ? "left" : "right") : "center";
  const text = each(trace.text, at) ?? "";
  const height = font.size * (1 + LINE_HEIGHT * (linesOf(text).length - 1));
  paintText(pen, text, [x + across * gap, y + down * (gap + height / 2)], font);
}

/**
 * @param {Pen} pen
 * @param {Spec | undefined} given
 * @param {Surface} surface
 * @returns {Spec}
 */
function setFont(pen, given, surface) {
  const font = { ...surface.font, ...given };
  pen.font = `${font.weight ?? "normal"} ${font.size}px ${font.family}`;
  pen.textBaseline = "middle";
  return { ...font, halo: font.shadow && surface.background };
}

/**
 * The lines of a label that is written for Plotly: without its tags, and with escapes undone.
 * @param {unknown} text
 */
export function linesOf(text) {
  const lines = `${text}`.split("<br>").map((line) => line.replace(/<[^>]*>/g, ""));
  return lines.map((line) => line.replaceAll("&lt;", "<").replaceAll("&gt;", ">").replaceAll("&amp;", "&"));
}

/**
 * @param {Pen} pen
 * @param {string} text
 * @param {Point} point
 * @param {Spec} font
 */
function paintText(pen, text, [x, y], { size, color, halo }) {
  const lines = linesOf(text);
  pen.fillStyle = color;
  for (const [at, line] of lines.entries()) {
    const middle = y + LINE_HEIGHT * size * (at - (lines.length - 1) / 2);
    if (halo) Object.assign(pen, { strokeStyle: halo, lineWidth: 2, lineJoin: "round" }).strokeText(line, x, middle);
    pen.fillText(line, x, middle);
  }
}

/**
 * The function from a value to its colour, on a scale of "rgba(…)" or "#rrggbb" colours.
 * @param {[share: number, color: string][]} scale
 * @param {number} low
 * @param {number} high
 */
export function shades(scale, low, high) {
  const steps = scale.map(([share, color]) => ({ share, channels: channelsOf(color) }));
  return (/** @type {number} */ value) => {
    const share = Math.min(Math.max((value - low) / (high - low), 0), 1);
    const reached = steps.findIndex((step) => step.share >= share);
    const [from, to] = steps.slice(Math.max(reached - 1, 0));
    const weight = (share - from.share) / (to.share - from.share);
    return `rgba(${from.channels.map((start, at) => start + weight * (to.channels[at] - start))})`;
  };
}

/** @param {string} color */
function channelsOf(color) {
  if (!color.startsWith("#")) return Array.from(color.matchAll(/[\d.]+/g), Number);
  return [...Array.from(color.matchAll(/\w\w/g), ([pair]) => Number.parseInt(pair, 16)), 1];
}

/**
 * A heat map's cells, each with its edges as positions on the axes. Equal neighbours in a row of a
 * grid are joined. `z` is a grid, or a list with a category in `x` and `y` for each value.
 * @param {Spec} trace
 * @param {Pick<Axes, "x" | "y">} axes
 */
export function* cellsOf({ x, y, z, x0 = 0, dx = 1, y0 = 0, dy = 1 }, axes) {
  /** @type {(axis: Axis, values: any[] | undefined, first: number, step: number, at: number) => number} */
  const middle = (axis, values, first, step, at) => (values ? axis.position(values[at]) : first + step * at);
  /** @type {(value: number, firstColumn: number, lastColumn: number, row: number) => Record<string, number>} */
  const cell = (value, firstColumn, lastColumn, row) => ({
    value,
    left: middle(axes.x, x, x0, dx, firstColumn) - dx / 2,
    right: middle(axes.x, x, x0, dx, lastColumn) + dx / 2,
    low: middle(axes.y, y, y0, dy, row) - dy / 2,
    high: middle(axes.y, y, y0, dy, row) + dy / 2,
  });
  for (const [row, values] of z.entries()) {
    if (!Array.isArray(values)) {
      if (values !== null) yield cell(values, row, row, row);
      continue;
    }
    let first = 0;
    for (const [column, value] of values.entries()) {
      if (value === values[column + 1]) continue;
      if (value !== null) yield cell(value, first, column, row);
      first = column + 1;
    }
  }
}

/** @type {typeof paintTrace} */
function paintHeatMap(pen, trace, surface) {
  const shade = shades(trace.colorscale, trace.zmin, trace.zmax);
  for (const { value, left, right, low, high } of cellsOf(trace, surface)) {
    const [x0, x1] = [left, right].map((edge) => Math.round(surface.x.pixelAt(edge)));
    const [y0, y1] = [low, high].map((edge) => Math.round(surface.y.pixelAt(edge)));
    pen.fillStyle = shade(value);
    pen.fillRect(x0, y0, x1 - x0, y1 - y0);
  }
}

/**
 * Horizontal bars on a category axis, with any text in the middle.
 * @type {typeof paintTrace}
 */
function paintBars(pen, trace, surface) {
  const thickness = Math.abs(surface.y.pixelsPerUnit) * BAR_THICKNESS;
  for (const [at, length] of trace.x.entries()) {
    const [left, right] = [0, length].map((part) => surface.x.pixel(each(trace.base, at) + part));
    const middle = surface.y.pixel(trace.y[at]);
    for (const fill of [each(trace.marker.color, at), hatching(pen, trace.marker.pattern)].filter(Boolean)) {
      pen.fillStyle = fill;
      pen.fillRect(left, middle - thickness / 2, right - left, thickness);
    }
    const text = each(trace.text, at);
    if (!text) continue;
    pen.textAlign = "center";
    paintText(pen, text, [(left + right) / 2, middle], setFont(pen, trace.textfont, surface));
  }
}

/** @type {Map<string, CanvasPattern | null>} */
const hatchings = new Map();

/**
 * @param {Pen} pen
 * @param {Spec | undefined} pattern
 */
function hatching(pen, pattern) {
  if (!pattern?.shape) return null;
  const key = JSON.stringify(pattern);
  if (!hatchings.has(key)) {
    const isDotted = pattern.shape === ".";
    const side = Math.round(isDotted ? PATTERN_PIXELS : PATTERN_PIXELS * Math.SQRT2);
    const tile = /** @type {OffscreenCanvasRenderingContext2D} */ (new OffscreenCanvas(side, side).getContext("2d"));
    Object.assign(tile, { fillStyle: pattern.fgcolor, strokeStyle: pattern.fgcolor, globalAlpha: pattern.fgopacity });
    tile.lineWidth = pattern.solidity * PATTERN_PIXELS;
    if (isDotted) {
      tile.arc(side / 2, side / 2, side * Math.sqrt(pattern.solidity / Math.PI), 0, 2 * Math.PI);
      tile.fill();
    } else {
      tile.stroke(new Path2D(`M0 ${side}L${side} 0M-1 1L1 -1M${side - 1} ${side + 1}L${side + 1} ${side - 1}`));
    }
    hatchings.set(key, pen.createPattern(tile.canvas, "repeat"));
  }
  return hatchings.get(key);
}

/**
 * Whether an annotation is a plain label, placed in the data's coordinates or anchored to the plot's.
 * @param {Spec} annotation
 */
export function canPaintLabel({ xref = "x", yref = "y", showarrow = true, x, y, xanchor, yanchor }) {
  const isPlaced = xref + yref === "xy" || (xref + yref === "paperpaper" && Boolean(xanchor && yanchor));
  return isPlaced && !showarrow && typeof x === "number" && typeof y === "number";
}

/** @type {typeof paintTrace} */
export function paintLabel(pen, annotation, surface) {
  const { xshift = 0, yshift = 0, text = "", align = "center" } = annotation;
  const font = setFont(pen, annotation.font, surface);
  const lines = linesOf(text);
  const width = Math.max(...lines.map((line) => pen.measureText(line).width));
  const [across, down] = [width / 2 + 2, (LINE_HEIGHT * font.size * lines.length) / 2 + 2];
  const x = surface.x.pixelAt(annotation.x) + xshift + across * (ANCHORS[annotation.xanchor] ?? 0);
  const y = surface.y.pixelAt(annotation.y) - yshift + down * (ANCHORS[annotation.yanchor] ?? 0);
  pen.textAlign = align;
  paintText(pen, text, [x - (width / 2) * (ANCHORS[align] ?? 0), y], font);
}
