// Which problem is on show, and its options: examples, cases, new maps, undo and redo.

import { earlierDrawings } from "../document/earlier.js";
import { EXAMPLES, SITES } from "../document/examples.js";
import { inMode, lostInMode } from "../document/modes.js";
import { sceneOf } from "../document/scene.js";
import { store } from "../document/store.js";
import { $, isInField, mirror, setOptions } from "./page.js";
import { openSite } from "./reading.js";
import { on, sayReplaced } from "./result.js";
import { presentMap } from "./showing.js";
import { look, takeUp } from "./tools.js";

let earlier = [];

function listExamples() {
  const groupOf = (label, options) => {
    const group = Object.assign(document.createElement("optgroup"), { label });
    group.append(...options);
    return options.length ? group : [];
  };
  const named = (examples) => Object.keys(examples).map((name) => new Option(name));
  const dated = ({ document: { cases, index }, when }, number) => {
    const { rows, cols } = sceneOf(cases[index]);
    const time = new Date(when).toLocaleString([], { dateStyle: "short", timeStyle: "short" });
    return new Option(`${rows} × ${cols}, ${time}`, `earlier ${number}`);
  };
  earlier = earlierDrawings();
  const groups = [
    groupOf("Your earlier drawings", earlier.map(dated)),
    groupOf("Grids", named(EXAMPLES)),
    groupOf("Sites", named(SITES)),
  ];
  $("example").replaceChildren(
    Object.assign(new Option("Your own map", ""), { hidden: true }),
    ...groups.flat(),
  );
  $("example").value = store.document.example;
}

async function openExample(example) {
  if (example in EXAMPLES) store.open([EXAMPLES[example]], { example }, "example");
  else if (example in SITES) openSite(await (await fetch(SITES[example])).json(), { example });
  else {
    const { cases, index } = earlier[example.split(" ")[1]].document;
    store.open(cases, { index, isEdited: true });
  }
  presentMap();
  look();
}

listExamples();

store.watch(() => {
  const { cases, index, example } = store.document;
  const [{ mode }, { objective, time_limit_ms: limit }] = [sceneOf(store.problem), store.request];
  $("example").value = example;
  setOptions(
    "case",
    cases.map((_, each) => [each, `${each + 1} of ${cases.length}`]),
  );
  $("case").value = index;
  $("case-field").hidden = cases.length < 2;
  $("objective-field").hidden = mode === "body";
  $("objective").value = objective ?? (mode === "fleet" ? "sum_of_costs" : "makespan");
  mirror("limit", limit ? limit / 1000 : null);
  $("floor-mode").value = mode;
  $("undo").disabled = !store.canUndo;
  $("redo").disabled = !store.canRedo;
});

on("example", "change", ({ target }) => openExample(target.value));
on("example", "pointerenter", () => document.activeElement !== $("example") && listExamples());
on("floor-mode", "change", ({ target: { value: mode } }) => {
  const lost = lostInMode(store.problem, mode);
  store.revise(inMode(store.problem, mode), { example: "" });
  if (lost) sayReplaced(`The walls are kept, but not ${lost}.`);
  takeUp({ ghost: "agent", body: "body", fleet: "robot" }[mode]);
});
on("case", "change", ({ target }) => {
  store.change({ index: Number(target.value) }, "case");
  presentMap();
});
on("new-map", "submit", (event) => {
  event.preventDefault();
  const grid = Array($("rows").valueAsNumber).fill(".".repeat($("cols").valueAsNumber));
  store.open([{ mode: $("mode").value, grid }]);
  presentMap();
  takeUp("wall");
});

on("objective", "change", ({ target }) =>
  store.revise({ ...store.problem, objective: target.value }),
);
on("limit", "input", ({ target }) => {
  if (target.value !== "" && !(target.valueAsNumber > 0)) return; // on the way to "0.5"
  const { time_limit_ms: own, ...unlimited } = store.problem;
  const limit = Math.max(1, Math.round(target.valueAsNumber * 1000)) || null;
  store.revise(own === undefined ? store.problem : unlimited, { limit }, "limit");
});

for (const id of ["undo", "take-back"]) on(id, "click", () => store.undo());
on("redo", "click", () => store.redo());
on(window, "keydown", (event) => {
  const key = (event.ctrlKey || event.metaKey) && !isInField(event) && event.key.toLowerCase();
  if (key !== "z" && key !== "y") return;
  event.preventDefault();
  if (key === "y" || event.shiftKey) store.redo();
  else store.undo();
});
