// The viewer's host in a notebook, whose source is the kernel. notebook.py is the other half.

import { Panel } from "./panel.js";
import { unzipPlotly } from "./plotly.js";

/** @import { Answer } from "./viewer.js" */
/**
 * @typedef {object} Model The part of anywidget's model that is used.
 * @property {(name: string) => any} get
 * @property {(event: string, handler: (message: any) => void) => void} on
 * @property {(event: string, handler: (message: any) => void) => void} off
 * @property {(message: object) => void} send
 */

/** Each widget has its own copy of this module, and all share one Plotly under this name. */
const SHARED_PLOTLY = Symbol.for("bzsl.plotly");
const PATIENCE_MILLISECONDS = 5000;

/**
 * Resolves once the model holds all that Python sends first. A view can be asked for before that.
 * @param {Model} model
 */
async function firstState(model) {
  while (!(model.get("_state")?.sliders && model.get("_slots") && model.get("_plotly")?.byteLength)) {
    await new Promise((resolve) => setTimeout(resolve, 50));
  }
}

/** @param {{ model: Model, el: HTMLElement }} widget */
async function render({ model, el }) {
  await firstState(model);
  if (!(SHARED_PLOTLY in window)) Reflect.set(window, SHARED_PLOTLY, unzipPlotly(model.get("_plotly")));
  /** @type {Map<number, (answer: Answer) => void>} Other views of the widget hear the answers too. */
  const waiting = new Map();
  el.innerHTML = model.get("_slots");
  // JupyterLab takes the arrow keys for itself, unless the very element in focus says otherwise.
  el.addEventListener("focusin", ({ target }) => {
    if (target instanceof HTMLElement) target.dataset.lmSuppressShortcuts = "true";
  });
  const panel = new Panel(el, {
    plotly: Reflect.get(window, SHARED_PLOTLY),
    source: (question) =>
      new Promise((resolve, reject) => {
        const id = Math.random();
        waiting.set(id, resolve);
        // An interrupted kernel never answers, and the viewer asks again only after a failure.
        setTimeout(() => waiting.delete(id) && reject(), PATIENCE_MILLISECONDS);
        model.send({ id, question });
      }),
    onMove: (name, move) => model.send({ name, ...move }),
  });

  const classes = /** @type {HTMLSelectElement} */ (el.querySelector("select"));
  classes.onchange = () => model.send({ meta_class: classes.value });
  const show = () => {
    classes.value = model.get("_state").meta_class;
    panel.slot("problem").textContent = model.get("_state").problem;
    panel.update(model.get("_state"));
  };
  /** @param {{ id: number, answer: Answer }} message */
  const hear = ({ id, answer }) => {
    waiting.get(id)?.(answer);
    waiting.delete(id);
  };
  // A notebook's theme is written on its page's body, and a refresh has the charts take its colours.
  const themes = new MutationObserver(() => panel.viewer.refresh());
  themes.observe(document.body, { attributes: true });
  model.on("change:_state", show);
  model.on("msg:custom", hear);
  show();
  return () => {
    model.off("change:_state", show);
    model.off("msg:custom", hear);
    themes.disconnect();
    panel.remove();
  };
}

export default { render };
