// Connects the page's controls to the map, the service and the player.

import { asCurl, post } from "./api.js";
import { Board } from "./board.js";
import { attachEditor } from "./editor.js";
import { EXAMPLES } from "./examples.js";
import {
  copy,
  download,
  isScenario,
  linkTo,
  needsScenario,
  plainProblems,
  problemInLink,
  textOf,
} from "./files.js";
import { GridMap } from "./map.js";
import { Player } from "./player.js";
import { counted, say, saySolution } from "./result.js";

const HINTS = {
  wall: "Drag to draw walls, or to remove them.",
  agent: "Pick a start, then its goal.",
  body: "Drag to shape the body.",
  target: "Pick the cells that the body must touch.",
  erase: "Drag to clear cells and agents.",
  pan: "Zoom in, then drag to move the view.",
};

const $ = (id) => document.getElementById(id);
const player = new Player(showPlayback);
const board = new Board($("board"), player);
const opened = { map: null, scenario: null, problems: [] };
let solved = null; // the problem and solution on show
let pending = null; // aborts the request under way

const apiKey = () => $("key").value.trim();
const currentTool = () => document.querySelector("[name=tool]:checked").value;

function on(target, type, action) {
  (typeof target === "string" ? $(target) : target).addEventListener(type, async (event) => {
    try {
      await action(event);
    } catch (error) {
      if (error.name !== "AbortError") showError(error);
    }
  });
}

// The map

function showMap(map) {
  board.show(map);
  for (const label of $("tools").querySelectorAll("[data-mode]"))
    label.hidden = label.dataset.mode !== map.mode;
  if (document.querySelector("label[hidden] > [name=tool]:checked"))
    $("tools").elements[0].checked = true;
  $("under-cursor").textContent = "";
  mapChanged();
}

function showProblems(problems, example = "") {
  if (!problems.length) throw new Error("the file holds no problem");
  showMap(GridMap.from(problems[0]));
  opened.problems = problems;
  $("case").replaceChildren(
    ...problems.map((_, index) => new Option(`${index + 1} of ${problems.length}`, index)),
  );
  $("case-field").hidden = problems.length < 2;
  $("example").value = example;
}

function mapChanged() {
  const { mode, rows, cols, agents } = board.map;
  pending?.abort();
  showPlan(null);
  board.refresh();
  $("summary").textContent =
    `${rows} × ${cols} · ${mode === "body" ? "one body" : counted(agents.length, "agent")}`;
  $("notice").textContent = "";
  showHint();
  say("", "Ready", "Press Solve, or draw on the map first.");
}

function showHint() {
  const waiting = currentTool() === "agent" && board.map.agentWithoutGoal;
  $("hint").textContent = waiting ? `Now pick the goal of ${waiting.id}.` : HINTS[currentTool()];
}

async function openTexts(texts) {
  const [scenarios, maps] = [texts.filter(isScenario), texts.filter((text) => !isScenario(text))];
  if (maps.length > 1 || scenarios.length > 1)
    throw new Error("open one file, or one map with its scenario");
  const awaitsMap = opened.map === null && needsScenario(maps[0] ?? "");
  opened.scenario = scenarios[0] ?? (awaitsMap ? opened.scenario : null);
  opened.map = maps[0] ?? (needsScenario(opened.map ?? "") ? opened.map : null);
  await convertOpened();
}

async function convertOpened() {
  const { map, scenario } = opened;
  if (map === null) return say("", "Scenario read", "Now open or paste its map.");
  if (needsScenario(map) && scenario === null)
    return say("", "Map read", "Now open or paste its scenario.");
  const isContest = /^[^\d:{]*\d+[ \t]+\d/.test(map);
  const files = {
    map,
    scenario,
    agent_count: (!isContest && $("agent-count").valueAsNumber) || null,
  };
  showProblems(plainProblems(map) ?? (await request("Reading", "/v1/convert", files)).problems);
}

// Solving

function problemToSend() {
  const seconds = $("limit").valueAsNumber;
  return {
    ...board.map.toProblem(),
    ...(seconds > 0 && { time_limit_ms: Math.ceil(seconds * 1000) }),
  };
}

/** Posts, and until the reply comes shows a running clock and a way to cancel. */
async function request(doing, path, body) {
  pending?.abort();
  const [mine, began] = [(pending = new AbortController()), performance.now()];
  say("busy", `${doing}…`);
  const clock = setInterval(() => {
    $("facts").textContent = `${((performance.now() - began) / 1000).toFixed(1)} s`;
    $("cancel").hidden = false;
  }, 200);
  try {
    return await (await post(path, body, apiKey(), mine.signal)).json();
  } finally {
    clearInterval(clock);
    if (document.activeElement === $("cancel")) $("solve").focus();
    $("cancel").hidden = true;
  }
}

async function solve() {
  const problem = problemToSend();
  showPlan(null);
  const solution = await request("Solving", "/v1/solve", problem).catch((error) => {
    board.faults = board.map.cellsAtFault(error.report ?? {});
    board.redraw();
    throw error;
  });
  saySolution(solution);
  showPlan({ problem, solution });
  if (solution.steps && !matchMedia("(prefers-reduced-motion)").matches) player.play();
}

function showPlan(result) {
  solved = result;
  board.faults = [];
  player.load(solved?.solution.paths ?? []);
  $("save-json").disabled = !solved;
  $("transport").disabled = $("save-svg").disabled = !solved?.solution.paths;
}

function showPlayback() {
  const step = Math.floor(player.time);
  Object.assign($("scrub"), { max: player.steps, value: step });
  $("position").textContent = `${step} / ${player.steps}`;
  $("play").textContent = player.isPlaying ? "Pause" : "Play";
  board.redraw();
}

function showError({ message, report }) {
  const headline = { 401: "An API key is needed", 503: "The service is busy" }[report?.status];
  const more =
    report?.errors?.length > 1 ? `and ${counted(report.errors.length - 1, "more fault")}` : "";
  say("bad", headline ?? "That did not work", `${message}.`, more);
  if (report?.status === 401) {
    $("options").open = true;
    $("key").focus();
  }
}

// Taking it away

function saveJson(name, value) {
  download(name, new Blob([JSON.stringify(value)], { type: "application/json" }));
}

async function copyAndTell(text, what) {
  await copy(text);
  $("notice").textContent = `The ${what} is on your clipboard.`;
}

async function share() {
  const link = await linkTo(board.map.toProblem());
  if (!link) throw new Error("this map is too large for a link: download the problem instead");
  history.replaceState(null, "", link);
  await copyAndTell(link, "link");
}

async function openLink() {
  const problem = await problemInLink();
  if (problem) showProblems([problem]);
}

// Wiring

attachEditor(board, {
  currentTool,
  onEdit: mapChanged,
  onCursor: (cell) => ($("under-cursor").textContent = cell ? board.map.describe(cell) : ""),
});
on("tools", "change", showHint);
on("zoom-in", "click", () => board.zoomBy(1.6));
on("zoom-out", "click", () => board.zoomBy(1 / 1.6));

on("example", "change", ({ target }) => showProblems([EXAMPLES[target.value]], target.value));
on("case", "change", ({ target }) => showMap(GridMap.from(opened.problems[target.value])));
on("new-map", "submit", (event) => {
  event.preventDefault();
  const grid = Array($("rows").valueAsNumber).fill(".".repeat($("cols").valueAsNumber));
  showProblems([{ mode: $("mode").value, grid }]);
});

const openFiles = async (files) => openTexts(await Promise.all([...files].map(textOf)));
on("load", "click", () => openTexts([$("text").value]));
on("browse", "click", () => $("files").click());
on(
  "files",
  "change",
  ({ target }) => target.files.length && openFiles(target.files).finally(() => (target.value = "")),
);
on("agent-count", "change", () => opened.map !== null && convertOpened());
for (const type of ["dragover", "dragleave", "drop"]) {
  on(window, type, (event) => {
    if (!event.dataTransfer.types.includes("Files")) return null;
    event.preventDefault();
    document.body.classList.toggle("dropping", type === "dragover");
    return type === "drop" && openFiles(event.dataTransfer.files);
  });
}
on(
  window,
  "paste",
  ({ target, clipboardData }) =>
    !target.matches?.("input, textarea") && openTexts([clipboardData.getData("text")]),
);

on("solve", "click", solve);
on(
  window,
  "keydown",
  (event) => event.key === "Enter" && (event.ctrlKey || event.metaKey) && solve(),
);
on("cancel", "click", () => {
  pending.abort();
  say("", "Cancelled", "The service has stopped working on it.");
});
on("play", "click", () =>
  player.isPlaying ? player.seek(Math.round(player.time)) : player.play(),
);
on("back", "click", () => player.seek(Math.ceil(player.time) - 1));
on("forward", "click", () => player.seek(Math.floor(player.time) + 1));
on("scrub", "input", ({ target }) => player.seek(target.valueAsNumber));

on("copy-curl", "click", () =>
  copyAndTell(asCurl("/v1/solve", problemToSend(), apiKey()), "command"),
);
on("share", "click", share);
on("save-problem", "click", () => saveJson("problem.json", problemToSend()));
on("save-json", "click", () => saveJson("solution.json", solved.solution));
on("save-svg", "click", async () => {
  const paths = solved.solution.paths.map(({ id, moves }) => ({ id, moves }));
  download(
    "plan.svg",
    await (await post("/v1/render", { problem: solved.problem, paths }, apiKey())).blob(),
  );
});
on(window, "hashchange", openLink);

const names = Object.keys(EXAMPLES);
$("example").append(
  Object.assign(new Option("Your own map", ""), { hidden: true }),
  ...names.map((name) => new Option(name)),
);
showProblems([EXAMPLES[names[0]]], names[0]);
openLink().catch(showError);
