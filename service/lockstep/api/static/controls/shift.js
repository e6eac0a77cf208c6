// The live shift: asks `/v1/advance` for each step while the one before it plays.

import { board } from "../canvas/board.js";
import { Shift } from "../document/orders.js";
import { sceneOf } from "../document/scene.js";
import { store } from "../document/store.js";
import { settled } from "./opening.js";
import { $, bringIntoView, counted } from "./page.js";
import { listTroubles, on, say } from "./result.js";
import { showAfresh, shown, showPlan } from "./showing.js";
import { look } from "./tools.js";
import { beginWork, patiently } from "./work.js";

const STEP_LIMIT_MS = 100;
const QUIET_CROSSINGS = 2; // of the floor, in which a stop is to be expected; an order has two

const floor = () => sceneOf(store.problem);
const castOf = ({ mode, rows, cols, movers }) =>
  JSON.stringify([mode, rows, cols, movers.map(({ id, start }) => [id, start])]);

async function nextStep(job, shift) {
  const { grid } = floor();
  const request = shift.request(floor());
  const options = { following: store.problem.following, time_limit_ms: STEP_LIMIT_MS };
  const problem = { ...request.problem, ...options };
  return { grid, problem, reply: await patiently(job, "/v1/advance", { ...request, problem }) };
}

/** Gives the headline and the detail, if all is not well. */
function troubleOf({ steps, lastServed, lastFinished, stuck, lostWork, robots }) {
  const quietSteps = QUIET_CROSSINGS * (floor().rows + floor().cols);
  const since = (step) => counted(steps - step, "step");
  if (steps - lastServed > quietSteps || stuck.length === robots.length)
    return ["The shift serves nothing", `No stop has been served for ${since(lastServed)}.`];
  if (steps - lastFinished > 2 * quietSteps)
    return ["The shift finishes no order", `None has been finished for ${since(lastFinished)}.`];
  if (lostWork.length) return ["Some orders cannot be done", ""];
  return stuck.length ? ["Some robots cannot get on", ""] : null;
}

function sayHowItGoes(shift) {
  const { steps, served, finished, stuck, lostWork } = shift;
  const rate = `${(served / steps).toFixed(2)} stops served a step`;
  const facts = `${rate}: ${counted(finished, "order")} in ${counted(steps, "step")}`;
  const trouble = troubleOf(shift);
  const advice = "Orders go to the tinted stations. Draw a wall, and the robots go round it.";
  if (trouble) say("warn", ...trouble, facts);
  else say("good", "Live shift", advice, facts);
  listTroubles([...stuck.map(({ detail }) => detail), ...lostWork]);
}

async function run(job, shift) {
  let playing = null;
  for (;;) {
    const [{ grid, problem, reply }] = await Promise.all([nextStep(job, shift), playing]);
    job.signal.throwIfAborted();
    if (grid.some((line, row) => line !== floor().grid[row])) continue; // planned for other walls
    shift.hear(reply);
    sayHowItGoes(shift);
    const running = {
      mode: "fleet",
      movers: problem.robots,
      closures: reply.closures,
      zones: shift.stationsOn(floor()),
      stuck: shift.stuck.map(({ id }) => id),
    };
    board.show({ ...floor(), ...running }, reply.paths);
    playing = board.player.play();
  }
}

function showRunning(isRunning) {
  $("shift").textContent = isRunning ? "End the shift" : "Live shift";
}

async function startShift() {
  await settled();
  showAfresh();
  const shift = new Shift(floor());
  const [job, cast] = [beginWork(), castOf(floor())];
  shown.absorb = (scene) => {
    if (castOf(scene) === cast) board.showGrid(scene.grid);
    return castOf(scene) === cast;
  };
  const end = () => {
    shown.absorb = null;
    showRunning(false);
    showPlan(null);
  };
  job.signal.addEventListener("abort", end);
  showRunning(true);
  look();
  bringIntoView("result", "board");
  await run(job, shift).catch((error) => {
    if (!job.signal.aborted) showAfresh();
    throw error;
  });
}

on("shift", "click", () => (shown.absorb ? showAfresh() : startShift()));
