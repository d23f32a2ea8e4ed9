// Where the sliders are, and what each display shows at their stops. live.py is the other half.
//
// A display's `data` has the `parts` that hold at its `values`, and perhaps a `source` for others.
// Frames are filed under the values of all the sliders, so one is never shown at another setting.

const FIRST_RETRY_MILLISECONDS = 500;
const LAST_RETRY_MILLISECONDS = 30000;
const MOST_ROWS = 120;
const NOTHING_YET = { frames: new Map() };

/** By name: { value, served, stops, views }. `served` is the value that the server last gave. */
export const sliders = new Map();
/** Each has `data` and `refresh()`. Those with `isScores` are filled first. */
export const displays = new Set();
/** The sliders `held` (through `view`) and `near`, by name, and the last move: { name, from, label }. */
export const hand = { held: null, view: null, near: null, last: null };

const rows = new Map();
const isAsking = { idle: false, urgent: false };

function valuesFor(data) {
  const entries = Object.entries(data.values);
  return Object.fromEntries(entries.map(([name, value]) => [name, sliders.get(name)?.value ?? value]));
}

/** Whether a display's own parts hold at the sliders' present values. */
function isCurrent(data) {
  if (data.fixed) return true;
  return [...sliders].every(([name, slider]) => slider.value === (data.values[name] ?? slider.served));
}

/** A display's frames along one slider, by stop, with the others where they are now. */
export function rowOf(data, along, isToFill = false) {
  const isUnknown = ([name, slider]) => !(name in data.values) && slider.value !== slider.served;
  if (!data.source || !(along in data.values) || [...sliders].some(isUnknown)) return null;
  const key = JSON.stringify([data.source, along, { ...valuesFor(data), [along]: null }]);
  if (!isToFill) return rows.get(key) ?? NOTHING_YET;
  const row = rows.get(key) ?? { frames: new Map(), retries: {} };
  rows.delete(key);
  rows.set(key, row); // A Map keeps its order, so the first is the least recently used.
  if (rows.size > MOST_ROWS) rows.delete(rows.keys().next().value);
  return row;
}

/** What a display is to show now, or null while that has not arrived. */
export function partsOf(data) {
  const own = isCurrent(data) ? data.parts : null;
  const along = hand.held ?? (own ? null : hand.last?.name);
  return (sliders.has(along) && rowOf(data, along)?.frames.get(sliders.get(along).value)) || own;
}

/** The stops of a slider that a row lacks, nearest the handle first, each with its distance. */
function missing(row, slider) {
  const here = slider.stops.indexOf(slider.value);
  return slider.stops
    .map((stop, position) => ({ stop, distance: Math.abs(position - here) }))
    .filter(({ stop }) => !row.frames.has(stop))
    .sort((a, b) => a.distance - b.distance);
}

/** Whether every display has heard about these stops of a slider. */
export function hasArrived(name, stops) {
  const found = [...displays].map(({ data }) => rowOf(data, name)).filter(Boolean);
  return found.every((row) => stops.every((stop) => row.frames.has(stop)));
}

/** Shows the sliders' present values everywhere, and asks for what is missing. */
export function refresh() {
  for (const display of displays) display.refresh();
  for (const slider of sliders.values()) slider.views.forEach((view) => view.refresh());
  const isAway = [...sliders.values()].some((slider) => slider.value !== slider.served);
  document.body.classList.toggle("bzsl-away", isAway);
  askForMore();
}

/** Says which slider is pointed at or focused. What it was refused before is tried again. */
export function approach(name) {
  hand.near = name;
  for (const { data } of displays) Object.assign(rowOf(data, name, true) ?? {}, { retries: {} });
  askForMore();
}

function askForMore() {
  const wanted = hand.held ?? hand.near;
  if (!isAsking.urgent && sliders.has(wanted)) ask("urgent", nextAsk([wanted], hand.held ? "held" : "near"));
  if (!isAsking.idle && !hand.held && !document.hidden) {
    ask("idle", nextAsk([...sliders.keys()].filter((name) => name !== wanted), "idle"));
  }
}

/** Under a hand, what is nearest the handle comes first. Otherwise all scores come before charts. */
function nextAsk(names, urgency) {
  const candidates = [];
  for (const along of names) {
    for (const { data, isScores } of displays) {
      const row = rowOf(data, along, true);
      if (!row || row.retries[urgency]?.isWaiting) continue;
      const lacking = missing(row, sliders.get(along));
      if (!lacking.length) continue;
      const rank = (urgency === "held" ? 2 * lacking[0].distance : 0) + (isScores ? 0 : 1);
      const stops = lacking.map(({ stop }) => stop);
      candidates.push({ row, rank, question: { source: data.source, values: valuesFor(data), along, stops, urgency } });
    }
  }
  return candidates.sort((a, b) => a.rank - b.rank)[0];
}

async function ask(channel, next) {
  if (!next) return;
  const { row, question } = next;
  isAsking[channel] = true;
  const { parts, frames } = await fetch(`/bzsl/stops?${new URLSearchParams({ ask: JSON.stringify(question) })}`)
    .then((response) => response.json())
    .catch(() => ({ frames: [] })); // Streamlit itself tells of a server that has gone.
  for (const [stop, places] of frames) row.frames.set(stop, places?.map((place) => parts[place]));
  if (!frames.length) retryLater(row, question.urgency);
  isAsking[channel] = false;
  refresh();
}

function retryLater(row, urgency) {
  const delay = Math.min(2 * row.retries[urgency]?.delay || FIRST_RETRY_MILLISECONDS, LAST_RETRY_MILLISECONDS);
  const retry = (row.retries[urgency] = { delay, isWaiting: true });
  setTimeout(() => {
    retry.isWaiting = false;
    askForMore();
  }, delay);
}

document.addEventListener("visibilitychange", askForMore);
