// One floor as a problem of another mode. What that mode has no use for is set aside, not lost.

import { ARROWS, sceneOf, withScene } from "./scene.js";

const OPTIONS = ["objective", "time_limit_ms", "max_gap", "seed"];
const NOT_FOR_A_BODY = ["objective", "max_gap", "seed"];

export function optionsOf(problem, mode) {
  const applies = (name) => name in problem && !(mode === "body" && NOT_FOR_A_BODY.includes(name));
  return Object.fromEntries(OPTIONS.filter(applies).map((name) => [name, problem[name]]));
}

/** The walls of `grid`, and on its floor the arrows of `arrows`. */
function withArrows(grid, arrows = []) {
  const markOf = (row, col) => (ARROWS.includes(arrows[row]?.[col]) ? arrows[row][col] : ".");
  return grid.map((line, row) => line.replace(/[.^>v<]/g, (_, col) => markOf(row, col)));
}

/** Each as the robot that it was, with the ends that it has now. */
function asRobots(movers, robots) {
  const byId = new Map(robots.map((robot) => [robot.id, robot]));
  return movers.map((mover) => ({
    ...byId.get(mover.id),
    ...mover,
    ...(mover.goal && { goal_zone: undefined }),
  }));
}

/**
 * Gives the `problem`, and a new `aside`. That has the problem as it last was in each mode,
 * and the name of the mode whose `movers` are the latest.
 */
export function inMode(problem, mode, aside = {}) {
  const scene = sceneOf(problem);
  if (scene.mode === mode) return { problem, aside };
  const kept = { ...aside, [scene.mode]: problem };
  if (scene.mode !== "body") kept.movers = scene.mode;
  const before = kept[mode] ?? { mode };
  const latest = kept.movers ? sceneOf(kept[kept.movers]).movers : [];
  const ends = latest.map(({ id, start, goal }) => ({ id, start, goal }));
  const movers = mode === "fleet" ? asRobots(ends, sceneOf(before).movers) : ends;
  const grid = withArrows(scene.grid, sceneOf(before).grid);
  return {
    problem: { ...withScene(before, { grid, movers }), ...optionsOf(problem, mode) },
    aside: kept,
  };
}
