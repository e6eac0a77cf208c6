// Which problem is on show, and its options: examples, cases, new maps, undo and redo.

import { earlierWork, shelf } from "../document/earlier.js";
import { EXAMPLES, SITES } from "../document/examples.js";
import { inMode } from "../document/modes.js";
import { sceneOf } from "../document/scene.js";
import { storedSite } from "../document/site.js";
import { store } from "../document/store.js";
import { $, element, isInField, mirror, setOptions } from "./page.js";
import { openSite } from "./reading.js";
import { on, say } from "./result.js";
import { presentMap } from "./showing.js";
import { look, takeUp } from "./tools.js";

let earlier = [];

function describe({ cases, index, site }) {
  if (site) return `A site of ${(site.layout.nodes?.length ?? 0).toLocaleString("en")} nodes`;
  const { rows, cols } = sceneOf(cases[index]);
  return `${rows} × ${cols}`;
}

function listExamples() {
  const groupOf = (label, options) =>
    options.length ? element("optgroup", { label }, ...options) : [];
  const named = (examples) => Object.keys(examples).map((name) => new Option(name));
  const dated = ({ document, when }, number) => {
    const time = new Date(when).toLocaleString([], { dateStyle: "short", timeStyle: "short" });
    return new Option(`${describe(document)}, ${time}`, `earlier ${number}`);
  };
  earlier = earlierWork();
  const groups = [
    groupOf("Grids", named(EXAMPLES)),
    groupOf("Sites", named(SITES)),
    groupOf("Your earlier work", earlier.map(dated)),
  ];
  $("example").replaceChildren(
    Object.assign(new Option("Your own map", ""), { hidden: true }),
    ...groups.flat(),
  );
  $("example").value = store.document.example;
}

async function openExample(example) {
  if (example in EXAMPLES) store.open([EXAMPLES[example]], { example }, "example");
  else if (example in SITES) await openSite(await (await fetch(SITES[example])).json(), example);
  else {
    const { cases, index, aside, site } = earlier[example.split(" ")[1]].document;
    store.open(cases, { index, aside, site: site && storedSite(site), isEdited: true });
  }
  presentMap();
  look();
}

function changeMode(mode) {
  const { index, aside = {} } = store.document;
  const changed = inMode(store.problem, mode, aside[index]);
  store.revise(changed.problem, { example: "", aside: { ...aside, [index]: changed.aside } });
  say("", "Ready", "What this mode has no use for comes back with its own mode.");
  takeUp({ ghost: "agent", body: "body", fleet: "robot" }[mode]);
}

listExamples();
shelf.watch(listExamples);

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
  if ($("limit").checkValidity()) mirror("limit", limit ? limit / 1000 : null);
  $("floor-mode").value = mode;
  $("undo").disabled = !store.canUndo;
  $("redo").disabled = !store.canRedo;
});

on("example", "change", ({ target }) => openExample(target.value));
on("floor-mode", "change", ({ target }) => changeMode(target.value));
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
  if (!target.checkValidity()) return; // on the way to "0.5"
  const { time_limit_ms: own, ...unlimited } = store.problem;
  const limit = Math.max(1, Math.round(target.valueAsNumber * 1000)) || null;
  store.revise(own === undefined ? store.problem : unlimited, { limit }, "limit");
});

on("undo", "click", () => store.undo());
on("redo", "click", () => store.redo());
on(window, "keydown", (event) => {
  const key = (event.ctrlKey || event.metaKey) && !isInField(event) && event.key.toLowerCase();
  if (key !== "z" && key !== "y") return;
  event.preventDefault();
  if (key === "y" || event.shiftKey) store.redo();
  else store.undo();
});
