import assert from "node:assert/strict";
import { test } from "node:test";

import { Axis } from "../../app/viewer/axes.js";
import { cellsOf, linesOf, shades } from "../../app/viewer/paint.js";
import { wrapped } from "../../app/viewer/plotly.js";
import { signedChange } from "../../app/viewer/scores.js";
import { canSketch } from "../../app/viewer/sketch.js";
import { bestStop } from "../../app/viewer/slider.js";

test("a class named by a number is found by its name, and a number is a position", () => {
  const axis = new Axis({ type: "category", categoryarray: ["0", "4", "3"], range: [-0.5, 2.5] }, 0, 300);
  assert.deepEqual([axis.pixel("4"), axis.pixel("3"), axis.pixel(1)], [150, 250, 150]);
});

test("a log axis, and one that runs upward, go to pixels and back", () => {
  assert.equal(new Axis({ type: "log", range: [-1, 3] }, 100, 500).pixel(10), 300);
  const upward = new Axis({ range: [0, 100] }, 220, 20);
  assert.deepEqual([upward.pixel(25), upward.positionAt(170)], [170, 25]);
});

test("a grid's cells lie where x0 and dx put them, with equal neighbours joined", () => {
  const linear = new Axis({ range: [0, 1] }, 0, 1);
  const cells = cellsOf({ z: [[5, 5, null, 7]], x0: 10, dx: 2, y0: -1, dy: 4 }, { x: linear, y: linear });
  assert.deepEqual(
    [...cells],
    [
      { value: 5, left: 9, right: 13, low: -3, high: 1 },
      { value: 7, left: 15, right: 17, low: -3, high: 1 },
    ],
  );
});

test("listed cells lie at their categories", () => {
  const axis = new Axis({ categoryarray: ["2", "0"], range: [0, 1] }, 0, 1);
  const cells = cellsOf({ x: ["2", "0"], y: ["2", "2"], z: [null, 9] }, { x: axis, y: axis });
  assert.deepEqual([...cells], [{ value: 9, left: 0.5, right: 1.5, low: -0.5, high: 0.5 }]);
});

test("a colour scale is linear between its steps, and ends at them", () => {
  const scale = [
    [0, "rgba(0,0,0,0)"],
    [0.5, "rgba(100,0,0,0.5)"],
    [1, "#c80000"],
  ];
  const colors = [-1, 2.5, 7.5, 99].map(shades(scale, 0, 10));
  assert.deepEqual(colors, ["rgba(0,0,0,0)", "rgba(50,0,0,0.25)", "rgba(150,0,0,0.75)", "rgba(200,0,0,1)"]);
});

test("a user's text comes through Plotly's markup as it was written", () => {
  assert.deepEqual(linesOf("<b>1</b> &lt;b&gt;x<br>&amp;lt;"), ["1 <b>x", "&lt;"]);
  const text = `${"word ".repeat(40)}</script>&`;
  assert.equal(linesOf(wrapped(text)).join(" "), text);
  assert.equal(linesOf(wrapped(text)).length, 2);
});

test("only what leaves the axes and the legend as they are is sketched", () => {
  const axes = { xaxis: { range: [0, 1] }, yaxis: { range: [0, 1] } };
  const line = { name: "H", x: [0], y: [0], mode: "lines", line: { color: "red" } };
  const figure = (trace = {}, layout = {}) => ({
    layout: { ...axes, ...layout },
    annotations: [],
    traces: [{ ...line, ...trace }],
  });
  assert.ok(canSketch(figure(), figure({ y: [1] })));
  assert.ok(!canSketch(figure(), figure({ name: "U" })));
  assert.ok(!canSketch(figure(), figure({ x: [] })));
  assert.ok(!canSketch(figure(), figure({ error_y: {} })));
  assert.ok(!canSketch(figure(), figure({}, { xaxis: { range: [0, 2] } })));
  assert.ok(!canSketch(figure({}, { yaxis: {} }), figure({ y: [1] }, { yaxis: {} })));
  const bare = (end) => ({ showticklabels: false, showgrid: false, range: [0, end] });
  assert.ok(canSketch(figure({}, { xaxis: bare(1), yaxis: bare(1) }), figure({}, { xaxis: bare(2), yaxis: bare(3) })));
});

test("the best stop is the nearest of the highest, and a flat track has none", () => {
  assert.equal(bestStop([9, 1, 2, 9], 2), 3);
  assert.equal(bestStop([4, 4, 4], 1), null);
});

test("a change is signed, and is nothing between equal or missing scores", () => {
  assert.deepEqual([signedChange("40.0", "38.5"), signedChange("1.0", "1.3")], ["+1.5", "−0.3"]);
  assert.deepEqual([signedChange("2.0", "2.0"), signedChange("–", "2.0")], ["", ""]);
});
