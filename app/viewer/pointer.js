// What a click, a tap or a hover on a chart means.

import { axesOf } from "./axes.js";
import { element, onRelease } from "./dom.js";

/** @import { Plot } from "./axes.js" */
/** @import { Chart } from "./chart.js" */

const DRAG_PIXELS = 8; // Plotly zooms from here on.
const TOOLTIP_OFFSET = 28; // below the pointer, clear of Plotly's own label

/**
 * The [column, row] under the pointer, from its coordinates; null outside the heat map.
 * @param {Plot} plot
 * @param {MouseEvent} event
 */
function cellAt(plot, { clientX, clientY }) {
  const { x, y } = axesOf(plot);
  const { left, top } = plot.getBoundingClientRect();
  const grid = plot.data.find((trace) => trace.type === "heatmap")?.z;
  const counts = [x.categories.size || grid[0].length, y.categories.size || grid.length];
  const cell = [x.positionAt(clientX - left), y.positionAt(clientY - top)].map((at) => Math.floor(at + 0.5));
  return cell.every((position, axis) => position >= 0 && position < counts[axis]) ? cell : null;
}

/** Reports a chart's clicks, and shows the photo or text behind what is hovered. */
export class Pointer {
  tooltip = element("div", { className: "bzsl-tooltip", role: "tooltip", hidden: true });
  hovered = "";

  /** @param {Chart} chart */
  constructor(chart) {
    this.chart = chart;
    const { plot } = chart;
    plot.after(this.tooltip);
    plot.on("plotly_click", ({ points: [point] }) => {
      if (point.data.meta === "clickable" && this.reports("click")) chart.host.report?.("click", point.customdata);
    });
    plot.on("plotly_hover", ({ points: [point], event }) => {
      if (this.reports("cell")) this.hover(cellAt(plot, event), event);
      else if (point.data.meta === "clickable") this.hover(point.customdata, event);
    });
    plot.on("plotly_unhover", () => this.hover(null));
    plot.addEventListener("pointerdown", (down) => this.press(down), true);
  }

  /** @param {string} event */
  reports(event) {
    return this.chart.data.events?.includes(event);
  }

  /** @param {PointerEvent} down */
  press(down) {
    const isBetweenAxes = down.target instanceof Element && down.target.matches(".nsewdrag");
    if (down.button || !this.reports("cell") || !isBetweenAxes) return;
    const cell = cellAt(this.chart.plot, down);
    // Plotly covers the page while a button is down, so the release does not come to the plot.
    onRelease((up) => {
      const distance = Math.hypot(up.clientX - down.clientX, up.clientY - down.clientY);
      if (cell && up.type === "pointerup" && distance < DRAG_PIXELS) this.chart.host.report?.("cell", cell);
    });
  }

  /**
   * @param {unknown} point
   * @param {MouseEvent} [event]
   */
  async hover(point, event) {
    const { tooltip, chart } = this;
    const asked = JSON.stringify(point);
    this.hovered = asked;
    tooltip.hidden = true;
    if (point === null || !event || chart.shown !== chart.data.parts) return;
    const found = await chart.host.tooltip?.(point);
    if (!found || asked !== this.hovered) return;
    const photo = found.image ? [element("img", { src: found.image, alt: "" })] : [];
    tooltip.replaceChildren(...photo, element("div", { dir: "auto" }, found.text));
    tooltip.hidden = false;
    const frame = chart.plot.getBoundingClientRect();
    const left = Math.min(event.clientX - frame.left - tooltip.offsetWidth / 2, frame.width - tooltip.offsetWidth);
    tooltip.style.left = `${Math.max(left, 0)}px`;
    tooltip.style.top = `${event.clientY - frame.top + TOOLTIP_OFFSET}px`;
  }
}
