import assert from "node:assert/strict";
import { test } from "node:test";
import { setImmediate as answers } from "node:timers/promises";

import { Grid } from "../../app/viewer/grid.js";
import { Viewer } from "../../app/viewer/viewer.js";

const STOPS = [1, 2, 3];
const frameAt = ({ a, b }) => [`${a},${b}`];

/** Sliders a and b at 1, and one display. Its source answers only while `isOpen`. */
function page(display = {}) {
  const source = { isOpen: true, asked: [] };
  const viewer = new Viewer(async (question) => {
    source.asked.push(question);
    if (!source.isOpen) await new Promise(() => {});
    const { values, along, stops } = question;
    const parts = stops.flatMap((stop) => frameAt({ ...values, [along]: stop }));
    return { parts, frames: stops.map((stop, at) => [stop, [at]]) };
  });
  const handle = { refresh() {} };
  const tell = (name, more) => viewer.tell({ name, value: 1, stops: STOPS, heard: 0, ...more }, handle);
  const data = { parts: ["1,1"], values: { a: 1, b: 1 }, source: "display", ...display };
  viewer.displays.add({ data, refresh() {} });
  const sent = [];
  const drag = (slider, value) => {
    viewer.hold(slider, handle);
    viewer.move(slider, value);
  };
  const release = (slider) => viewer.release(slider, handle, (move) => sent.push(move));
  return { viewer, source, data, tell, drag, release, sent, a: tell("a"), b: tell("b") };
}

test("a held slider shows each stop's frame, and tells its host only when let go", async () => {
  const { viewer, data, a, drag, release, sent } = page();
  viewer.refresh();
  await answers();
  for (const stop of STOPS) {
    drag(a, stop);
    assert.deepEqual(viewer.partsOf(data), [`${stop},1`]);
  }
  assert.deepEqual(sent, []);
  release(a);
  assert.deepEqual(
    sent.map(({ value }) => value),
    [3],
  );
});

test("a frame of another setting is never shown in place of one that is missing", async () => {
  const { viewer, source, data, a, b, drag, release } = page();
  viewer.refresh();
  await answers();
  source.isOpen = false;
  drag(a, 2);
  release(a);
  drag(b, 3);
  assert.equal(viewer.partsOf(data), null);
  assert.deepEqual(source.asked.findLast(({ urgency }) => urgency === "held").values, { a: 2, b: 1 });
});

test("the stops nearest the handle are asked for first", () => {
  const { viewer, source, tell } = page();
  tell("a", { value: 3 });
  viewer.approach("a");
  assert.deepEqual(source.asked[0].stops, [3, 2, 1]);
});

test("an answer to an earlier move does not pull the handle back, and a refusal does", () => {
  const { a, tell, drag, release, sent } = page();
  for (const stop of [2, 3]) {
    drag(a, stop);
    release(a);
  }
  tell("a", { value: 2, heard: sent[0].serial });
  assert.equal(a.value, 3);
  tell("a", { value: 2, heard: sent[1].serial });
  assert.equal(a.value, 2);
});

test("a host that has restarted is believed", () => {
  const { a, tell, drag, release } = page();
  drag(a, 3);
  release(a);
  tell("a", { session: "new" });
  assert.equal(a.value, 1);
});

test("a display neither waits nor asks for a slider that does not change it", async () => {
  const { viewer, source, data, b, drag } = page({ sliders: ["a"] });
  drag(b, 3);
  await answers();
  assert.equal(viewer.partsOf(data), data.parts);
  assert.equal(viewer.framesAlong(data, "b"), null);
  assert.deepEqual(source.asked, []);
});

test("a display that fails is reported, and the move is still sent", (context) => {
  const { viewer, a, drag, release, sent } = page();
  globalThis.reportError = context.mock.fn();
  viewer.displays.add({ data: { values: {}, source: null }, refresh: () => assert.fail("broken") });
  drag(a, 2);
  release(a);
  viewer.displays.clear();
  assert.equal(sent[0].value, 2);
  assert.equal(reportError.mock.calls[0].arguments[0].message, "broken");
});

test("a source that gives nothing is asked again, ever more rarely", async (context) => {
  context.mock.timers.enable({ apis: ["setTimeout"] });
  const source = context.mock.fn(() => Promise.reject(new Error("gone")));
  const viewer = new Viewer(source);
  viewer.tell({ name: "a", value: 1, stops: STOPS, heard: 0 }, { refresh() {} });
  viewer.displays.add({ data: { parts: [], values: { a: 1 }, source: "display" }, refresh() {} });
  viewer.refresh();
  const counts = [];
  for (let step = 0; step < 4; step++) {
    await answers();
    counts.push(source.mock.callCount());
    context.mock.timers.tick(500);
  }
  assert.deepEqual(counts, [1, 2, 2, 3]);
});

test("a grid finds each setting with the last slider fastest, and has no state for a refused one", async () => {
  const sliders = [
    { name: "a", stops: [1, 2] },
    { name: "b", stops: STOPS },
  ];
  const displays = [
    { name: "same", frames: [[[0], [1], [2], [3], [4], null]] },
    { name: "along", frames: [Array(6).fill([0]), Array(6).fill([1])] },
  ];
  const grid = new Grid({ sliders, displays }, ["1,1", "1,2", "1,3", "2,1", "2,2"]);
  const { frames } = await grid.answer({ source: "same", values: { a: 2, b: 1 }, along: "b", stops: STOPS });
  assert.deepEqual(frames, [
    [1, [3]],
    [2, [4]],
    [3, null],
  ]);
  const shown = (along) => grid.state({ a: 1, b: 3 }, along, 0).displays.map(({ parts }) => parts[0]);
  assert.deepEqual(shown("a"), ["1,3", "1,1"]);
  assert.deepEqual(shown("b"), ["1,3", "1,2"]);
  assert.equal(grid.state({ a: 2, b: 3 }, "b", 0), null);
});
