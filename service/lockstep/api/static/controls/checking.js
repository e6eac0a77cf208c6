// Plays someone's plan on the map that is on show, up to its violation. It changes no document.

import { board } from "../canvas/board.js";
import { endOfPath } from "../document/cells.js";
import { cellsNamedIn } from "../document/faults.js";
import { nounOf, sceneOf, withScene } from "../document/scene.js";
import { store } from "../document/store.js";
import { clearMeter } from "./meter.js";
import { $, counted } from "./page.js";
import { convert, mergedWith } from "./reading.js";
import { on, sayVerdict } from "./result.js";
import { playPlan, shown, showPlan } from "./showing.js";
import { edit, look } from "./tools.js";
import { work } from "./work.js";

const moversOf = (problem) => sceneOf(problem).movers;

/** Gives the verdict, and the problem that it is for. */
async function verify(problem, plan) {
  const ask = async (post) => (await post("/v1/verify", { problem, plan })).json();
  return { problem, verdict: await work("Checking", ask) };
}

/** The problem on show, as it would be if its source were read in another way. */
async function reread(files, fields) {
  const { source, reading } = store.document;
  const converted = await convert({ ...source, ...files }, { ...reading, ...fields });
  return mergedWith(converted).changes.cases[0];
}

/** How many agents a plan is for: by the service's refusal, or by our own JSON. */
function countIn(plan, { message }) {
  const said = /the plan has ([\d,]+) agents?, but/.exec(message)?.[1];
  return said ? Number(said.replaceAll(",", "")) : plan.match(/"moves"\s*:/g)?.length;
}

/** A plan may be for the first agents alone, or for more than have been taken from the file. */
async function verifyAsMany(plan) {
  try {
    return await verify(store.problem, plan);
  } catch (error) {
    const count = error.report && countIn(plan, error);
    if (!count || count === moversOf(store.problem).length) throw error;
    const canTakeMore = count > store.document.reading.agent_count;
    const whole = canTakeMore ? await reread({}, { agent_count: undefined }) : store.problem;
    if (count > moversOf(whole).length) throw error;
    return verify(withScene(whole, { movers: moversOf(whole).slice(0, count) }), plan);
  }
}

/** On a map alone, the agents are the plan's. */
async function verifyAlone(plan) {
  const { problem, verdict } = await verify(await reread({ scenario: plan }), plan);
  if (verdict.valid) return { problem, verdict };
  // Ends that are no problem's goals, such as two on one cell, could not be sent as those.
  const ends = new Map(verdict.paths.map(({ id, moves }) => [id, moves]));
  const ended = (mover) => ({ ...mover, goal: endOfPath(mover.start, ends.get(mover.id)) });
  return { problem: withScene(problem, { movers: moversOf(problem).map(ended) }), verdict };
}

export async function openPlan(plan) {
  const { source, site } = store.document;
  if (site) throw new Error("a plan goes with a grid: open its map first");
  const isAlone = Boolean(source) && !moversOf(store.problem).length;
  const { problem, verdict } = await (isAlone ? verifyAlone(plan) : verifyAsMany(plan));
  const { violation } = verdict;
  const cast = counted(moversOf(problem).length, nounOf(sceneOf(problem)));
  const remark = `It is for ${cast}, and the map keeps its ${moversOf(store.problem).length}.`;
  clearMeter();
  look();
  showPlan(verdict, problem);
  sayVerdict(verdict, isAlone || problem === store.problem ? [] : [remark]);
  $("adopt").hidden = !isAlone;
  if (violation) board.mark([violation.cell, ...cellsNamedIn(violation.detail)]);
  playPlan(violation?.step);
}

on("adopt", "click", () => edit({ movers: moversOf(shown.problem) }));
