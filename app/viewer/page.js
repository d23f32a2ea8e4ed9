// The viewer's host in a file: a handout, or one lesson of the course. grid.py writes the rest.

import { element } from "./dom.js";
import { Grid } from "./grid.js";
import { Panel } from "./panel.js";
import { unzipPlotly, unzipped } from "./plotly.js";

/** @import { GridData } from "./grid.js" */
/** @import { Values } from "./viewer.js" */
/**
 * @typedef {{ key: string, label: string, options: [value: string, label: string][], value: string }} Choice
 * @typedef {GridData & { choices: Choice[] }} Scene The page at one value of each of its choices.
 * @typedef {{ parts: string[], scenes: Scene[], tooltips: Record<string, string> }} PageData
 */

class Page {
  /** @type {Values} Kept from one scene to the next. */
  values = {};
  /** @type {Record<string, string>} */
  chosen = {};
  /** @type {Panel | undefined} */
  panel;

  /**
   * @param {PageData} data
   * @param {Promise<import("./plotly.js").Plotly>} plotly
   */
  constructor(data, plotly) {
    this.data = data;
    this.plotly = plotly;
  }

  /** Shows the first scene that agrees with all that has been chosen. Defaults come first. */
  show() {
    const { scenes, parts, tooltips } = this.data;
    const agrees = (/** @type {Choice} */ { key, value }) => (this.chosen[key] ?? value) === value;
    const scene = scenes.find(({ choices }) => choices.every(agrees)) ?? scenes[0];
    const grid = new Grid(scene, parts);
    for (const { name, stops, value } of scene.sliders) {
      if (!stops.includes(this.values[name])) this.values[name] = value;
    }
    this.panel?.remove();
    this.panel = new Panel(document.body, {
      plotly: this.plotly,
      source: (question) => grid.answer(question),
      tooltip: async (row) => (tooltips[`${row}`] ? { text: tooltips[`${row}`] } : null),
      onSave: window.top === window.self ? undefined : showFile,
      onMove: (name, { value, serial }) => this.move(grid, { [name]: value }, serial),
    });
    this.move(grid, {}, 0);
    this.panel.slot("choices").replaceChildren(...scene.choices.map((choice) => this.buttons(choice)));
  }

  /**
   * Takes a slider's new value, unless the model refuses it.
   * @param {Grid} grid
   * @param {Values} change
   * @param {number} serial
   */
  move(grid, change, serial) {
    const [along = ""] = Object.keys(change);
    const moved = { ...this.values, ...change };
    if (grid.state(moved, along, serial)) this.values = moved;
    const state = grid.state({ ...this.values }, along, serial);
    if (state) this.panel?.update(state);
  }

  /** @param {Choice} choice */
  buttons({ key, label, options, value }) {
    const buttons = options.map(([option, words]) => {
      const onchange = () => {
        this.chosen[key] = option;
        this.show();
        /** @type {HTMLElement} */ (document.querySelector(`[name="${key}"]:checked`)).focus();
      };
      const radio = element("input", { type: "radio", name: key, checked: option === value, onchange });
      return element("label", {}, radio, words);
    });
    return element("fieldset", {}, element("legend", {}, label), ...buttons);
  }
}

/**
 * Shows a chart's file on the page. A course site's frame may drop a download, and never says so.
 * @param {string} name
 * @param {string} address
 */
function showFile(name, address) {
  const advice = `If ${name} was not downloaded, this site blocks that. Right-click or hold the picture to save it. `;
  const close = element("button", { onclick: () => box.remove() }, "Close");
  const box = element("dialog", {}, element("p", {}, advice, close), element("img", { src: address, alt: name }));
  document.body.append(box);
  box.showModal();
}

/** @param {Element} holder Of base64 text. */
function bytesIn(holder) {
  const text = atob(holder.textContent ?? "");
  const bytes = new Uint8Array(text.length);
  for (let at = 0; at < text.length; at++) bytes[at] = text.charCodeAt(at);
  return bytes;
}

// The lessons share one copy of Plotly, which has run by now. A handout holds its own.
const packedPlotly = document.getElementById("plotly");
const ownPlotly = packedPlotly ? unzipPlotly(bytesIn(packedPlotly)) : Promise.resolve(Reflect.get(window, "Plotly"));
const packedData = /** @type {HTMLElement} */ (document.getElementById("frames"));
new Page(await unzipped(bytesIn(packedData)).json(), ownPlotly).show();
