// Has the service read files, and read them again when a field of theirs changes.

import { carriedOver } from "../document/modes.js";
import { sceneOf } from "../document/scene.js";
import { store } from "../document/store.js";
import { $, mirror, setOptions } from "./page.js";
import { say, sayReplaced } from "./result.js";
import { work } from "./work.js";

export const READING_FIELDS = { agent_count: "agent-count", cell_size: "cell-size" };
const NEW_SITE = { robots: 6, radius: 0.3 };

let mirrored = null;

/** The fleets that a refusal lists, if it asks for one. */
function fleetsIn({ report }) {
  const list = report?.errors?.[0].pointer === "/fleet" && /fleet: (.*)/.exec(report.detail)?.[1];
  return list
    ? list.match(/'[^']*'|"[^"]*"|[^,\s]+/g).map((name) => name.replace(/^(['"])(.*)\1$/, "$2"))
    : null;
}

/** `source` has the files, and `reading` the fields that belong to them. */
export function convert(source, reading = {}) {
  const ask = async (post, { fleets, ...fields }) => {
    const reply = await post("/v1/convert", { ...source, ...fields, allow_bare_map: true });
    return { ...(await reply.json()), source, reading: { ...fields, fleets } };
  };
  return work("Reading", (post) =>
    ask(post, reading).catch((error) => {
      const fleets = fleetsIn(error);
      if (!fleets) throw error;
      return ask(post, { fleet: fleets[0], fleets });
    }),
  );
}

export function openProblems(problems, changes) {
  if (!problems.length) throw new Error("the file holds no problem");
  problems.forEach(sceneOf);
  store.open(problems, changes);
}

export function openSite(layout, changes) {
  store.open(store.document.cases, { site: { ...NEW_SITE, layout }, ...changes });
}

const problemsIn = ({ problems, grid }) =>
  grid ? [{ mode: "ghost", grid, agents: [] }] : problems;

function sayWarnings({ warnings = [], reading: { fleets, fleet } }) {
  const choice = fleets ? [`the file has several fleets' lanes, and these are ${fleet}'s`] : [];
  const all = [...choice, ...warnings];
  if (all.length) say("warn", "Ready, but look twice", `${all.join(". ")}.`);
}

export function openConverted(converted) {
  const { grid, layout, source, reading } = converted;
  if (layout && !grid) openSite(layout, { source, reading });
  else openProblems(problemsIn(converted), { source, reading, isBare: Boolean(grid) });
  if (grid)
    say("", "Map read", "Choose a mode and place what moves, or open its scenario or a plan.");
  sayWarnings(converted);
}

/** For the map on show, read with other agents or fields. What can be kept of the drawing is. */
export function reopen(converted) {
  const { source, reading } = converted;
  const { isEdited, site } = store.document;
  if (site || problemsIn(converted).length !== 1) return openConverted(converted);
  const { problem, keepsWalls } = carriedOver(store.problem, problemsIn(converted)[0], isEdited);
  store.change({
    cases: [problem],
    index: 0,
    source,
    reading,
    isEdited: keepsWalls,
    isOfPlan: false,
  });
  if (keepsWalls) sayReplaced("Your walls are kept. The agents are now the file's.");
  else if (isEdited) sayReplaced("The map has another size, so it has replaced what you drew.");
  return sayWarnings(converted);
}

function typedReading() {
  const { fleets } = store.document.reading;
  const typed = Object.entries(READING_FIELDS).map(([name, id]) => [name, $(id).valueAsNumber]);
  const numbers = Object.fromEntries(typed.filter(([, value]) => !Number.isNaN(value)));
  return fleets ? { fleet: $("fleet").value, fleets } : numbers;
}

export async function readAgain() {
  const { source, reading } = store.document;
  const typed = typedReading();
  const isAsRead = [...Object.keys(READING_FIELDS), "fleet"].every(
    (name) => typed[name] === reading[name],
  );
  if (source && !isAsRead) reopen(await convert(source, typed));
}

store.watch(() => {
  const { reading, source, site, cases } = store.document;
  const canCount = source && !site && cases.length === 1 && sceneOf(store.problem).mode !== "body";
  $("agent-count-field").hidden = !canCount;
  $("cell-size-field").hidden = !source?.image;
  $("fleet-field").hidden = !reading.fleets;
  if (reading === mirrored) return;
  mirrored = reading;
  for (const [name, id] of Object.entries(READING_FIELDS)) mirror(id, reading[name]);
  setOptions(
    "fleet",
    (reading.fleets ?? []).map((name) => [name, name]),
  );
  $("fleet").value = reading.fleet ?? "";
});
