// What a drawing still lacks, and which cells a fault speaks of.

import { cellsOf, spelled } from "./cells.js";
import { nounOf } from "./scene.js";

const LONGEST_MARKED_ROW = 500;
const MOST_NAMED_STOPS = 3;
// As the service writes ids in a sentence: quoted if they are odd, and a long list cut short.
const NAME = String.raw`(?![\d,]+ others)(?:'(?:\\.|[^'\\])*'|"(?:\\.|[^"\\])*"|\S+?(?=[,:;]?(?: |$)))`;
const NAMES = new RegExp(String.raw`\b(?:agent|robot)s? (${NAME}(?:(?:, | and )${NAME})*)`, "g");

/** Words for what must be drawn before there is anything to solve, if there is such a thing. */
export function lackOf(scene) {
  const { mode, movers, body, targets } = scene;
  if (mode === "body") {
    if (!body.length) return "there is no body yet: draw it with the Body tool";
    return targets.length ? null : "there is no target yet: place one with the Target tool";
  }
  const tool = `the ${mode === "fleet" ? "Robot" : "Agent"} tool`;
  if (!movers.length) return `there is no ${nounOf(scene)} yet: place one with ${tool}`;
  for (const agent of mode === "ghost" ? movers : []) {
    const end = ["start", "goal"].find((name) => agent[name] === undefined);
    if (end) return `agent ${agent.id} has no ${end}: pick its cell with ${tool}`;
  }
  return null;
}

export function cellsNamedIn(sentence) {
  const named = [...sentence.matchAll(/row (\d+), col (\d+)/g)];
  return named.map(([, row, col]) => ({ row: Number(row), col: Number(col) }));
}

export function moversNamedIn(scene, sentence) {
  const names = [...sentence.matchAll(NAMES)]
    .flatMap(([, list]) => [...list.matchAll(new RegExp(`(?:^|, | and )(${NAME})`, "g"))])
    .map(([, name]) => name.replace(/^(['"])(.*)\1$/, "$2").replace(/\\(['"\\])/g, "$1"));
  const isOf = (id, name) =>
    id === name || (name.endsWith("…") && id.startsWith(name.slice(0, -1)));
  return scene.movers.filter(({ id }) => names.some((name) => isOf(id, name)));
}

export const endsOf = (mover) => [...cellsOf(mover), mover.goal].filter(Boolean);

/** Words for where a robot has yet to go, if it has stops or a zone to end in. */
export function errandOf({ id, stops = [], goal_zone: zone }) {
  const more = stops.length > MOST_NAMED_STOPS ? ", and so on" : "";
  const places = stops.slice(0, MOST_NAMED_STOPS).map(({ cell }) => spelled(cell));
  const duties = [
    stops.length && `stop at ${places.join(", then at ")}${more}`,
    zone && `end in zone ${zone}`,
  ].filter(Boolean);
  return duties.length ? `robot ${id} must ${duties.join(", and ")}` : null;
}

function placesOf(scene, mover) {
  const zone = scene.zones.find(({ id }) => id === mover.goal_zone);
  return [...endsOf(mover), ...(mover.stops ?? []).map(({ cell }) => cell), ...(zone?.cells ?? [])];
}

/** The cells that a proof rests on: those that it names, and where the movers that it names go. */
export function cellsInProof(scene, sentence) {
  if (scene.mode === "body") return [scene.body[0], ...scene.targets.slice(0, LONGEST_MARKED_ROW)];
  const movers = moversNamedIn(scene, sentence);
  return [...cellsNamedIn(sentence), ...movers.flatMap((mover) => placesOf(scene, mover))];
}

/** The cells that an error report speaks of, in its words or by its pointers. */
export function cellsInReport(scene, report) {
  return (report?.errors ?? []).flatMap(({ pointer, detail }) => {
    const [named, [, list, index]] = [cellsNamedIn(detail), pointer.split("/")];
    if (named.length) return named;
    if (["agents", "robots"].includes(list)) return endsOf(scene.movers[index] ?? {});
    if (list !== "grid" || index === undefined) return [];
    const length = Math.min(scene.cols, LONGEST_MARKED_ROW);
    return Array.from({ length }, (_, col) => ({ row: Number(index), col }));
  });
}
