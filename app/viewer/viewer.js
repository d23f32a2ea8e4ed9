// Where the sliders are, and the frame that each display shows there. It touches no element.
//
// A frame is what Python computed for one display at one setting, as a list of texts: its parts.
// Frames are filed under the values of all the sliders, so none is shown at another setting.

/**
 * @typedef {string[]} Parts
 * @typedef {Record<string, number>} Values The value of each slider, by name.
 * @typedef {"held" | "near" | "idle"} Urgency Whether a slider is held, pointed at, or neither.
 *
 * @typedef {object} Question Some stops of one slider, with the others at `values`.
 * @property {string} source
 * @property {Values} values
 * @property {string} along
 * @property {number[]} stops Most wanted first.
 * @property {Urgency} urgency
 *
 * @typedef {object} Answer Any number of the stops that were asked for.
 * @property {string[]} parts
 * @property {[number, number[] | null][]} frames Each stop with positions in `parts`, or with null
 *   if the model refuses it.
 *
 * @typedef {(question: Question) => Promise<Answer>} Source A server, a kernel or a table.
 *
 * @typedef {object} DisplayData What a host says of a display.
 * @property {Parts} parts The frame at `values`.
 * @property {Values} values
 * @property {string | null} source The name to ask for other frames by, if there are any.
 * @property {string[]} [sliders] The only sliders that change it, if that is known.
 *
 * @typedef {object} SliderData What a host says of a slider.
 * @property {string} name
 * @property {number} value
 * @property {number[]} stops
 * @property {number} heard The serial number of the last move that the host has heard.
 * @property {string} [session] Changes when the host has restarted, and forgotten the moves.
 *
 * @typedef {{ data: DisplayData, refresh(): void, isScores?: boolean }} Display
 * @typedef {{ refresh(): void }} Handle One drawing of a slider. A page may have two.
 * @typedef {{ value: number, serial: number }} Move
 *
 * @typedef {object} Position
 * @property {number} value Under the hand.
 * @property {number} settled Where it was last let go.
 * @property {number} sent The serial number of a move that the host has not heard yet, or 0.
 * @property {number[]} stops
 * @property {SliderData} told The host's last word.
 * @property {Set<Handle>} handles
 *
 * @typedef {object} Row One display's frames along one slider.
 * @property {Map<number, Parts | undefined>} frames
 * @property {Partial<Record<Urgency, { delay: number, isWaiting: boolean }>>} retries
 */

const FIRST_RETRY_MILLISECONDS = 500;
const LAST_RETRY_MILLISECONDS = 30000;
const MOST_ROWS = 120;
/** @type {Row} */
const NOTHING_YET = { frames: new Map(), retries: {} };

export class Viewer {
  /** @type {Map<string, Position>} */
  sliders = new Map();
  /** @type {Set<Display>} */
  displays = new Set();
  /** @type {{ name: string, handle: Handle } | null} */
  held = null;
  /** @type {string | null} The slider that is pointed at or focused. */
  near = null;
  /** @type {{ name: string, from: number } | null} */
  lastMove = null;
  /** While the page is out of sight, only the slider at hand is filled. */
  isHidden = false;

  /** @type {Map<string, Row>} The least recently used first. */
  #rows = new Map();
  #isAsking = { idle: false, urgent: false };
  #serial = 0;
  #source;
  #onRefresh;

  /**
   * @param {Source} source
   * @param {() => void} onRefresh
   */
  constructor(source, onRefresh = () => {}) {
    this.#source = source;
    this.#onRefresh = onRefresh;
  }

  /**
   * Takes the host's word on a slider, and returns its position.
   * @param {SliderData} told
   * @param {Handle} handle
   */
  tell(told, handle) {
    const { name, value, stops } = told;
    const fresh = { value, settled: value, sent: 0, stops, told, handles: new Set() };
    const slider = this.sliders.get(name) ?? fresh;
    this.sliders.set(name, slider);
    slider.handles.add(handle);
    if (slider.told.session !== told.session) slider.sent = 0;
    slider.told = told;
    this.#adopt(slider);
    return slider;
  }

  /**
   * @param {Position} slider
   * @param {Handle} handle
   */
  removeHandle(slider, handle) {
    if (this.held?.handle === handle) this.held = null;
    slider.handles.delete(handle);
    if (!slider.handles.size) this.sliders.delete(slider.told.name);
    this.refresh();
  }

  /**
   * @param {Position} slider
   * @param {Handle} handle
   */
  hold(slider, handle) {
    this.held = { name: slider.told.name, handle };
    this.refresh();
  }

  /**
   * @param {Position} slider
   * @param {number} value
   */
  move(slider, value) {
    this.lastMove = { name: slider.told.name, from: slider.settled };
    slider.value = value;
    this.refresh();
  }

  /**
   * Lets go of a slider, and calls `send` if it has moved. Moves are numbered, so that the host's
   * answer to an earlier one never pulls the handle back.
   * @param {Position} slider
   * @param {Handle} handle
   * @param {(move: Move) => void} send
   */
  release(slider, handle, send) {
    if (this.held?.handle === handle) this.held = null;
    if (this.held?.name !== slider.told.name && slider.value !== slider.settled) {
      this.#serial = Math.max(this.#serial + 1, Date.now());
      Object.assign(slider, { settled: slider.value, sent: this.#serial });
      send({ value: slider.value, serial: slider.sent });
    }
    this.#adopt(slider);
    this.refresh();
  }

  /**
   * Says which slider is pointed at or focused. What it was refused before is tried again.
   * @param {string | null} name
   */
  approach(name) {
    this.near = name;
    for (const { data } of this.displays) {
      const row = name === null ? null : this.#rowToFill(data, name);
      if (row) row.retries = {};
    }
    this.askForMore();
  }

  /** Whether any slider stands elsewhere than its host believes. */
  get isAway() {
    return [...this.sliders.values()].some(({ value, told }) => value !== told.value);
  }

  /**
   * What a display is to show now, or null while that has not arrived.
   * @param {DisplayData} data
   */
  partsOf(data) {
    const own = this.#isCurrent(data) ? data.parts : null;
    const along = this.held?.name ?? (own ? "" : (this.lastMove?.name ?? ""));
    const slider = this.sliders.get(along);
    return (slider && this.framesAlong(data, along)?.get(slider.value)) || own;
  }

  /**
   * A display's frames so far along one slider, by stop, with the others where they are now.
   * @param {DisplayData} data
   * @param {string} along
   */
  framesAlong(data, along) {
    const key = this.#keyOf(data, along);
    return key ? (this.#rows.get(key) ?? NOTHING_YET).frames : null;
  }

  /**
   * Whether every display has heard about these stops of a slider.
   * @param {string} name
   * @param {number[]} stops
   */
  hasArrived(name, stops) {
    return [...this.displays].every(({ data }) => {
      const frames = this.framesAlong(data, name);
      return !frames || stops.every((stop) => frames.has(stop));
    });
  }

  /** Shows the sliders' present values everywhere, and asks for what is missing. */
  refresh() {
    const handles = [...this.sliders.values()].flatMap((slider) => [...slider.handles]);
    for (const view of [...this.displays, ...handles]) {
      try {
        view.refresh();
      } catch (error) {
        reportError(error); // One that fails must not cost the others their move.
      }
    }
    this.#onRefresh();
    this.askForMore();
  }

  /** Keeps one question open for the slider at hand, and one for all the others. */
  askForMore() {
    const wanted = this.held?.name ?? this.near;
    if (!this.#isAsking.urgent && wanted !== null) this.#ask([wanted], this.held ? "held" : "near");
    if (!this.#isAsking.idle && !this.held && !this.isHidden) {
      const others = [...this.sliders.keys()].filter((name) => name !== wanted);
      this.#ask(others, "idle");
    }
  }

  /**
   * Moves a slider to where its host says, unless the hand has done something since.
   * @param {Position} slider
   */
  #adopt(slider) {
    const { name, value, stops, heard } = slider.told;
    if (this.held?.name === name || slider.sent > heard) return;
    if (slider.value !== value) this.lastMove = null;
    Object.assign(slider, { value, stops, settled: value, sent: 0 });
  }

  /**
   * Whether a display's own parts hold at the sliders' present values.
   * @param {DisplayData} data
   */
  #isCurrent(data) {
    return this.#slidersOf(data).every(([name, { value, told }]) => value === (data.values[name] ?? told.value));
  }

  /** @param {DisplayData} data */
  #slidersOf(data) {
    return [...this.sliders].filter(([name]) => data.sliders?.includes(name) ?? true);
  }

  /** @param {DisplayData} data */
  #valuesFor(data) {
    const known = this.#slidersOf(data).filter(([name]) => name in data.values);
    return { ...data.values, ...Object.fromEntries(known.map(([name, { value }]) => [name, value])) };
  }

  /**
   * What a row is filed under, or null if the display's source cannot give it.
   * @param {DisplayData} data
   * @param {string} along
   */
  #keyOf(data, along) {
    const sliders = this.#slidersOf(data);
    const isLost = sliders.some(([name, { value, told }]) => !(name in data.values) && value !== told.value);
    const follows = along in data.values && sliders.some(([name]) => name === along);
    if (!data.source || !follows || isLost) return null;
    return JSON.stringify([data.source, along, { ...this.#valuesFor(data), [along]: null }]);
  }

  /**
   * @param {DisplayData} data
   * @param {string} along
   */
  #rowToFill(data, along) {
    const key = this.#keyOf(data, along);
    if (!key) return null;
    /** @type {Row} */
    const row = this.#rows.get(key) ?? { frames: new Map(), retries: {} };
    this.#rows.delete(key);
    this.#rows.set(key, row);
    const [oldest] = this.#rows.keys();
    if (this.#rows.size > MOST_ROWS) this.#rows.delete(oldest);
    return row;
  }

  /**
   * Under a hand, what is nearest the handle comes first. Otherwise all scores come before charts.
   * @param {string[]} names
   * @param {Urgency} urgency
   */
  #mostWanted(names, urgency) {
    const candidates = [];
    for (const [along, slider] of this.sliders) {
      for (const { data, isScores } of names.includes(along) ? this.displays : []) {
        const row = this.#rowToFill(data, along);
        if (!row || !data.source || row.retries[urgency]?.isWaiting) continue;
        const lacking = nearestFirst(slider).filter(({ stop }) => !row.frames.has(stop));
        if (!lacking.length) continue;
        const rank = (urgency === "held" ? 2 * lacking[0].distance : 0) + (isScores ? 0 : 1);
        const stops = lacking.map(({ stop }) => stop);
        const question = { source: data.source, values: this.#valuesFor(data), along, stops, urgency };
        candidates.push({ row, rank, question });
      }
    }
    return candidates.sort((a, b) => a.rank - b.rank).at(0);
  }

  /**
   * @param {string[]} names
   * @param {Urgency} urgency
   */
  async #ask(names, urgency) {
    const next = this.#mostWanted(names, urgency);
    if (!next) return;
    const channel = urgency === "idle" ? "idle" : "urgent";
    this.#isAsking[channel] = true;
    // A source that has gone leaves its stops pending. Saying so is its host's business.
    const { parts, frames } = await this.#source(next.question).catch(() => ({ parts: [], frames: [] }));
    for (const [stop, places] of frames) {
      const frame = places?.map((place) => parts[place]);
      next.row.frames.set(stop, frame);
    }
    if (!frames.length) this.#retryLater(next.row, urgency);
    this.#isAsking[channel] = false;
    this.refresh();
  }

  /**
   * @param {Row} row
   * @param {Urgency} urgency
   */
  #retryLater(row, urgency) {
    const doubled = 2 * (row.retries[urgency]?.delay ?? 0);
    const delay = Math.min(doubled || FIRST_RETRY_MILLISECONDS, LAST_RETRY_MILLISECONDS);
    const retry = { delay, isWaiting: true };
    row.retries[urgency] = retry;
    setTimeout(() => {
      retry.isWaiting = false;
      this.askForMore();
    }, delay);
  }
}

/**
 * A slider's stops, each with its distance from the handle.
 * @param {Position} slider
 */
function nearestFirst({ stops, value }) {
  const here = stops.indexOf(value);
  return stops
    .map((stop, position) => ({ stop, distance: Math.abs(position - here) }))
    .sort((a, b) => a.distance - b.distance);
}
