// U, S, H and A at the sliders' present values, with their marks.

import { component, element, setText } from "./dom.js";
import { displays, hand, partsOf, refresh, rowOf } from "./stops.js";

const PENDING = "…";

function signed(change) {
  return change ? `${change > 0 ? "+" : "−"}${Math.abs(change).toFixed(1)}` : "";
}

class ScoresView {
  isScores = true;

  constructor(parent) {
    this.root = element("div", { className: "bzsl-scores", role: "group", ariaLabel: "Scores in percent" });
    this.marks = element("div", { className: "bzsl-marks" });
    this.since = element("small");
    parent.append(this.root);
  }

  update({ data }) {
    this.data = data;
    this.scores ??= data.legend.map(({ letter, meaning, detail, color }) => {
      // A slider reads its scores out with its value, so these keep quiet.
      const number = element("output", { ariaLive: "off" });
      const change = element("small");
      const name = element("b", { style: `color: ${color}` }, letter);
      const words = element("span", {}, meaning);
      this.root.append(element("div", { className: "bzsl-score", title: detail }, name, number, change, words));
      return { number, change };
    });
    if (!this.marks.isConnected) this.root.append(element("div", { className: "bzsl-aside" }, this.marks, this.since));
    displays.add(this);
    refresh();
  }

  remove() {
    displays.delete(this);
    this.root.remove();
    refresh();
  }

  refresh() {
    const [text] = partsOf(this.data) ?? [];
    const { last } = hand;
    const [earlier] = (text && last && rowOf(this.data, last.name)?.frames.get(last.from)) || [];
    const [now, before] = [text, earlier].map((each) => each && JSON.parse(each));
    this.root.ariaBusy = !now;
    const changes = this.scores.map(({ number, change }, at) => {
      setText(number, now?.texts[at] ?? PENDING);
      setText(change, before ? signed(now.texts[at] - before.texts[at]) : "");
      return change.textContent;
    });
    setText(this.since, changes.some(Boolean) ? `± since ${last.label} = ${last.from}` : "");
    if (now && JSON.stringify(now.marks) !== this.marked) {
      this.marked = JSON.stringify(now.marks);
      const badge = ([words, tone]) => element("span", { className: `bzsl-${tone}` }, words);
      this.marks.replaceChildren(...now.marks.map(badge));
    }
  }
}

export default component(ScoresView);
