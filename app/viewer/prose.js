// Words or a table that follow the sliders. The frame is one piece of HTML, which Python has escaped.

import { element } from "./dom.js";

/** @import { DisplayData, Viewer } from "./viewer.js" */

export class Prose {
  root = element("div", { className: "bzsl-prose" });
  shown = "";

  /**
   * @param {ParentNode} parent
   * @param {Viewer} viewer
   * @param {DisplayData} data
   */
  constructor(parent, viewer, data) {
    this.viewer = viewer;
    this.data = data;
    parent.append(this.root);
    viewer.displays.add(this);
    viewer.refresh();
  }

  /** @param {DisplayData} data */
  update(data) {
    this.data = data;
    this.viewer.refresh();
  }

  remove() {
    this.viewer.displays.delete(this);
    this.root.remove();
  }

  refresh() {
    const [html] = this.viewer.partsOf(this.data) ?? [];
    this.root.ariaBusy = `${html === undefined}`;
    if (html === undefined || html === this.shown) return;
    this.shown = html;
    this.root.innerHTML = html;
  }
}
