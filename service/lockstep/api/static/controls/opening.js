// Opens files and pasted text: a map, its agents, someone's plan, or all three; or a site.

import { board } from "../canvas/board.js";
import { mapNamedIn, sorted, sortedText } from "../document/files.js";
import { sceneOf } from "../document/scene.js";
import { store } from "../document/store.js";
import { openPlan } from "./checking.js";
import { clearMeter } from "./meter.js";
import { $, bringIntoView, checkFields } from "./page.js";
import {
  convert,
  openConverted,
  openProblems,
  readAgain,
  READING_FIELDS,
  reopen,
} from "./reading.js";
import { on, say } from "./result.js";
import { presentMap } from "./showing.js";
import { look } from "./tools.js";

const UNPROCESSABLE = 422;

let queue = Promise.resolve();
const waiting = {}; // a `scenario` that came before its map, or a `ros` map before its picture
let isTextNew = false; // whether the text in the box is the last thing that the user gave

/** Files are read in the order in which they came. */
function inTurn(job) {
  queue = queue.then(job, job);
  return queue;
}

/** Resolves once the document is what the fields say. Whatever sends the problem waits for it. */
export const settled = () =>
  inTurn(() => {
    if (!store.document.site) checkFields([$("limit")]);
    return readAgain();
  });

/** The same, but text that has just been put in the box is opened first. */
export const settledWithText = () => (isTextNew ? openBox().then(settled) : settled());

/** The scenario goes on waiting until a map comes that is surely its own. */
async function openWithWaitingScenario(bare) {
  const { scenario } = waiting;
  try {
    const converted = await convert({ ...bare.source, scenario });
    const names = [bare.source.map_name, scenario].map(mapNamedIn);
    const isForAnother = names.every(Boolean) && names[0] !== names[1];
    if (!isForAnother && !converted.warnings) waiting.scenario = undefined;
    await openConverted(converted);
  } catch (error) {
    if (error.report?.status !== UNPROCESSABLE) throw error;
    await openConverted(bare);
    say("warn", "The scenario does not fit this map", `${error.message}. It waits for its own.`);
  }
}

async function openMap(map, picture, scenario) {
  if (map?.problems && !scenario) return openProblems(map.problems);
  const files = { map: map?.content, map_name: map?.name, image: picture?.content };
  const converted = await convert({ ...files, scenario: scenario?.content });
  if (picture) waiting.ros = undefined;
  if (scenario) waiting.scenario = undefined;
  const isWaitedFor = converted.grid && waiting.scenario;
  return isWaitedFor ? openWithWaitingScenario(converted) : openConverted(converted);
}

/** It goes with the picture on show, if that came alone. */
async function openRosMap(ros) {
  const { source, reading } = store.document;
  if (source?.image && !source.map)
    return reopen(await convert({ ...source, map: ros.content, map_name: ros.name }, reading));
  waiting.ros = ros;
  return say("", "ROS map read", "Now open its picture.");
}

/** It goes with the map on show, unless that has agents already and the scenario names another. */
async function openScenario(scenario) {
  const { source, reading, site } = store.document;
  const names = [mapNamedIn(source?.map_name), mapNamedIn(source?.scenario)].filter(Boolean);
  const isForAnother =
    names.length && mapNamedIn(scenario) && !names.includes(mapNamedIn(scenario));
  const hasNoAgents = !sceneOf(store.problem).movers.length || store.document.isBare;
  const isBare = source && !site && !source.scenario && hasNoAgents;
  waiting.scenario = scenario;
  if (!isBare && (!source?.scenario || isForAnother))
    return say("", "Scenario read", "Now open or paste its map.");
  const fields = isBare ? reading : { cell_size: reading.cell_size }; // a count is its scenario's
  await reopen(await convert({ ...source, scenario }, fields));
  if (!isForAnother) waiting.scenario = undefined;
  return null;
}

async function open(files) {
  const { picture, scenario, plan, ros, ...others } = Object.fromEntries(
    files.map((file) => [file.kind, file]),
  );
  if (new Set(files.map(({ kind }) => kind)).size < files.length || (ros && others.map))
    throw new Error("open one map at a time, with its scenario or a plan if it has them");
  const map = others.map ?? (picture && (ros ?? waiting.ros));
  if (map || picture) {
    await openMap(map, picture, scenario);
    presentMap();
    look();
  } else {
    if (ros) await openRosMap(ros);
    if (scenario) await openScenario(scenario.content);
  }
  if (plan) await readAgain().then(() => openPlan(plan.content));
  if (!map && !picture) bringIntoView("board", "result");
}

/** Marks and a meter would seem to belong to what was refused. */
function openInTurn(sort) {
  return inTurn(async () => open(await sort())).catch((error) => {
    board.mark([]);
    clearMeter();
    throw error;
  });
}

const openText = (text) => openInTurn(() => [sortedText(text)]);

/** Text that is refused stays new, so that Solve does not answer for the map before it. */
async function openBox() {
  const text = $("text").value;
  isTextNew = false;
  try {
    await openText(text);
  } catch (error) {
    isTextNew = Boolean(text.trim()) && text === $("text").value;
    if (isTextNew && error.report) error.message += ". Clear the box to go on with the map on show";
    throw error;
  }
}

function openFiles(list) {
  const files = [...list];
  return files.length && openInTurn(() => Promise.all(files.map(sorted)));
}

store.watch(() => (isTextNew = false));
on("text", "input", ({ target }) => (isTextNew = Boolean(target.value.trim())));
for (const id of [...Object.values(READING_FIELDS), "limit"]) on(id, "change", settled);
on("load", "click", openBox);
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
