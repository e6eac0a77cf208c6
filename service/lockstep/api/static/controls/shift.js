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
const QUIET_CROSSINGS = 2; // of the floor, in which a stop is to be expected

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

function sayHowItGoes({ steps, served, finished, lastServed, stuck, robots }) {
  const rate = `${(served / steps).toFixed(2)} stops served a step`;
  const facts = `${rate}: ${counted(finished, "order")} in ${counted(steps, "step")}`;
  const isQuiet = steps - lastServed > QUIET_CROSSINGS * (floor().rows + floor().cols);
  if (isQuiet || stuck.length === robots.length) {
    const since = `No stop has been served for ${counted(steps - lastServed, "step")}.`;
    say("warn", "The shift serves nothing", since, facts);
  } else {
    const advice = "Orders go to the tinted stations. Draw a wall, and the robots go round it.";
    say("good", "Live shift", advice, facts);
  }
  listTroubles(stuck);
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
