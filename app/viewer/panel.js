// Sliders and displays in the slots of a page that Python has laid out. A slot is an element with
// `data-slot`: "sliders", or a display's name.

import { Chart } from "./chart.js";
import { Prose } from "./prose.js";
import { Scores } from "./scores.js";
import { Slider } from "./slider.js";
import { Viewer } from "./viewer.js";

/** @import { ChartHost } from "./chart.js" */
/** @import { SliderLook } from "./slider.js" */
/** @import { DisplayData, Move, SliderData, Source } from "./viewer.js" */
/**
 * @typedef {object} PanelState
 * @property {(SliderData & SliderLook)[]} sliders
 * @property {(DisplayData & { name: string, kind: "scores" | "chart" | "prose" })[]} displays
 *
 * @typedef {object} PanelHost
 * @property {Source} source
 * @property {(name: string, move: Move) => void} onMove It must answer with an `update`.
 * @property {ChartHost["plotly"]} plotly
 * @property {ChartHost["tooltip"]} [tooltip]
 * @property {(name: string, address: string) => void} [onSave]
 */

export class Panel {
  /** @type {Map<string, { update(data: any): void, remove(): void }>} */
  views = new Map();
  names = "";

  /**
   * @param {Element} root
   * @param {PanelHost} host
   */
  constructor(root, host) {
    this.root = root;
    this.host = host;
    this.viewer = new Viewer(host.source);
  }

  /** @param {PanelState} state */
  update({ sliders, displays }) {
    const names = JSON.stringify([...sliders, ...displays].map(({ name }) => name));
    if (names !== this.names) this.remove();
    this.names = names;
    for (const data of [...sliders, ...displays]) {
      const view = this.views.get(data.name);
      if (view) view.update(data);
      else this.views.set(data.name, this.create(data));
    }
  }

  remove() {
    for (const view of this.views.values()) view.remove();
    this.views.clear();
  }

  /** @param {any} data Of a slider or a display. */
  create(data) {
    const { viewer, host } = this;
    if (!data.kind) return new Slider(this.slot("sliders"), viewer, data, (move) => host.onMove(data.name, move));
    const slot = this.slot(data.name);
    if (data.kind === "scores") return new Scores(slot, viewer, data);
    if (data.kind === "prose") return new Prose(slot, viewer, data);
    // A curve holds many settings, so it has a provenance of its own.
    const provenance = () => (this.slot(`${data.name}-provenance`) ?? this.slot("provenance")).textContent ?? "";
    return new Chart(slot, viewer, data, { ...host, provenance });
  }

  /** @param {string} name */
  slot(name) {
    return /** @type {Element} */ (this.root.querySelector(`[data-slot="${name}"]`));
  }
}
