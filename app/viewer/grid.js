// A source that needs no Python: the frames at every combination of a few sliders' stops.

/** @import { PanelState } from "./panel.js" */
/** @import { Answer, Question, Values } from "./viewer.js" */
/**
 * @typedef {object} GridData What Python's `tabulate` writes.
 * @property {PanelState["sliders"]} sliders At their opening values.
 * @property {(PanelState["displays"][0] & { frames: (number[] | null)[][] })[]} displays `frames`
 *   holds one list for all sliders, or one for each where it matters which is moved. A list runs
 *   through the settings with the last slider fastest, and gives positions in the page's parts.
 */

export class Grid {
  /**
   * @param {GridData} data
   * @param {string[]} parts
   */
  constructor({ sliders, displays }, parts) {
    this.sliders = sliders;
    this.displays = displays;
    this.parts = parts;
  }

  /**
   * A frame as positions in `parts`, or null if the model refuses the setting.
   * @param {string} name Of a display.
   * @param {Values} values
   * @param {string} along
   */
  places(name, values, along) {
    const frames = this.displays.find((display) => display.name === name)?.frames ?? [];
    const setting = this.sliders.reduce((at, { name, stops }) => at * stops.length + stops.indexOf(values[name]), 0);
    return (frames[this.sliders.findIndex((slider) => slider.name === along)] ?? frames[0])[setting];
  }

  /**
   * @param {Question} question
   * @returns {Promise<Answer>}
   */
  async answer({ source, values, along, stops }) {
    const placesAt = (/** @type {number} */ stop) => this.places(source, { ...values, [along]: stop }, along);
    return { parts: this.parts, frames: stops.map((stop) => [stop, placesAt(stop)]) };
  }

  /**
   * What a panel shows once slider `along` has been let go, or null if the model refuses that.
   * @param {Values} values
   * @param {string} along
   * @param {number} heard
   * @returns {PanelState | null}
   */
  state(values, along, heard) {
    const displays = [];
    for (const display of this.displays) {
      const parts = this.places(display.name, values, along)?.map((place) => this.parts[place]);
      if (!parts) return null;
      displays.push({ ...display, source: display.name, values, parts });
    }
    return { sliders: this.sliders.map((slider) => ({ ...slider, value: values[slider.name], heard })), displays };
  }
}
