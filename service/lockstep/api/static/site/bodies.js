// Draws a robot on a site, in its true shape, and the way that lies before it.
//
// A robot has an `id`, a `number` for its colour, a `place`, a `heading`, a `radius`, and perhaps a
// `footprint` and a `type`. `at`, `released` and `route` are as the API has them.

import { dot, LANE_MARKS, PLACE_MARKS, SMALLEST_ROBOT, trace } from "./marks.js";

const hulls = new WeakMap();

/** Andrew's monotone chain. */
function convexHull(points) {
  const sorted = points.toSorted((one, other) => one.x - other.x || one.y - other.y);
  const turnsLeft = (a, b, c) => (b.x - a.x) * (c.y - a.y) > (b.y - a.y) * (c.x - a.x);
  const chainOf = (ordered) => {
    const chain = [];
    for (const point of ordered) {
      while (chain.length > 1 && !turnsLeft(chain.at(-2), chain.at(-1), point)) chain.pop();
      chain.push(point);
    }
    return chain;
  };
  return [...chainOf(sorted), ...chainOf(sorted.toReversed())];
}

/** The place of a point in the robot's own frame. */
function placeOn({ place, heading = 0 }, { x, y }) {
  const [cos, sin] = [Math.cos, Math.sin].map((ratio) => ratio((heading * Math.PI) / 180));
  return { row: place.row - x * sin - y * cos, col: place.col + x * cos - y * sin };
}

export function outlineOf(robot) {
  const { footprint } = robot;
  if (!footprint) return [robot.place];
  if (!hulls.has(footprint)) hulls.set(footprint, convexHull(footprint));
  return hulls.get(footprint).map((point) => placeOn(robot, point));
}

/** The most that a robot reaches from its centre, by some measure of a point. */
const extentOf = ({ footprint, radius }, measure) =>
  radius + Math.max(0, ...(footprint ?? []).map(measure));

export const reachOf = (brush, robot) =>
  brush.atLeast(
    extentOf(robot, ({ x, y }) => Math.hypot(x, y)),
    SMALLEST_ROBOT,
  );

/** "forklift-2" and "acme/forklift-2" are both "f2". */
const shortNameOf = (id) => id.replace(/^.*\//, "").replace(/^(.).*-(\d+)$/, "$1$2");

export function drawWay(brush, plan, robot) {
  const { type, at, released = [], route = [] } = robot;
  const ids = [at, ...released, ...route];
  const lanes = ids.slice(1).map((end, index) => plan.laneFor(type, ids[index], end));
  const isDrawn = (lane) => lane && !lane.isLift;
  const colour = brush.colours.mover(robot.number);
  const width = 2 * extentOf(robot, ({ y }) => Math.abs(y));
  LANE_MARKS.held.draw(brush, lanes.slice(0, released.length).filter(isDrawn), colour, width);
  LANE_MARKS.route.draw(brush, lanes.slice(released.length).filter(isDrawn), colour);
}

function drawBody(brush, robot, colour) {
  const { place, radius, footprint } = robot;
  if (!footprint) return brush.fill(colour, (pen) => dot(pen, place, reachOf(brush, robot)));
  const outline = (pen) => trace(pen, outlineOf(robot));
  brush.fill(colour, outline);
  brush.fill(colour, (pen) => dot(pen, place, SMALLEST_ROBOT / brush.scale)); // under its name
  return brush.stroke(colour, brush.atLeast(2 * radius, 1), outline);
}

export function drawRobot(brush, robot) {
  const { id, number, place, heading, halted } = robot;
  const { colours, scale } = brush;
  const beyond = (side, pixels) => {
    const metres = brush.atLeast(
      extentOf(robot, ({ x }) => side * x),
      SMALLEST_ROBOT,
    );
    return placeOn(robot, { x: side * (metres + pixels / scale), y: 0 });
  };
  drawBody(brush, robot, halted ? colours.faint : colours.mover(number));
  if (heading !== undefined) brush.fill(colours.ink, (pen) => dot(pen, beyond(1, 0), 2.5 / scale));
  brush.caption(shortNameOf(id), place, halted ? colours.floor : colours.inkOn(number));
  if (robot.isReversing)
    PLACE_MARKS.reversing.draw(brush, [{ ...beyond(-1, 10), bearing: heading + 180 }]);
  if (halted || robot.trouble)
    PLACE_MARKS.troubled.draw(brush, [{ ...place, reach: reachOf(brush, robot) }]);
}
