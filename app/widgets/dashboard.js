// The viewer's host in the dashboard: Streamlit's components, with the server as their source.
// live.py mounts them, and routes.py answers them.

import { Chart } from "../viewer/chart.js";
import { loadPlotly } from "../viewer/plotly.js";
import { Prose } from "../viewer/prose.js";
import { Scores } from "../viewer/scores.js";
import { Slider } from "../viewer/slider.js";
import { Viewer } from "../viewer/viewer.js";

/**
 * @typedef {object} Run What Streamlit gives a component on each run.
 * @property {HTMLElement} parentElement
 * @property {[any]} data
 * @property {(name: string, value: unknown) => void} setStateValue
 * @property {(name: string, value: unknown) => void} setTriggerValue
 */

const ANSWER_MILLISECONDS = 3000;
const PHONE_PIXELS = 640;
const LEAST_PIXELS_ON_A_PHONE = 280; // where a legend and an axis title both wrap
const TALLEST_PIXELS = 1000;

/** @type {(path: string, key: string, value: unknown) => Promise<any>} */
const fetchJson = async (path, key, value) => {
  const response = await fetch(`/bzsl/${path}?${new URLSearchParams({ [key]: JSON.stringify(value) })}`);
  return response.json();
};

const viewer = new Viewer(
  (question) => fetchJson("stops", "ask", question),
  () => document.body.classList.toggle("bzsl-away", viewer.isAway),
);
document.addEventListener("visibilitychange", () => {
  viewer.isHidden = document.hidden;
  viewer.askForMore();
});

/** @type {ReturnType<typeof loadPlotly> | undefined} */
let servedPlotly;
let clickedAt = 0;

/**
 * The function that Streamlit calls on each run. A view is made on the first, and then updated.
 * @param {(latest: () => Run) => { update(data: any): void, remove(): void }} create
 */
function component(create) {
  /** @type {WeakMap<HTMLElement, Run>} */
  const runs = new WeakMap();
  /** @type {WeakMap<HTMLElement, ReturnType<typeof create>>} */
  const views = new WeakMap();
  return (/** @type {Run} */ run) => {
    const parent = run.parentElement;
    runs.set(parent, run);
    const view = views.get(parent);
    if (view) view.update(run.data[0]);
    else
      views.set(
        parent,
        create(() => runs.get(parent) ?? run),
      );
    return () => {
      views.get(parent)?.remove();
      views.delete(parent);
    };
  };
}

export const slider = component((latest) => {
  const { parentElement, data } = latest();
  return new Slider(parentElement, viewer, data[0], (move) => latest().setStateValue("move", move));
});

export const scores = component((latest) => new Scores(latest().parentElement, viewer, latest().data[0]));

export const prose = component((latest) => new Prose(latest().parentElement, viewer, latest().data[0]));

export const chart = component((latest) => {
  const parent = latest().parentElement;
  const data = () => latest().data[0];
  servedPlotly ??= loadPlotly("/bzsl/plotly.min.js");
  const view = new Chart(parent, viewer, data(), {
    plotly: servedPlotly,
    provenance: () => data().provenance,
    csv: async () => {
      const text = await fetchJson(`look-up/${data().csv}`, "value", null); // Null if a newer chart is on its way.
      // The byte order mark tells Excel that it is UTF-8.
      return text && new Blob(["\ufeff", text], { type: "text/csv" });
    },
    tooltip: async (point) =>
      data().tooltips && fetchJson(`look-up/${data().tooltips}`, "value", point).catch(() => null),
    report: (event, value) => {
      clickedAt = Date.now();
      latest().setTriggerValue(event, value);
    },
    height: (own) => {
      if (data().fill === null) return own;
      return Math.max(own, innerWidth <= PHONE_PIXELS ? LEAST_PIXELS_ON_A_PHONE : roomBelow(parent) - data().fill);
    },
    onDraw: () => {
      // What a click opens may lie below the fold.
      if (data().name !== "explanation" || Date.now() - clickedAt > ANSWER_MILLISECONDS) return;
      clickedAt = 0;
      parent.scrollIntoView({ block: "nearest", behavior: "smooth" });
    },
  });
  // Whatever appears above a chart that fills the window changes its height.
  for (const node of [document.getElementById("root"), parent.closest("[data-testid=stMainBlockContainer]")]) {
    if (node) view.observer.observe(node);
  }
  return view;
});

/**
 * The pixels for a chart's plot, from its top to the bottom of the window before any scrolling.
 * @param {HTMLElement} parent
 */
function roomBelow(parent) {
  const top = parent.getBoundingClientRect().top + (parent.closest("[data-testid=stMain]")?.scrollTop ?? 0);
  const buttons = parent.querySelector(".bzsl-downloads")?.clientHeight ?? 0;
  return Math.min(Math.floor(innerHeight - top - buttons), TALLEST_PIXELS);
}
