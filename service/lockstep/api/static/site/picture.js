// Draws a site. A scene has a `plan`, `robots`, the `closed` lanes, and perhaps some of these:
// `waits` (seconds by node), the `worst` nodes for waiting, and nodes that are `wanted` or `shut`.

import { drawRobot, drawWay } from "./bodies.js";
import { dot, LANE_MARKS, PLACE_MARKS, trace } from "./marks.js";

// In pixels.
const LETTER = 6.5; // wide
const LINE = 14;
const NAMED_WIDTH = 90; // between nodes, were they spread evenly, from which they get their names
const LARGEST_WAIT = 34;

const MOST_NAMES = 400;
const ZONE_MARKS = {
  station: (zone) =>
    !(zone.exclusive || zone.parking || zone.charging || zone.permit_seconds !== undefined),
  parking: (zone) => zone.parking && !zone.charging,
  charger: (zone) => zone.charging,
  door: (zone) => zone.permit_seconds !== undefined,
  exclusive: (zone) => zone.exclusive,
};

export function drawSite(
  brush,
  { plan, robots, closed, waits = new Map(), worst = [], wanted = [], shut = [] },
) {
  const nodesOf = (ids) => ids.map((id) => plan.nodes.get(id));
  drawLevels(brush, plan);
  drawWaits(brush, plan, waits);
  drawLanes(brush, plan, closed);
  drawNodes(brush, plan);
  PLACE_MARKS.shut.draw(brush, nodesOf(shut));
  PLACE_MARKS.worst.draw(brush, nodesOf(worst));
  PLACE_MARKS.wanted.draw(brush, nodesOf(wanted));
  for (const robot of robots) drawWay(brush, plan, robot);
  drawNames(brush, plan, nodesOf(worst));
  for (const robot of robots) drawRobot(brush, robot);
  drawScale(brush);
}

function drawLevels(brush, { levels }) {
  const { colours, scale } = brush;
  for (const { name, row, col, width, height } of levels) {
    brush.fill(colours.floor, (pen) => pen.rect(col, row, width, height));
    brush.stroke(colours.line, 1 / scale, (pen) => pen.rect(col, row, width, height));
    if (name) brush.caption(name, { row: row + 12 / scale, col: col + width / 2 }, colours.ink);
  }
}

function drawWaits(brush, plan, waits) {
  const longest = [...waits.values()].reduce((most, each) => Math.max(most, each), 30);
  const places = [...waits].map(([id, seconds]) => ({
    ...plan.nodes.get(id),
    pixels: LARGEST_WAIT * Math.sqrt(seconds / longest),
  }));
  PLACE_MARKS.waits.draw(brush, places);
}

function drawLanes(brush, plan, closed) {
  const kindOf = ({ start, end, isLift }) => {
    if (isLift) return "lifts";
    return plan.hasLane(end, start) ? "twoWay" : "oneWay";
  };
  const { lifts = [], twoWay = [], oneWay = [] } = Object.groupBy(plan.lanes, kindOf);
  const isClosed = (lane) =>
    closed.some(({ start, end }) => start === lane.start && end === lane.end);
  LANE_MARKS.lane.draw(brush, twoWay);
  LANE_MARKS.oneWay.draw(brush, oneWay);
  LANE_MARKS.closed.draw(brush, [...twoWay, ...oneWay].filter(isClosed));
  PLACE_MARKS.lift.draw(
    brush,
    lifts.flatMap(({ course }) => [course[0], course.at(-1)]),
  );
}

function drawNodes(brush, { nodes, zones }) {
  const { colours, scale } = brush;
  brush.fill(colours.faint, (pen) => nodes.forEach((node) => dot(pen, node, 2.5 / scale)));
  for (const [name, applies] of Object.entries(ZONE_MARKS)) {
    const ids = zones.filter(applies).flatMap((zone) => zone.nodes);
    PLACE_MARKS[name].draw(
      brush,
      ids.map((id) => nodes.get(id)),
    );
  }
}

/** Those of the worst nodes first, then those of zones, and each only where it covers no other. */
function drawNames(brush, { nodes, zones }, worst) {
  const { bounds, colours, scale } = brush;
  const seen = [...nodes.values()].filter((node) => brush.sees(node));
  const hasRoom = (bounds.right - bounds.left) * scale > NAMED_WIDTH * Math.sqrt(seen.length);
  const names = [
    ...worst.map((node) => [node.id, node, LINE + 6, colours.bad]),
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

function drawScale(brush) {
  const { bounds, colours, scale } = brush;
  const power = 10 ** Math.floor(Math.log10(100 / scale));
  const metres = [5, 2, 1].map((each) => each * power).find((each) => each * scale <= 100);
  const [row, col] = [bounds.bottom - 10 / scale, bounds.left + 12 / scale];
  const ends = [col, col + metres].map((each) => ({ row, col: each }));
  brush.stroke(colours.ink, 2 / scale, (pen) => trace(pen, ends));
  brush.caption(`${metres} m`, { row: row - 10 / scale, col: col + metres / 2 }, colours.ink);
}
