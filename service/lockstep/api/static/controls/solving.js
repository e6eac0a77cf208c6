// The Solve button: streams the search, and shows its answer.

import { linesOf, Refusal } from "../api.js";
import { board } from "../canvas/board.js";
import {
  cellsInProof,
  cellsInReport,
  endsOf,
  errandOf,
  lackOf,
  moversNamedIn,
} from "../document/faults.js";
import { unfinishedAgent } from "../document/scene.js";
import { store } from "../document/store.js";
import { showAnswer, showProgress } from "./meter.js";
import { settledWithText } from "./opening.js";
import { bringIntoView, counted } from "./page.js";
import { listTroubles, on, say, saySolution } from "./result.js";
import { playPlan, showAfresh, showPlan } from "./showing.js";
import { runSite } from "./site/running.js";
import { look } from "./tools.js";
import { CANCELLED, work } from "./work.js";

/** `best.moves` has the latest plan meanwhile. */
async function stream(post, best) {
  const request = { ...store.request, include_progress_moves: true };
  for await (const line of linesOf(await post("/v1/solve/stream", request))) {
    if (line.error) throw new Refusal(line.error);
    if (line.solution) return line.solution;
    best.moves = line.progress.moves ?? best.moves;
    showProgress(line.progress);
  }
  throw new Error("the service stopped before it had answered");
}

/** The plan of a search that was cancelled is checked, as any answer is. */
async function keepPlan(scene, moves) {
  const paths = scene.movers.map(({ id }, index) => ({ id, moves: moves[index] }));
  const ask = async (post) => (await post("/v1/verify", { problem: store.problem, paths })).json();
  const verdict = await work("Checking", ask);
  if (!verdict.valid) throw new Error(verdict.violation.detail);
  const sum = verdict.sum_of_costs.toLocaleString("en");
  const costs = `It takes ${counted(verdict.steps, "step")}, and its sum of costs is ${sum}.`;
  say("warn", "Cancelled, with a plan that is not proven", costs);
  showPlan({ ...verdict, paths });
  playPlan();
}

function showSolution(scene, solution) {
  saySolution(solution);
  showAnswer(solution);
  showPlan(solution);
  const isProof = solution.status === "unsolvable";
  if (isProof) listTroubles(moversNamedIn(scene, solution.detail).map(errandOf).filter(Boolean));
  mark(isProof ? cellsInProof(scene, solution.detail) : []);
  if (solution.steps) playPlan();
}

function mark(cells) {
  board.mark(cells);
  bringIntoView("board", "result");
}

async function solve() {
  await settledWithText();
  if (store.document.site) return runSite();
  showAfresh();
  const { scene } = board;
  if (lackOf(scene)) {
    mark(endsOf(unfinishedAgent(scene) ?? {}));
    throw new Error(lackOf(scene));
  }
  look();
  const best = {};
  try {
    return showSolution(scene, await work("Solving", (post) => stream(post, best)));
  } catch (error) {
    if (error === CANCELLED && best.moves) return keepPlan(scene, best.moves);
    if (error.report) mark(cellsInReport(scene, error.report));
    throw error;
  }
}

on("solve", "click", solve);
on(window, "keydown", (event) => {
  if (event.key !== "Enter" || !(event.ctrlKey || event.metaKey)) return null;
  event.preventDefault();
  return solve();
});
