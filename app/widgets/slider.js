// A native range input over a slider's stops, with H along its track and a box to type a value in.

import { component, element, setText } from "./dom.js";
import { approach, displays, hand, hasArrived, refresh, rowOf, sliders } from "./stops.js";

const LEAST_FULL_HEIGHT = 50; // of H, so that a track on which all is poor looks it
const PLAY_MILLISECONDS = 4000;
const STEPPING_KEYS = /^(Arrow|Page|Home|End)/;
const SVG = "http://www.w3.org/2000/svg";

let lastSerial = 0;

class SliderView {
  constructor(parent) {
    this.label = element("span", { className: "bzsl-label", ariaHidden: true });
    this.typed = element("input", { type: "text", autocomplete: "off", onchange: () => this.type() });
    this.typed.oninput = () => this.typed.setCustomValidity("");
    this.range = element("input", { type: "range", min: 0, step: 1 });
    this.bars = document.createElementNS(SVG, "path");
    this.profile = document.createElementNS(SVG, "svg");
    this.profile.setAttribute("preserveAspectRatio", "none");
    this.profile.append(this.bars);
    this.best = element("span", { className: "bzsl-best", hidden: true }, "★");
    this.play = element("button", { onclick: () => (this.timer ? this.letGo() : this.start()) }, "Play");
    const under = element("div", { className: "bzsl-profile", ariaHidden: true }, this.profile, this.best);
    const track = element("div", { className: "bzsl-track" }, under, this.range);
    this.root = element("div", { className: "bzsl-slider" }, this.label, this.play, track, this.typed);
    parent.append(this.root);
    this.listen();
  }

  listen() {
    const { range, root } = this;
    root.onpointerenter = range.onfocus = () => approach(this.name);
    root.onpointerleave = () => hand.near === this.name && document.activeElement !== range && approach(null);
    range.onpointerdown = () => {
      this.hold();
      const listening = new AbortController();
      const end = () => {
        listening.abort();
        this.letGo();
      };
      for (const type of ["pointerup", "pointercancel"]) addEventListener(type, end, { signal: listening.signal });
    };
    range.onkeydown = (event) => STEPPING_KEYS.test(event.key) && this.hold();
    range.onkeyup = range.onblur = () => !this.timer && this.letGo();
    range.oninput = () => this.moveTo(this.slider.stops[range.valueAsNumber]);
    // A screen reader or a tap changes the value with nothing held down.
    range.onchange = () => hand.held !== this.name && this.send();
  }

  update({ data, setStateValue }) {
    Object.assign(this, { data, name: data.name, setStateValue });
    if (!sliders.has(data.name)) sliders.set(data.name, { views: new Set() });
    const slider = (this.slider = sliders.get(data.name));
    slider.views.add(this);
    if (slider.tab !== data.tab) slider.sent = 0; // A server that has restarted will never answer.
    Object.assign(slider, { tab: data.tab, served: data.value, latest: data });
    const pieces = data.label.split("**");
    this.label.replaceChildren(...pieces.map((text, at) => (at % 2 ? element("b", {}, text) : text)));
    this.symbol = pieces[1] ?? data.label;
    this.label.title = this.range.ariaLabel = pieces.join("");
    this.typed.ariaLabel = `Type a value of ${this.symbol}`;
    this.play.hidden = !data.play;
    this.adopt();
    refresh();
  }

  /** Takes the server's word on the value, unless it is older than what the hand has done. */
  adopt() {
    const { slider } = this;
    const { value, stops, heard } = slider.latest;
    if (hand.held === this.name || slider.sent > heard) return;
    if (slider.value !== value) hand.last = null;
    Object.assign(slider, { value, stops, settled: value, sent: 0 });
  }

  remove() {
    this.timer = clearInterval(this.timer);
    this.root.remove();
    if (hand.view === this) hand.held = null;
    this.slider.views.delete(this);
    if (!this.slider.views.size) sliders.delete(this.name);
    refresh();
  }

  hold() {
    this.timer = clearInterval(this.timer);
    Object.assign(hand, { held: this.name, view: this }); // A page may show one slider twice.
    refresh();
  }

  letGo() {
    this.timer = clearInterval(this.timer);
    if (hand.view === this) hand.held = null;
    if (hand.held !== this.name) this.send();
    else this.refresh();
  }

  moveTo(value) {
    const { slider, name } = this;
    hand.last = { name, from: slider.settled, label: this.symbol };
    slider.value = value;
    refresh();
  }

  send() {
    const { slider } = this;
    if (slider.value !== slider.settled) {
      slider.settled = slider.value;
      slider.sent = lastSerial = Math.max(lastSerial + 1, Date.now());
      this.setStateValue("move", { value: slider.value, serial: slider.sent });
    }
    this.adopt();
    refresh();
  }

  type() {
    const text = this.typed.value.trim().replace("−", "-");
    let value = text ? Number(text) : this.slider.value;
    if (!Number.isFinite(value)) {
      this.typed.setCustomValidity("Type a number, such as 0.5 or 1e-3.");
      this.typed.reportValidity();
      return;
    }
    if (this.data.snaps) value = this.slider.stops[this.nearest(value)];
    this.typed.value = value;
    this.moveTo(value);
    this.send();
  }

  nearest(value) {
    const gaps = this.slider.stops.map((stop) => Math.abs(stop - value));
    return gaps.indexOf(Math.min(...gaps));
  }

  /** Steps through the stops, from the first if it is at the last, and waits for each to arrive. */
  start() {
    const { stops, value } = this.slider;
    let next = (this.nearest(value) + 1) % stops.length;
    this.hold();
    this.timer = setInterval(() => {
      if (hand.view !== this || next === stops.length) this.letGo();
      else if (hasArrived(this.name, [stops[next]])) this.moveTo(stops[next++]);
    }, PLAY_MILLISECONDS / stops.length);
    this.refresh();
  }

  refresh() {
    const { range, root, slider } = this;
    const position = this.nearest(slider.value);
    if (range.max !== `${slider.stops.length - 1}`) range.max = slider.stops.length - 1;
    if (range.valueAsNumber !== position) range.value = position;
    range.disabled = slider.stops.length < 2;
    if (this.written !== slider.value) {
      this.typed.value = this.written = slider.value;
      this.typed.setCustomValidity("");
    }
    setText(this.play, this.timer ? "Pause" : "Play");
    root.toggleAttribute("data-unanswered", slider.sent > 0);
    root.toggleAttribute("data-ready", hasArrived(this.name, slider.stops));

    const scores = [...displays].find((display) => display.isScores);
    const frames = scores && rowOf(scores.data, this.name)?.frames;
    const drawn = [frames, frames?.size, slider.stops, slider.value];
    if (drawn.some((each, at) => each !== this.drawn?.[at])) this.drawTrack(frames, position);
    this.drawn = drawn;
  }

  /** One bar a stop, as tall as its H. The best is marked once all have arrived. */
  drawTrack(frames, position) {
    const { stops, value } = this.slider;
    const scores = stops.map((stop) => frames?.get(stop) && JSON.parse(frames.get(stop)[0]));
    const heights = scores.map((found) => found?.values[2] ?? 0);
    const top = Math.max(...heights);
    const last = Math.max(stops.length - 1, 1);
    const bar = (height, at) => (height ? `M${at} 1V${1 - height / Math.max(top, LEAST_FULL_HEIGHT)}` : "");
    this.profile.setAttribute("viewBox", `0 0 ${last} 1`);
    this.bars.setAttribute("d", heights.map(bar).join(""));

    // Of equal stops the nearest is best, as in the core.
    const tied = [...heights.keys()].filter((at) => heights[at] === top);
    const [best] = tied.sort((a, b) => Math.abs(a - position) - Math.abs(b - position));
    this.best.hidden = !top || !stops.every((stop) => frames.has(stop));
    this.best.style.left = `${(100 * best) / last}%`;
    const advice = this.best.hidden ? "" : `The best H is ${scores[best].texts[2]}, at ${stops[best]}.`;
    this.range.title = advice;
    const here = stops[position] === value && scores[position]?.texts;
    this.range.ariaValueText = here ? `${value}: U ${here[0]}, S ${here[1]}, H ${here[2]}` : `${value}`;
  }
}

export default component(SliderView);
