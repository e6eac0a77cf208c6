// Finds what a pointer or a key means on a site. A thing has a `robot`, a `node` or a `lane`.

import { outlineOf } from "./bodies.js";
import { along, apart, distanceToLane } from "./plan.js";

const REACH = 12; // pixels, within which a click hits
const SIDEWAYS_COST = 2; // to the cursor, of a metre off its direction

function nearest(items, distanceTo, reach) {
  let best = { far: reach };
  for (const item of items) {
    const far = distanceTo(item);
    if (far < best.far) best = { item, far };
  }
  return best.item;
}

const lanesOnFloors = (plan) => plan.lanes.filter(({ isLift }) => !isLift);

function distanceToRobot(place, robot) {
  const spokes = outlineOf(robot).flatMap((corner) => [robot.place, corner]);
  return distanceToLane(place, { course: spokes }) - robot.radius;
}

/** A robot, or else a node, or else a lane. */
export function thingAt({ plan, robots }, place, scale) {
  const reach = REACH / scale;
  const robot = nearest(robots, (each) => distanceToRobot(place, each), 0.8 * reach);
  const node = nearest(plan.nodes.values(), (each) => apart(each, place), 0.75 * reach);
  if (robot || node) return robot ? { robot } : { node };
  return { lane: nearest(lanesOnFloors(plan), (each) => distanceToLane(place, each), reach) };
}

export const placeOf = ({ robot, node, lane }) =>
  robot?.place ?? node ?? (lane && along(lane, 0.5));

/** The next thing from a place, in a direction that is one row or one column. */
export function thingTowards({ plan, robots }, from, direction) {
  const things = [
    ...robots.map((robot) => ({ robot })),
    ...[...plan.nodes.values()].map((node) => ({ node })),
    ...lanesOnFloors(plan).map((lane) => ({ lane })),
  ];
  const costOf = (thing) => {
    const { row, col } = placeOf(thing);
    const [down, right] = [row - from.row, col - from.col];
    const ahead = down * direction.row + right * direction.col;
    const aside = Math.abs(down * direction.col - right * direction.row);
    return ahead > 0.01 ? ahead + SIDEWAYS_COST * aside : Infinity;
  };
  return nearest(things, costOf, Infinity);
}
