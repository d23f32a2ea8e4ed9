// U, S, H and A at the sliders' present values, with their marks.

import { element, setText } from "./dom.js";
import { symbolOf } from "./slider.js";

/** @import { SliderLook } from "./slider.js" */
/** @import { DisplayData, SliderData, Viewer } from "./viewer.js" */
/**
 * @typedef {{ letter: string, meaning: string, detail: string, color: string }} ScoreLegend
 * @typedef {DisplayData & { legend: ScoreLegend[] }} ScoresData
 * @typedef {{ texts: string[], marks: [words: string, tone: string][] }} ScoresFrame
 */

const PENDING = "…";

/**
 * The change between two scores as they are written, or nothing if there is none.
 * @param {string} now
 * @param {string} before
 */
export function signedChange(now, before) {
  const change = Number(now) - Number(before);
  return change ? `${change > 0 ? "+" : "−"}${Math.abs(change).toFixed(1)}` : "";
}

export class Scores {
  isScores = true;
  root = element("div", { className: "bzsl-scores", role: "group", ariaLabel: "Scores in percent" });
  marks = element("div", { className: "bzsl-marks" });
  since = element("small");
  marked = "";

  /**
   * @param {ParentNode} parent
   * @param {Viewer} viewer
   * @param {ScoresData} data
   */
  constructor(parent, viewer, data) {
    this.viewer = viewer;
    this.data = data;
    this.scores = data.legend.map(({ letter, color }) => {
      // A slider reads its scores out with its value, so these keep quiet.
      const number = element("output", { ariaLive: "off" });
      const [name, change, words] = [element("b", {}, letter), element("small"), element("span")];
      name.style.color = color;
      const tile = element("div", { className: "bzsl-score" }, name, number, change, words);
      this.root.append(tile);
      return { tile, number, change, words };
    });
    this.root.append(element("div", { className: "bzsl-aside" }, this.marks, this.since));
    parent.append(this.root);
    viewer.displays.add(this);
    this.update(data);
  }

  /** @param {ScoresData} data */
  update(data) {
    this.data = data;
    data.legend.forEach(({ meaning, detail }, at) => {
      setText(this.scores[at].words, meaning);
      this.scores[at].tile.title = detail;
    });
    this.viewer.refresh();
  }

  remove() {
    this.viewer.displays.delete(this);
    this.root.remove();
    this.viewer.refresh();
  }

  refresh() {
    const { viewer, data } = this;
    const move = viewer.lastMove;
    const frames = [viewer.partsOf(data), move && viewer.framesAlong(data, move.name)?.get(move.from)];
    /** @type {(ScoresFrame | null)[]} */
    const [now, before] = frames.map((parts) => JSON.parse(parts?.[0] ?? "null"));
    this.root.ariaBusy = `${!now}`;
    this.scores.forEach(({ number, change }, at) => {
      setText(number, now?.texts[at] ?? PENDING);
      setText(change, now && before ? signedChange(now.texts[at], before.texts[at]) : "");
    });
    const moved = /** @type {(SliderData & SliderLook) | undefined} */ (viewer.sliders.get(move?.name ?? "")?.told);
    const hasChanged = this.scores.some(({ change }) => change.textContent);
    setText(this.since, moved && hasChanged ? `± since ${symbolOf(moved.label)} = ${move?.from}` : "");
    if (now && JSON.stringify(now.marks) !== this.marked) {
      this.marked = JSON.stringify(now.marks);
      const badges = now.marks.map(([words, tone]) => element("span", { className: `bzsl-${tone}` }, words));
      this.marks.replaceChildren(...badges);
    }
  }
}
