// A drawing, and its source read anew: a three-way merge that keeps what the user drew.

import { freeName } from "./edits.js";
import { inMode, optionsOf } from "./modes.js";
import { sceneOf, withScene } from "./scene.js";

const endsOf = ({ start, goal }) => JSON.stringify([start, goal]);
const spelled = ({ stops = [], ...rest }) => JSON.stringify([rest, stops]);

/** `mine` are on show. Of them, the source gave `given`, and it now gives `fresh`. */
function mergedMovers(given, mine, fresh) {
  const [givenById, mineById] = [given, mine].map((all) => new Map(all.map((m) => [m.id, m])));
  const wasGiven = (mover) => endsOf(givenById.get(mover.id) ?? {}) === endsOf(mover);
  // One that the source gives again stays as the user has left it: changed, or erased.
  const again = new Set(fresh.filter(wasGiven).map(({ id }) => id));
  const movers = fresh.flatMap((each) =>
    again.has(each.id) ? (mineById.get(each.id) ?? []) : each,
  );
  const taken = new Set(movers.map(endsOf));
  for (const mover of mine) {
    const isUntouched = spelled(givenById.get(mover.id) ?? {}) === spelled(mover);
    if (again.has(mover.id) || isUntouched || taken.has(endsOf(mover))) continue;
    const isClash = movers.some(({ id }) => id === mover.id);
    movers.push(isClash ? { ...mover, id: freeName([...movers, ...mine]) } : mover);
  }
  return movers;
}

/** What stands on a scene, at the same places on a map of another size. */
function scaled(scene, { rows, cols }) {
  const along = (index, from, to) => Math.floor(((index + 0.5) * to) / from);
  const moved = (cell) =>
    cell && { row: along(cell.row, scene.rows, rows), col: along(cell.col, scene.cols, cols) };
  const allMoved = (cells) => [
    ...new Map(cells.map(moved).map((cell) => [JSON.stringify(cell), cell])).values(),
  ];
  const withCellMoved = (thing) => ({ ...thing, cell: moved(thing.cell) });
  return {
    movers: scene.movers.map((mover) => ({
      ...mover,
      start: moved(mover.start),
      goal: moved(mover.goal),
      stops: mover.stops?.map(withCellMoved),
    })),
    zones: scene.zones.map(({ id, cells }) => ({ id, cells: allMoved(cells) })),
    closures: scene.closures.map(withCellMoved),
    body: allMoved(scene.body),
    targets: allMoved(scene.targets),
  };
}

function modeFor(old, fresh) {
  if (old.mode === "fleet") return "fleet";
  return fresh.movers.length ? fresh.mode : old.mode;
}

/** Gives the changes to the document, and whether drawn walls had to go. */
export function merged({ cases: [shown], aside = {}, given = [], isEdited }, read) {
  const mode = modeFor(sceneOf(shown), sceneOf(read));
  const old = inMode(shown, mode, aside[0]);
  const problem = { ...inMode(read, mode).problem, ...optionsOf(old.problem, mode) };
  const [mine, fresh] = [old.problem, problem].map(sceneOf);
  const isResized = mine.rows !== fresh.rows || mine.cols !== fresh.cols;
  const changes = { given: fresh.movers, aside: isResized ? {} : { 0: old.aside } };
  if (!isEdited) return { changes: { ...changes, cases: [problem] }, losesWalls: false };
  const drawn = isResized ? scaled(mine, fresh) : mine;
  const base = isResized ? scaled({ ...mine, movers: given }, fresh).movers : given;
  const ownZones = drawn.zones.map(({ id }) => id);
  const kept = withScene(problem, {
    ...drawn,
    movers: mergedMovers(base, drawn.movers, fresh.movers),
    zones: [...drawn.zones, ...fresh.zones.filter(({ id }) => !ownZones.includes(id))],
  });
  return { changes: { ...changes, cases: [kept] }, losesWalls: isResized };
}
