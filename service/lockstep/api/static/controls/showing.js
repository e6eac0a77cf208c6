// Puts the document on the board, and a plan on top of it. No plan outlives its problem.

import { board } from "../canvas/board.js";
import { nounOf, sceneOf } from "../document/scene.js";
import { store } from "../document/store.js";
import { clearMeter } from "./meter.js";
import { $, bringIntoView, counted } from "./page.js";
import { say } from "./result.js";
import { stopWork } from "./work.js";

let problem = null;

/**
 * `answer` is the solution or verdict on show, and `problem` is what it answers.
 * `absorb` may take an edit without a fresh start.
 */
export const shown = { answer: null, problem: null, absorb: null };

export function showPlan(answer, answered = store.problem) {
  Object.assign(shown, { answer, problem: answered });
  board.show(sceneOf(answered), answer?.paths);
}

/** Plays up to step `last`, or goes straight there for those who want no motion. */
export function playPlan(last) {
  bringIntoView("transport", "board", "result");
  if (!matchMedia("(prefers-reduced-motion)").matches) board.player.play(last);
  else if (last !== undefined) board.player.seek(last);
}

export function showAfresh() {
  stopWork();
  clearMeter();
  showPlan(null);
  $("notice").textContent = "";
  say("", "Ready", "Press Solve, or choose a tool and draw.");
}

/** For a map that is not an edit of the one before. */
export function presentMap() {
  board.reset();
  bringIntoView("result", store.document.site ? "site" : "board");
}

store.watch(() => {
  const wanted = store.document.site ? null : store.problem;
  if (problem === wanted) return;
  problem = wanted;
  if (!problem) return clearMeter();
  const scene = sceneOf(problem);
  const who = scene.mode === "body" ? "one body" : counted(scene.movers.length, nounOf(scene));
  $("summary").textContent = `${scene.rows} × ${scene.cols} · ${who}`;
  if (!shown.absorb?.(scene)) showAfresh();
});
