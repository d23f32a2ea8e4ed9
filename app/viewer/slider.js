// A native range input over a slider's stops, with H along its track and a box to type a value in.

import { element, onRelease, setText } from "./dom.js";

/** @import { Move, Parts, SliderData, Viewer } from "./viewer.js" */
/**
 * @typedef {object} SliderLook
 * @property {string} key Tells apart two drawings of one slider.
 * @property {string} label Text between ** is bold, and is the slider's symbol.
 * @property {boolean} play Whether a button runs through the stops.
 * @property {boolean} snaps Whether a typed value goes to the nearest stop.
 * @property {boolean} [bare] Whether the track keeps H and its best stop to itself.
 */

const LEAST_FULL_HEIGHT = 50; // of H, so that a track on which all is poor looks it
const PLAY_MILLISECONDS = 4000;
const STEPPING_KEYS = /^(Arrow|Page|Home|End)/;
const SVG = "http://www.w3.org/2000/svg";

/**
 * The position of the stop nearest a value.
 * @param {number[]} stops
 * @param {number} value
 */
export function nearestStop(stops, value) {
  const gaps = stops.map((stop) => Math.abs(stop - value));
  return gaps.indexOf(Math.min(...gaps));
}

/**
 * The position of the greatest height, or null if all are equal. Of equal ones the nearest to
 * `position` is best, as in the core.
 * @param {number[]} heights
 * @param {number} position
 */
export function bestStop(heights, position) {
  const top = Math.max(...heights);
  const tied = [...heights.keys()].filter((at) => heights[at] === top);
  return tied.length === heights.length ? null : tied[nearestStop(tied, position)];
}

/** @param {string} label */
export function symbolOf(label) {
  return label.split("**")[1] ?? label;
}

export class Slider {
  label = element("span", { className: "bzsl-label", ariaHidden: "true" });
  typed = element("input", { type: "text", autocomplete: "off" });
  range = element("input", { type: "range", min: "0", step: "1" });
  bars = document.createElementNS(SVG, "path");
  profile = document.createElementNS(SVG, "svg");
  best = element("span", { className: "bzsl-best", hidden: true }, "★");
  play = element("button", {}, "Play");
  root = element("div", { className: "bzsl-slider" });
  /** @type {number | undefined} While it plays. */
  timer;
  /** @type {unknown[]} What the track was last drawn from. */
  track = [];
  written = Number.NaN;

  /**
   * @param {ParentNode} parent
   * @param {Viewer} viewer
   * @param {SliderData & SliderLook} data
   * @param {(move: Move) => void} send Is called when the slider is let go at a new value.
   */
  constructor(parent, viewer, data, send) {
    this.viewer = viewer;
    this.data = data;
    this.send = send;
    this.position = viewer.tell(data, this);
    this.profile.setAttribute("preserveAspectRatio", "none");
    this.profile.append(this.bars);
    const under = element("div", { className: "bzsl-profile", ariaHidden: "true" }, this.profile, this.best);
    const track = element("div", { className: "bzsl-track" }, under, this.range);
    this.root.append(this.label, this.play, track, this.typed);
    this.root.dataset.slider = data.key;
    parent.append(this.root);
    this.listen();
    this.update(data);
  }

  listen() {
    const { range, root, typed, viewer, position } = this;
    const { name } = this.data;
    root.onpointerenter = range.onfocus = () => viewer.approach(name);
    root.onpointerleave = () => {
      if (viewer.near === name && !range.matches(":focus")) viewer.approach(null);
    };
    range.onpointerdown = () => {
      this.hold();
      onRelease(() => this.letGo());
    };
    range.onkeydown = (event) => {
      if (STEPPING_KEYS.test(event.key)) this.hold();
    };
    range.onkeyup = range.onblur = () => {
      if (!this.timer) this.letGo();
    };
    range.oninput = () => viewer.move(position, position.stops[range.valueAsNumber]);
    // A screen reader or a tap changes the value with nothing held down.
    range.onchange = () => {
      if (viewer.held?.name !== name) this.letGo();
    };
    typed.oninput = () => typed.setCustomValidity("");
    typed.onchange = () => this.type();
    this.play.onclick = () => (this.timer ? this.letGo() : this.start());
  }

  /** @param {SliderData & SliderLook} data */
  update(data) {
    this.data = data;
    this.viewer.tell(data, this);
    const pieces = data.label.split("**");
    this.label.replaceChildren(...pieces.map((text, at) => (at % 2 ? element("b", {}, text) : text)));
    this.label.title = this.range.ariaLabel = pieces.join("");
    this.typed.ariaLabel = `Type a value of ${symbolOf(data.label)}`;
    this.play.hidden = !data.play;
    this.play.title = `Run through the values of ${symbolOf(data.label)}`;
    this.viewer.refresh();
  }

  remove() {
    this.pause();
    this.root.remove();
    this.viewer.removeHandle(this.position, this);
  }

  pause() {
    clearInterval(this.timer);
    this.timer = undefined;
  }

  hold() {
    this.pause();
    this.viewer.hold(this.position, this);
  }

  letGo() {
    this.pause();
    this.viewer.release(this.position, this, (move) => this.send(move));
  }

  type() {
    const { stops, value: before } = this.position;
    const text = this.typed.value.trim().replace("−", "-");
    const given = text ? Number(text) : before;
    if (!Number.isFinite(given)) {
      this.typed.setCustomValidity("Type a number, such as 0.5 or 1e-3.");
      this.typed.reportValidity();
      return;
    }
    const value = this.data.snaps ? stops[nearestStop(stops, given)] : given;
    this.typed.value = `${value}`;
    this.viewer.move(this.position, value);
    this.letGo();
  }

  /** Steps through the stops, from the first if it is at the last, and waits for each to arrive. */
  start() {
    const { viewer, position } = this;
    const { stops } = position;
    let next = (nearestStop(stops, position.value) + 1) % stops.length;
    this.hold();
    this.timer = window.setInterval(() => {
      if (viewer.held?.handle !== this || next === stops.length) this.letGo();
      else if (viewer.hasArrived(this.data.name, [stops[next]])) viewer.move(position, stops[next++]);
    }, PLAY_MILLISECONDS / stops.length);
    this.refresh();
  }

  refresh() {
    const { range, root, viewer } = this;
    const { stops, value, sent } = this.position;
    const here = nearestStop(stops, value);
    if (range.max !== `${stops.length - 1}`) range.max = `${stops.length - 1}`;
    if (range.valueAsNumber !== here) range.valueAsNumber = here;
    range.disabled = stops.length < 2;
    if (this.written !== value) {
      this.written = value;
      this.typed.value = `${value}`;
      this.typed.setCustomValidity("");
    }
    setText(this.play, this.timer ? "Pause" : "Play");
    root.toggleAttribute("data-unanswered", sent > 0);
    root.toggleAttribute("data-ready", viewer.hasArrived(this.data.name, stops));

    const scores = [...viewer.displays].find((display) => display.isScores);
    const frames = scores && viewer.framesAlong(scores.data, this.data.name);
    const track = [frames, frames?.size, stops, value];
    if (track.some((each, at) => each !== this.track[at])) this.drawTrack(frames ?? new Map(), here);
    this.track = track;
  }

  /**
   * One bar a stop, as tall as its H. The best is marked once all have arrived.
   * @param {Map<number, Parts | undefined>} frames
   * @param {number} here
   */
  drawTrack(frames, here) {
    const { stops, value } = this.position;
    const scores = stops.map((stop) => JSON.parse(frames.get(stop)?.[0] ?? "null"));
    const heights = scores.map((found) => (this.data.bare ? 0 : (found?.values[2] ?? 0)));
    const full = Math.max(...heights, LEAST_FULL_HEIGHT);
    const last = Math.max(stops.length - 1, 1);
    this.profile.setAttribute("viewBox", `0 0 ${last} 1`);
    this.bars.setAttribute("d", heights.map((h, at) => (h ? `M${at} 1V${1 - h / full}` : "")).join(""));

    const best = stops.every((stop) => frames.has(stop)) ? bestStop(heights, here) : null;
    this.best.hidden = best === null;
    this.best.style.left = `${(100 * (best ?? 0)) / last}%`;
    this.range.title = best === null ? "" : `The best H is ${scores[best].texts[2]}, at ${stops[best]}.`;
    const texts = stops[here] === value && scores[here]?.texts;
    this.range.ariaValueText = texts ? `${value}: U ${texts[0]}, S ${texts[1]}, H ${texts[2]}` : `${value}`;
  }
}
