// From a figure's data to pixels and back.
//
// An axis follows from its type, range and categories in the figure's layout, which Plotly keeps up
// to date as the reader zooms, and from the box that the plot takes on the page.

/**
 * @typedef {Record<string, any>} Spec A layout, trace or annotation in Plotly's own JSON schema.
 * @typedef {{ left: number, top: number, width: number, height: number }} Box
 * @typedef {{ x: Axis, y: Axis, box: Box }} Axes
 * @typedef {HTMLElement & { data: Spec[], layout: Spec, on(event: string, handler: (event: any) => void): void }} Plot
 */

export class Axis {
  /**
   * @param {Spec} layout Of one axis, with its `range`.
   * @param {number} from The pixel at the start of the range.
   * @param {number} to The pixel at its end.
   */
  constructor({ type, range, categoryarray = [] }, from, to) {
    this.isLog = type === "log";
    /** @type {Map<unknown, number>} */
    this.categories = new Map(categoryarray.map((/** @type {string} */ name, /** @type {number} */ at) => [name, at]));
    this.start = range[0];
    this.from = from;
    this.pixelsPerUnit = (to - from) / (range[1] - range[0]);
  }

  /**
   * A trace's value in the range's units. A string names a category, even if it looks like a number.
   * @param {number | string} value
   */
  position(value) {
    if (typeof value === "string") return this.categories.get(value) ?? Number.NaN;
    return this.isLog ? Math.log10(value) : value;
  }

  /** @param {number} position */
  pixelAt(position) {
    return this.from + (position - this.start) * this.pixelsPerUnit;
  }

  /** @param {number | string} value */
  pixel(value) {
    return this.pixelAt(this.position(value));
  }

  /** @param {number} pixel */
  positionAt(pixel) {
    return this.start + (pixel - this.from) / this.pixelsPerUnit;
  }
}

/**
 * The name in a layout of a trace's axis: "x2" is "xaxis2".
 * @param {string} name
 */
export function layoutKey(name) {
  return `${name[0]}axis${name.slice(1)}`;
}

/**
 * A drawn plot's axes, in pixels from its corner.
 * @param {Plot} plot
 * @param {Spec} trace Names the axes, if there are several.
 * @param {Spec} layout Gives other ranges than the plot's own.
 * @returns {Axes}
 */
export function axesOf(plot, { xaxis = "x", yaxis = "y" } = {}, layout = plot.layout) {
  // The area that takes the pointer is exactly the area between the axes.
  const area = /** @type {SVGRectElement} */ (plot.querySelector(`.nsewdrag[data-subplot="${xaxis}${yaxis}"]`));
  const [left, top, width, height] = [area.x, area.y, area.width, area.height].map((each) => each.baseVal.value);
  return {
    x: new Axis(layout[layoutKey(xaxis)], left, left + width),
    y: new Axis(layout[layoutKey(yaxis)], top + height, top),
    box: { left, top, width, height },
  };
}
