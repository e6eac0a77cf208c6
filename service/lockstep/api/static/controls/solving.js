// The Solve button: streams the search, and shows its answer.

import { linesOf, Refusal } from "../api.js";
import { board } from "../canvas/board.js";
import { cellsInProof, cellsInReport, endsOf, lackOf } from "../document/faults.js";
import { unfinishedAgent } from "../document/scene.js";
import { store } from "../document/store.js";
import { showAnswer, showProgress } from "./meter.js";
import { settledWithText } from "./opening.js";
import { bringIntoView } from "./page.js";
import { on, saySolution } from "./result.js";
import { playPlan, showAfresh, showPlan } from "./showing.js";
import { runSite } from "./site.js";
import { look } from "./tools.js";
import { work } from "./work.js";

async function stream(post) {
  for await (const line of linesOf(await post("/v1/solve/stream", store.request))) {
    if (line.error) throw new Refusal(line.error);
    if (line.solution) return line.solution;
    showProgress(line.progress);
  }
  throw new Error("the service stopped before it had answered");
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
  const solution = await work("Solving", stream).catch((error) => {
    if (error.report) mark(cellsInReport(scene, error.report));
    throw error;
  });
  saySolution(solution);
  showAnswer(solution);
  showPlan(solution);
  mark(solution.status === "unsolvable" ? cellsInProof(scene, solution.detail) : []);
  if (solution.steps) playPlan();
}

on("solve", "click", solve);
on(window, "keydown", (event) => {
  if (event.key !== "Enter" || !(event.ctrlKey || event.metaKey)) return null;
  event.preventDefault();
  return solve();
});
