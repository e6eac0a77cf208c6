// Has the service read files, and read them again when a field of theirs changes.

import { merged } from "../document/merging.js";
import { sceneOf } from "../document/scene.js";
import { newSite } from "../document/site.js";
import { store } from "../document/store.js";
import { $, checkFields, mirror } from "./page.js";
import { say } from "./result.js";
import { surveyOf } from "./site/survey.js";
import { work } from "./work.js";

export const READING_FIELDS = { agent_count: "agent-count", cell_size: "cell-size" };
const RESIZED =
  "The map has another size. What stood on it has moved along, but drawn walls and arrows have not.";

let mirrored = null;

/** `source` has the files, and `reading` the fields that belong to them. */
export function convert(source, reading = {}) {
  return work("Reading", async (post) => {
    const reply = await post("/v1/convert", { ...source, ...reading, allow_bare_map: true });
    return { ...(await reply.json()), source, reading };
  });
}

export function openProblems(problems, changes) {
  if (!problems.length) throw new Error("the file holds no problem");
  problems.forEach(sceneOf);
  store.open(problems, changes);
}

/** A site on which no robot can work is refused, and leaves the document as it is. */
export async function openSite(converted, example = "") {
  const site = newSite(converted);
  await work("Reading", () => surveyOf(site));
  store.open(store.document.cases, { site, example });
}

const problemsIn = ({ problems, grid }) =>
  grid ? [{ mode: "ghost", grid, agents: [] }] : problems;

function sayWarnings({ warnings }) {
  if (warnings) say("warn", "Ready, but look twice", `${warnings.join(". ")}.`);
}

export async function openConverted(converted) {
  const { grid, layout, source, reading } = converted;
  if (layout && !grid) return openSite(converted);
  const problems = problemsIn(converted);
  const given = problems.length === 1 ? sceneOf(problems[0]).movers : [];
  openProblems(problems, { source, reading, given, isBare: Boolean(grid) });
  if (grid)
    say("", "Map read", "Choose a mode and place what moves, or open its scenario or a plan.");
  return sayWarnings(converted);
}

/** The map on show, with the agents of this reading and all that the user drew. */
export const mergedWith = (converted) => merged(store.document, problemsIn(converted)[0]);

/** For the map on show, read with other agents or fields. */
export async function reopen(converted) {
  const { source, reading } = converted;
  const { site, cases, isEdited } = store.document;
  if (site || cases.length > 1 || problemsIn(converted).length > 1) return openConverted(converted);
  const { changes, losesWalls } = mergedWith(converted);
  if (losesWalls) store.overwrite({ ...changes, source, reading }, RESIZED);
  else store.change({ ...changes, source, reading });
  if (isEdited && !losesWalls)
    say("", "Ready", "Your walls are kept, and so is all else you drew.");
  return sayWarnings(converted);
}

export async function readAgain() {
  const { source, reading, site } = store.document;
  if (!source || site) return;
  const fields = Object.entries(READING_FIELDS).map(([name, id]) => [name, $(id)]);
  checkFields(fields.map(([, field]) => field));
  const filled = fields.filter(([, { value }]) => value !== "");
  const typed = Object.fromEntries(filled.map(([name, field]) => [name, field.valueAsNumber]));
  if (fields.some(([name]) => typed[name] !== reading[name]))
    await reopen(await convert(source, typed));
}

store.watch(() => {
  const { reading, source, given } = store.document;
  const hasAgentsToTake = source?.scenario || (source && given?.length);
  $("agent-count-field").hidden = !hasAgentsToTake || sceneOf(store.problem).mode === "body";
  $("cell-size-field").hidden = !source?.image;
  if (reading === mirrored) return;
  mirrored = reading;
  for (const [name, id] of Object.entries(READING_FIELDS)) mirror(id, reading[name]);
});
