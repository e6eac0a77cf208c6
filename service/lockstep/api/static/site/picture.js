// Draws a day on a site, and says what lies under a pointer.

import { Brush } from "../canvas/brush.js";
import { along, apart, distanceToLane, keyOf } from "./plan.js";

// In pixels.
const SMALLEST_ROBOT = 8;
const REACH = 12; // within which a click hits
const LETTER = 6.5; // wide
const LINE = 14;
const NAMED_WIDTH = 90; // between nodes, were they spread evenly, from which they get their names
const LARGEST_WAIT = 34;

const MOST_NAMES = 400;

const nearest = (items, distanceTo, reach) =>
  items.reduce(
    (best, item) => (distanceTo(item) < best.far ? { item, far: distanceTo(item) } : best),
    { far: reach },
  ).item;

/** A robot, or else a node, or else a lane. */
export function thingAt({ plan, robots }, place, scale) {
  const reach = REACH / scale;
  const robot = nearest(
    robots,
    (each) => apart(each.place, place) - each.radius,
    reach / 2 + 4 / scale,
  );
  const node = nearest([...plan.nodes.values()], (each) => apart(each, place), 0.75 * reach);
  if (robot || node) return robot ? { robot } : { node };
  const lanes = [...plan.lanes.values()].filter(({ isLift }) => !isLift);
  return { lane: nearest(lanes, (each) => distanceToLane(place, each), reach) };
}

export function drawDay(view, colours, day) {
  const brush = new Brush(view.canvas, view, colours);
  drawLevels(brush, day.plan);
  drawWaits(brush, day);
  drawLanes(brush, day);
  drawNodes(brush, day);
  day.robots.forEach((robot, index) => drawWay(brush, robot, colours.mover(index)));
  drawNames(brush, day.plan);
  day.robots.forEach((robot, index) => drawRobot(brush, robot, index, day.stuck));
  drawScale(brush);
}

function trace(pen, course) {
  course.forEach(({ row, col }, index) => pen[index ? "lineTo" : "moveTo"](col, row));
}

function dot(pen, { row, col }, radius) {
  pen.moveTo(col + radius, row);
  pen.arc(col, row, radius, 0, 2 * Math.PI);
}

function drawLevels(brush, { levels }) {
  const { colours, scale } = brush;
  for (const { name, row, col, width, height } of levels) {
    brush.fill(colours.floor, (pen) => pen.rect(col, row, width, height));
    brush.stroke(colours.line, 1 / scale, (pen) => pen.rect(col, row, width, height));
    if (name) brush.caption(name, { row: row + 12 / scale, col: col + width / 2 }, colours.ink);
  }
}

function drawWaits(brush, { plan, waits }) {
  const longest = [...waits.values()].reduce((most, each) => Math.max(most, each), 30);
  for (const [id, seconds] of waits) {
    const radius = (LARGEST_WAIT * Math.sqrt(seconds / longest)) / brush.scale;
    brush.fill(brush.colours.bad, (pen) => dot(pen, plan.nodes.get(id), radius), 0.18);
  }
}

function traceArrow(pen, lane, size) {
  const [tail, tip] = [along(lane, 0.5), along(lane, 0.52)];
  const [down, right] = ["row", "col"].map(
    (axis) => ((tip[axis] - tail[axis]) / apart(tail, tip)) * size,
  );
  const wing = (side) => ({
    row: tip.row - down + side * right,
    col: tip.col - right - side * down,
  });
  trace(pen, [wing(0.8), tip, wing(-0.8)]);
}

function drawLanes(brush, { plan, closed }) {
  const { colours, scale } = brush;
  const lanes = [...plan.lanes.values()].filter(({ isLift }) => !isLift);
  const open = (pen) => {
    for (const lane of lanes) {
      trace(pen, lane.course);
      const isOneWay = !plan.lanes.has(keyOf(lane.end, lane.start));
      if (isOneWay && lane.length * scale > 2 * REACH) traceArrow(pen, lane, 4 / scale);
    }
  };
  brush.stroke(colours.faint, 1.5 / scale, open, 0.6);
  brush.stroke(colours.bad, 4 / scale, (pen) => closed.forEach(({ course }) => trace(pen, course)));
}

function drawNodes(brush, { plan, wanted }) {
  const { colours, scale } = brush;
  const nodesOf = (ids) => ids.map((id) => plan.nodes.get(id));
  for (const { nodes, exclusive } of plan.zones) {
    const half = (exclusive ? 9 : 6) / scale;
    const squares = (pen) =>
      nodesOf(nodes).forEach(({ row, col }) =>
        pen.rect(col - half, row - half, 2 * half, 2 * half),
      );
    if (exclusive) brush.stroke(colours.faint, 1 / scale, squares);
    else brush.fill(colours.wall, squares);
  }
  brush.fill(colours.faint, (pen) => plan.nodes.forEach((node) => dot(pen, node, 2.5 / scale)));
  brush.stroke(colours.accent, 3 / scale, (pen) =>
    nodesOf(wanted).forEach((node) => dot(pen, node, 13 / scale)),
  );
}

/** Those of zones first, and each only where it covers no other. */
function drawNames(brush, { nodes, zones }) {
  const { bounds, colours, scale } = brush;
  const seen = [...nodes.values()].filter((node) => brush.sees(node));
  const hasRoom = (bounds.right - bounds.left) * scale > NAMED_WIDTH * Math.sqrt(seen.length);
  const names = [
    ...zones.map(({ id, nodes: [first] }) => [id, nodes.get(first), -LINE - 2, colours.ink]),
    ...(hasRoom ? seen : []).map((node) => [node.id, node, LINE, colours.faint]),
  ];
  const written = [];
  for (const [name, node, down, colour] of names
    .filter(([, at]) => brush.sees(at))
    .slice(0, MOST_NAMES)) {
    const half = (LETTER * name.length + 6) / 2 / scale;
    const col = Math.min(Math.max(node.col, bounds.left + half), bounds.right - half);
    const place = { row: node.row + down / scale, col };
    const covers = (other) =>
      Math.abs(other.row - place.row) < LINE / scale &&
      Math.abs(other.col - place.col) < half + other.half;
    if (written.some(covers)) continue;
    written.push({ ...place, half });
    brush.caption(name, place, colour);
  }
}

/** What it holds is broad, and the rest of its route dotted. */
function drawWay(brush, robot, colour) {
  const { pen, scale } = brush;
  const traceOf = (first, ids) => () =>
    ids.forEach((id, index) => {
      const lane = robot.plan.lanes.get(keyOf(ids[index - 1] ?? first, id));
      if (!lane.isLift) trace(pen, lane.course);
    });
  const width = brush.atLeast(2 * robot.radius, 1.4 * SMALLEST_ROBOT);
  brush.stroke(colour, width, traceOf(robot.at, robot.released), 0.4);
  pen.setLineDash([1 / scale, 6 / scale]);
  brush.stroke(colour, 3 / scale, traceOf(robot.released.at(-1) ?? robot.at, robot.route));
  pen.setLineDash([]);
}

function drawRobot(brush, { id, place, radius, halted }, index, stuck) {
  const { colours, scale } = brush;
  const size = brush.atLeast(radius, SMALLEST_ROBOT);
  brush.fill(halted ? colours.faint : colours.mover(index), (pen) => dot(pen, place, size));
  brush.caption(id, place, halted ? colours.floor : colours.inkOn(index));
  if (halted || stuck.some((each) => each.id === id))
    brush.stroke(colours.bad, 3 / scale, (pen) => dot(pen, place, size + 4 / scale));
}

function drawScale(brush) {
  const { bounds, colours, scale } = brush;
  const power = 10 ** Math.floor(Math.log10(100 / scale));
  const metres = [5, 2, 1].map((each) => each * power).find((each) => each * scale <= 100);
  const [row, col] = [bounds.bottom - 10 / scale, bounds.left + 12 / scale];
  const ends = [col, col + metres].map((each) => ({ row, col: each }));
  brush.stroke(colours.ink, 2 / scale, (pen) => trace(pen, ends));
  brush.caption(`${metres} m`, { row: row - 10 / scale, col: col + metres / 2 }, colours.ink);
}
