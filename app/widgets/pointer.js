// What a click, a tap or a hover on a chart means.

import { element } from "./dom.js";

const DRAG_PIXELS = 8; // Plotly zooms from here on.
const TOOLTIP_OFFSET = 28; // below the pointer, clear of Plotly's own label

/** The [column, row] under an event, from its coordinates; null outside the heat map. */
function cellAt(plot, { clientX, clientY }) {
  const { xaxis, yaxis } = plot._fullLayout;
  const { left, top } = plot.getBoundingClientRect();
  const places = [[xaxis, clientX - left], [yaxis, clientY - top]];
  const cell = places.map(([axis, pixel]) => {
    const position = Math.round(axis.p2c(pixel - axis._offset));
    const count = axis.type === "category" ? axis._categories.length : gridSize(plot, axis);
    return position >= 0 && position < count ? Math.abs(position) : null;
  });
  return cell.includes(null) ? null : cell;
}

function gridSize(plot, axis) {
  const { z } = plot.data.find((trace) => trace.type === "heatmap");
  return axis._id === "x" ? z[0].length : z.length;
}

/** Reports a plot's clicks, and shows the photo or text behind what is hovered. */
export class Pointer {
  constructor(plot, view) {
    Object.assign(this, { plot, view });
    this.tooltip = element("div", { className: "bzsl-tooltip", role: "tooltip", hidden: true });
    plot.after(this.tooltip);
    plot.on("plotly_click", ({ points: [point] }) => {
      if (point.data.meta === "clickable" && this.reports("click")) view.report("click", point.customdata);
    });
    plot.on("plotly_hover", ({ points: [point], event }) => {
      if (this.reports("cell")) this.hover(cellAt(plot, event), event);
      else if (point.data.meta === "clickable") this.hover(point.customdata, event);
    });
    plot.on("plotly_unhover", () => this.hover(null));
    plot.addEventListener("pointerdown", (down) => this.press(down), true);
  }

  reports(event) {
    return this.view.data.events.includes(event);
  }

  press(down) {
    if (down.button || !this.reports("cell") || !down.target.matches(".nsewdrag")) return;
    const cell = cellAt(this.plot, down);
    const listening = new AbortController();
    const end = (up) => {
      listening.abort();
      const distance = Math.hypot(up.clientX - down.clientX, up.clientY - down.clientY);
      if (cell && up.type === "pointerup" && distance < DRAG_PIXELS) this.view.report("cell", cell);
    };
    // Plotly covers the page while a button is down, so the release does not come to the plot.
    for (const type of ["pointerup", "pointercancel"]) {
      addEventListener(type, end, { capture: true, signal: listening.signal });
    }
  }

  async hover(point, event) {
    const { tooltip, view } = this;
    const asked = (this.hovered = JSON.stringify(point));
    tooltip.hidden = true;
    if (point === null || !view.data.tooltips || !view.isOwn) return;
    const address = `/bzsl/tooltips/${view.data.tooltips}?${new URLSearchParams({ point: asked })}`;
    const found = await fetch(address).then((response) => response.json()).catch(() => null);
    if (!found || asked !== this.hovered) return;
    const photo = found.image ? [element("img", { src: found.image, alt: "" })] : [];
    tooltip.replaceChildren(...photo, element("div", { dir: "auto" }, found.text));
    tooltip.hidden = false;
    const frame = this.plot.getBoundingClientRect();
    const left = Math.min(event.clientX - frame.left - tooltip.offsetWidth / 2, frame.width - tooltip.offsetWidth);
    tooltip.style.left = `${Math.max(left, 0)}px`;
    tooltip.style.top = `${event.clientY - frame.top + TOOLTIP_OFFSET}px`;
  }
}
