// Opens files and pasted text: a map, its agents, someone's plan, or all three.

import { board } from "../canvas/board.js";
import { cellsNamedIn } from "../document/faults.js";
import { mapNamedIn, sorted, sortedText } from "../document/files.js";
import { sceneOf } from "../document/scene.js";
import { store } from "../document/store.js";
import { clearMeter } from "./meter.js";
import { $, bringIntoView, mirror } from "./page.js";
import { on, say, sayVerdict } from "./result.js";
import { playPlan, presentMap, showPlan } from "./showing.js";
import { work } from "./work.js";

const READING_FIELDS = { agent_count: "agent-count", cell_size: "cell-size" };

let queue = Promise.resolve();
let waitingScenario; // one that came before its map
let mirrored = null;

/** Files are read in the order in which they came. */
function inTurn(job) {
  queue = queue.then(job, job);
  return queue;
}

/** Resolves once the document is what the fields say. Whatever sends the problem waits for it. */
export const settled = () => inTurn(readAgain);

function typedReading() {
  const typed = Object.entries(READING_FIELDS).map(([name, id]) => [name, $(id).valueAsNumber]);
  return Object.fromEntries(typed.filter(([, value]) => !Number.isNaN(value)));
}

async function readAgain() {
  const [{ source, reading }, typed] = [store.document, typedReading()];
  if (JSON.stringify(reading) === JSON.stringify(typed)) return;
  if (source) openConverted(await convert(source), "reading");
  else store.change({ reading: typed }, "reading");
}

async function convert(source) {
  const reading = typedReading();
  const ask = async (post, changes) => {
    const fields = { ...reading, ...(!source.image && { cell_size: undefined }), ...changes };
    return (await post("/v1/convert", { ...source, ...fields, allow_bare_map: true })).json();
  };
  return work("Reading", async (post) => {
    try {
      return { ...(await ask(post)), source, reading };
    } catch (error) {
      // A contest input or JSON has its own agents, so the count does not apply to it.
      const isUncounted = error.report?.errors?.[0].pointer === "/agent_count";
      if (!isUncounted || error.report.code !== "invalid_file") throw error;
      return { ...(await ask(post, { agent_count: undefined })), source: null, reading };
    }
  });
}

function openProblems(problems, changes, gesture) {
  if (!problems.length) throw new Error("the file holds no problem");
  problems.forEach(sceneOf);
  store.open(problems, changes, gesture);
}

function openConverted({ problems, grid, warnings, source, reading }, gesture) {
  openProblems(
    grid ? [{ mode: "ghost", grid, agents: [] }] : problems,
    { source, reading },
    gesture,
  );
  if (grid)
    say("", "Map read", "Now open its scenario or a plan, or place agents with the Agent tool.");
  if (warnings) say("warn", "Ready, but look twice", `${warnings.join(". ")}.`);
}

async function openMap(map, picture, scenario) {
  if (map?.problems && !scenario) return openProblems(map.problems);
  const files = { map: map?.content, map_name: map?.name, image: picture?.content };
  let converted = await convert({ ...files, scenario: scenario?.content });
  if (converted.grid && waitingScenario) {
    const waited = waitingScenario;
    waitingScenario = undefined;
    converted = await convert({ ...files, scenario: waited });
  }
  waitingScenario = undefined;
  return openConverted(converted);
}

/** It goes with the map on show, unless that has agents already and the scenario names another. */
async function openScenario(scenario) {
  const { source } = store.document;
  const names = [mapNamedIn(source?.map_name), mapNamedIn(source?.scenario)].filter(Boolean);
  const isForAnother =
    names.length && mapNamedIn(scenario) && !names.includes(mapNamedIn(scenario));
  const isBare = source && !source.scenario && !sceneOf(store.problem).movers.length;
  waitingScenario = scenario;
  if (!isBare && (!source?.scenario || isForAnother))
    return say("", "Scenario read", "Now open or paste its map.");
  openConverted(await convert({ ...source, scenario }));
  if (!isForAnother) waitingScenario = undefined;
  return null;
}

async function openPlan(plan) {
  const { source } = store.document;
  if (source && !sceneOf(store.problem).movers.length)
    openConverted(await convert({ ...source, scenario: plan }));
  const verdict = await work("Checking", async (post) =>
    (await post("/v1/verify", { problem: store.problem, plan })).json(),
  );
  const { violation } = verdict;
  clearMeter();
  showPlan(verdict);
  sayVerdict(verdict);
  if (verdict.warnings && !violation)
    say("warn", "A valid plan, but look twice", `${verdict.warnings.join(". ")}.`);
  if (violation) board.mark([violation.cell, ...cellsNamedIn(violation.detail)]);
  playPlan(violation?.step);
}

async function open(files) {
  const { map, picture, scenario, plan } = Object.fromEntries(
    files.map((file) => [file.kind, file]),
  );
  if (new Set(files.map(({ kind }) => kind)).size < files.length)
    throw new Error("open one map at a time, with its scenario or a plan if it has them");
  if (map || picture) await openMap(map, picture, scenario);
  else if (scenario) await openScenario(scenario.content);
  if (map || picture) presentMap();
  if (plan) await readAgain().then(() => openPlan(plan.content));
  if (!map && !picture) bringIntoView("board", "result");
}

const openText = (text) => inTurn(() => open([sortedText(text)]));

function openFiles(list) {
  const files = [...list];
  return files.length && inTurn(async () => open(await Promise.all(files.map(sorted))));
}

store.watch(() => {
  const { reading, source } = store.document;
  $("cell-size-field").hidden = !source?.image && !reading.cell_size;
  if (reading === mirrored) return;
  mirrored = reading;
  for (const [name, id] of Object.entries(READING_FIELDS)) mirror(id, reading[name]);
});

for (const id of Object.values(READING_FIELDS)) on(id, "change", settled);
on("load", "click", () => openText($("text").value));
on("browse", "click", () => $("files").click());
on("files", "change", ({ target }) => {
  const opened = openFiles(target.files);
  target.value = ""; // so that the same file can be opened again
  return opened;
});
on(window, "paste", ({ target, clipboardData }) => {
  if (target.matches?.("input, textarea")) return null;
  return openFiles(clipboardData.files) || openText(clipboardData.getData("text"));
});
for (const type of ["dragover", "dragleave", "drop"]) {
  on(window, type, (event) => {
    if (!event.dataTransfer.types.includes("Files")) return null;
    event.preventDefault();
    document.body.classList.toggle("dropping", type === "dragover");
    return type === "drop" && openFiles(event.dataTransfer.files);
  });
}
