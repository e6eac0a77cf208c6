// One floor as a problem of another mode, or with agents that were read anew.

import { sceneOf, withScene } from "./scene.js";

const OPTIONS = ["objective", "time_limit_ms", "max_gap", "seed"];

function optionsOf(problem, mode) {
  const applies = (name) => name in problem && !(mode === "body" && name === "objective");
  return Object.fromEntries(OPTIONS.filter(applies).map((name) => [name, problem[name]]));
}

/** Walls stay. So do starts and goals, between ghosts and fleets. */
export function inMode(problem, mode) {
  const scene = sceneOf(problem);
  if (scene.mode === mode) return problem;
  const grid = scene.grid.map((line) => line.replace(/[\^>v<]/g, "."));
  const movers = (scene.mode === "body" ? [] : scene.movers)
    .filter(({ start }) => start)
    .map(({ id, start, goal }) => ({ id, start, goal }));
  return withScene({ ...optionsOf(problem, mode), mode, grid }, { movers });
}

/** Words for what `inMode` leaves out, if anything. */
export function lostInMode(problem, mode) {
  const { mode: old, movers, targets } = sceneOf(problem);
  if (old === "body") return (movers.length || targets.length) && "the body and its targets";
  if (mode === "body") return movers.length && "all that moved";
  return old === "fleet" && "shapes, stops, arrows and zones";
}

/** The new problem, with the mode and options of the old; and walls that were drawn, if they fit. */
export function carriedOver(old, fresh, isEdited) {
  const before = sceneOf(old);
  const mode = before.mode === "fleet" ? "fleet" : sceneOf(fresh).mode;
  const problem = { ...inMode(fresh, mode), ...optionsOf(old, mode) };
  const { rows, cols, zones } = sceneOf(problem);
  const keepsWalls = isEdited && rows === before.rows && cols === before.cols;
  if (!keepsWalls) return { problem, keepsWalls };
  const floor = { grid: before.grid, zones: zones.length ? zones : before.zones };
  return { problem: withScene(problem, { ...floor, closures: before.closures }), keepsWalls };
}
