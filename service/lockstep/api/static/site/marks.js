// The signs of a site's picture. The legend is drawn by these too, so the two cannot differ.
// Sizes are in pixels. Each sign is drawn for a list of places, or of lanes.

import { along } from "./plan.js";

export const SMALLEST_ROBOT = 8;

export function trace(pen, course) {
  course.forEach(({ row, col }, index) => pen[index ? "lineTo" : "moveTo"](col, row));
}

export function dot(pen, { row, col }, radius) {
  pen.moveTo(col + radius, row);
  pen.arc(col, row, radius, 0, 2 * Math.PI);
}

/** Traces, at each place, lines through some points, which are [right, down] from it. */
const figures =
  ({ scale }, places, ...lines) =>
  (pen) => {
    for (const { row, col } of places) {
      const at = ([right, down]) => ({ row: row + down / scale, col: col + right / scale });
      for (const points of lines) trace(pen, points.map(at));
    }
  };

const squares =
  ({ scale }, places, side) =>
  (pen) => {
    const half = side / scale / 2;
    for (const { row, col } of places) pen.rect(col - half, row - half, 2 * half, 2 * half);
  };

const rings = (colour, radius, width) => (brush, places) =>
  brush.stroke(brush.colours[colour], width / brush.scale, (pen) =>
    places.forEach((place) => dot(pen, place, (place.reach ?? 0) + radius / brush.scale)),
  );

const courses = (lanes) => (pen) => lanes.forEach(({ course }) => trace(pen, course));

/** An arrowhead whose tip is at a place, and which points along its `bearing`. */
function traceArrowhead(pen, { row, col, bearing }, size) {
  const wing = (degrees) => {
    const angle = ((bearing + degrees) * Math.PI) / 180;
    return { row: row - size * Math.sin(angle), col: col + size * Math.cos(angle) };
  };
  trace(pen, [wing(140), { row, col }, wing(-140)]);
}

const arrowheads = (colour, size, width) => (brush, places) =>
  brush.stroke(brush.colours[colour], width / brush.scale, (pen) =>
    places.forEach((place) => traceArrowhead(pen, place, size / brush.scale)),
  );

function dashed(brush, pixels, draw) {
  brush.pen.setLineDash(pixels.map((each) => each / brush.scale));
  draw();
  brush.pen.setLineDash([]);
}

export const LANE_MARKS = {
  lane: {
    label: "two-way lane",
    draw: (brush, lanes) =>
      brush.stroke(brush.colours.faint, 1.5 / brush.scale, courses(lanes), 0.6),
  },
  oneWay: {
    label: "one-way lane",
    draw(brush, lanes) {
      const longEnough = lanes.filter(({ length }) => length * brush.scale > 12);
      LANE_MARKS.lane.draw(brush, lanes);
      arrowheads(
        "faint",
        6,
        1.5,
      )(
        brush,
        longEnough.map((lane) => along(lane, 0.6)),
      );
    },
  },
  closed: {
    label: "closed lane",
    draw: (brush, lanes) => brush.stroke(brush.colours.bad, 4 / brush.scale, courses(lanes)),
  },
  held: {
    label: "released to a robot",
    draw: (brush, lanes, colour = brush.colours.mover(0), metres = 0) =>
      brush.stroke(colour, brush.atLeast(metres, 1.4 * SMALLEST_ROBOT), courses(lanes), 0.4),
  },
  route: {
    label: "the rest of its route",
    draw: (brush, lanes, colour = brush.colours.mover(0)) =>
      dashed(brush, [1, 6], () => brush.stroke(colour, 3 / brush.scale, courses(lanes))),
  },
};

// prettier-ignore
const [CROSS, BOLT, DOORPOSTS, UP_AND_DOWN] = [
  [[[-6, -6], [6, 6]], [[-6, 6], [6, -6]]],
  [[[3, -9], [-6, 2], [-1, 2], [-3, 9], [6, -2], [1, -2]]],
  [[[-4, -8], [-8, -8], [-8, 8], [-4, 8]], [[4, -8], [8, -8], [8, 8], [4, 8]]],
  [[[-4, -3], [0, -8], [4, -3]], [[-4, 3], [0, 8], [4, 3]]],
];

export const PLACE_MARKS = {
  station: {
    label: "station",
    draw: (brush, places) => brush.fill(brush.colours.wall, squares(brush, places, 12)),
  },
  parking: {
    label: "parking",
    draw(brush, places) {
      brush.fill(brush.colours.accent, squares(brush, places, 14), 0.25);
      for (const place of places) brush.caption("P", place, brush.colours.accent);
    },
  },
  charger: {
    label: "charger",
    draw: (brush, places) => brush.fill(brush.colours.good, figures(brush, places, ...BOLT)),
  },
  door: {
    label: "door, or other place that needs a permit",
    draw: (brush, places) =>
      brush.stroke(brush.colours.warn, 2 / brush.scale, figures(brush, places, ...DOORPOSTS)),
  },
  lift: {
    label: "lift or ramp",
    draw: (brush, places) => brush.fill(brush.colours.ink, figures(brush, places, ...UP_AND_DOWN)),
  },
  exclusive: {
    label: "one robot at a time",
    draw: (brush, places) =>
      brush.stroke(brush.colours.faint, 1 / brush.scale, squares(brush, places, 20)),
  },
  shut: {
    label: "closed node",
    draw: (brush, places) =>
      brush.stroke(brush.colours.bad, 3 / brush.scale, figures(brush, places, ...CROSS)),
  },
  wanted: { label: "your order", draw: rings("accent", 10, 3) },
  waits: {
    label: "time spent waiting",
    draw(brush, places) {
      for (const { pixels = 9, ...place } of places)
        brush.fill(brush.colours.bad, (pen) => dot(pen, place, pixels / brush.scale), 0.18);
    },
  },
  worst: {
    label: "most waiting",
    draw: (brush, places) => dashed(brush, [3, 4], () => rings("bad", 11, 2)(brush, places)),
  },
  troubled: { label: "a robot that is halted or stuck", draw: rings("bad", 4, 3) },
  reversing: { label: "reversing", draw: arrowheads("warn", 9, 3) },
};

export const drawCursor = rings("accent", 9, 2);
