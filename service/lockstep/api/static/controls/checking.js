// Plays someone's plan on the map that is on show, up to its violation.

import { board } from "../canvas/board.js";
import { endOfPath } from "../document/cells.js";
import { cellsNamedIn } from "../document/faults.js";
import { sceneOf, withScene } from "../document/scene.js";
import { store } from "../document/store.js";
import { clearMeter } from "./meter.js";
import { convert, reopen } from "./reading.js";
import { say, sayVerdict } from "./result.js";
import { playPlan, showPlan } from "./showing.js";
import { look } from "./tools.js";
import { work } from "./work.js";

const movers = () => sceneOf(store.problem).movers;

const verify = (plan) =>
  work("Checking", async (post) =>
    (await post("/v1/verify", { problem: store.problem, plan })).json(),
  );

/** How many agents a plan is for: by the service's refusal, or by our own JSON. */
function countIn(plan, { message }) {
  const said = /the plan has ([\d,]+) agents?, but/.exec(message)?.[1];
  return said ? Number(said.replaceAll(",", "")) : plan.match(/"moves"\s*:/g)?.length;
}

async function verifyAsMany(plan) {
  try {
    return await verify(plan);
  } catch (error) {
    const count = error.report && countIn(plan, error);
    if (!(count < movers().length)) throw error;
    const { source, reading } = store.document;
    const first = withScene(store.problem, { movers: movers().slice(0, count) });
    store.revise(first, source ? { reading: { ...reading, agent_count: count } } : {});
    return verify(plan);
  }
}

/** On a map alone, the agents are the plan's. */
async function verifyAlone(plan) {
  const { source, reading } = store.document;
  reopen(await convert({ ...source, scenario: plan }, { cell_size: reading.cell_size }));
  const verdict = await verify(plan);
  // Ends that are no problem's goals, such as two on one cell, could not be sent as those.
  const ends = new Map(verdict.paths.map(({ id, moves }) => [id, moves]));
  const ended = movers().map((each) => ({
    ...each,
    goal: endOfPath(each.start, ends.get(each.id)),
  }));
  const { cases, index } = store.document;
  const problem = verdict.valid ? store.problem : withScene(store.problem, { movers: ended });
  store.amend({ cases: cases.with(index, problem), isOfPlan: true });
  return verdict;
}

export async function openPlan(plan) {
  const { source, site, isOfPlan, isEdited } = store.document;
  if (site) throw new Error("a plan goes with a grid: open its map first");
  const isAlone = source && (!movers().length || (isOfPlan && !isEdited));
  const verdict = await (isAlone ? verifyAlone(plan) : verifyAsMany(plan));
  const { violation } = verdict;
  clearMeter();
  look();
  showPlan(verdict);
  sayVerdict(verdict);
  if (verdict.warnings && !violation)
    say("warn", "A valid plan, but look twice", `${verdict.warnings.join(". ")}.`);
  if (violation) board.mark([violation.cell, ...cellsNamedIn(violation.detail)]);
  playPlan(violation?.step);
}
