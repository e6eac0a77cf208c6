// Draws what moves, with its route, stops and goal.

import { offsetsOf, plus, quartersOf } from "../document/cells.js";
import { holds } from "../document/scene.js";

const MOST_TRAILS = 30;
const LONGEST_TRAIL = 5000;
const LABELLED_CELL = 13; // pixels
const LONGEST_REACH = 46; // cells, from the pivot of the largest shape
const LONGEST_INSIDE = 3; // characters; a longer id is written under its mover
const LONGEST_LABEL = 24;
const MOST_NUMBERED = 99;
const ROBOT_SIDE = 0.84;

const MIDDLE = { row: 0.5, col: 0.5 };

const outlines = new WeakMap();
const pictures = new WeakMap();

/** Where each mover is now. One with no start is left out. */
export function posesOf({ movers }, player) {
  return movers.flatMap((mover, index) => {
    const shift = player.shiftOf(mover.id);
    const quarters = quartersOf(mover) + shift.quarters;
    return mover.start ? { mover, index, place: plus(mover.start, shift), quarters } : [];
  });
}

export function drawMovers(brush, scene, player, picked) {
  const { movers, mode } = scene;
  const poses = posesOf(scene, player);
  const isCrowd = movers.length > MOST_TRAILS;
  if (mode === "body") drawCells(brush, scene, scene.targets, 1, { row: 0, col: 0 });
  movers.forEach((mover, index) => {
    const isPicked = mover === picked;
    if (isPicked || (!isCrowd && player.steps <= LONGEST_TRAIL))
      drawRoute(brush, mover, index, player.tracks.get(mover.id), isPicked ? 0 : movers.length);
    drawWork(brush, mover, index, isPicked ? 1 : isCrowd || picked ? 0.35 : 0.9);
  });
  if (mode === "body") return drawCells(brush, scene, scene.body, 0, player.shiftOf("body"));
  const seen = poses.filter(({ mover, place }) =>
    brush.sees(place, mover.shape ? LONGEST_REACH : 1),
  );
  for (const pose of seen) (mode === "fleet" ? drawRobot : drawAgent)(brush, pose);
  if (brush.scale >= LABELLED_CELL) drawLabels(brush, scene, seen);
  for (const { place } of seen.filter(({ mover }) => scene.stuck?.includes(mover.id)))
    brush.stroke(brush.colours.bad, 4 / brush.scale, () =>
      brush.circle(place, brush.atLeast(0.6, 9)),
    );
  const followed = poses.find(({ mover }) => mover === picked);
  if (followed) drawPick(brush, followed);
}

/** Routes keep to lanes by `company`, so that shared ways stay apart. With none, it stands out. */
function drawRoute(brush, { start }, index, track, company) {
  if (!track || track.steps < 2) return;
  const lanes = Math.min(company, 5) || 1;
  const lane = 0.5 + 0.11 * ((index % lanes) - (lanes - 1) / 2);
  const trace = (pen) =>
    track.rows.forEach((row, step) =>
      pen.lineTo(start.col + track.cols[step] + lane, start.row + row + lane),
    );
  const width = company ? brush.atLeast(0.06, 1.5) : brush.atLeast(0.14, 3);
  brush.stroke(brush.colours.mover(index), width, trace, company ? 0.45 : 0.9);
}

function drawWork(brush, { goal, stops = [] }, index, alpha) {
  const colour = brush.colours.mover(index);
  if (goal && brush.sees(goal))
    brush.stroke(colour, brush.atLeast(0.06, 1), () => brush.square(goal, 0.8), alpha);
  const isNumbered = alpha > 0.5 && brush.scale >= LABELLED_CELL;
  // The first is drawn last, so that it shows where a robot comes twice.
  for (const [number, { cell }] of [...stops.slice(0, MOST_NUMBERED).entries()].reverse()) {
    if (isNumbered) {
      brush.fill(colour, () => brush.circle(cell, brush.atLeast(0.24, 7)), alpha);
      brush.caption(String(number + 1), plus(cell, MIDDLE), brush.colours.inkOn(index));
    } else brush.fill(colour, () => brush.square(cell, brush.atLeast(0.3, 3)), alpha);
  }
}

/** A body may have a million cells, so it is kept as a picture with a pixel for each. */
function drawCells(brush, { rows, cols }, cells, colour, shift) {
  if (!pictures.has(cells)) {
    const pen = new OffscreenCanvas(cols, rows).getContext("2d");
    pen.fillStyle = brush.colours.mover(colour);
    for (const { row, col } of cells) pen.fillRect(col, row, 1, 1);
    pictures.set(cells, pen.canvas);
  }
  brush.pen.globalAlpha = 0.85; // a wall or a target under it shows through
  brush.pen.drawImage(pictures.get(cells), shift.col, shift.row);
  brush.pen.globalAlpha = 1;
}

function drawAgent(brush, { index, place }) {
  const radius = brush.scale < LABELLED_CELL ? brush.atLeast(0.36, 2) : brush.atLeast(0.34, 6);
  brush.fill(brush.colours.mover(index), () => brush.circle(place, radius));
}

/** Its cells, joined where they touch, about its pivot and facing up. */
function outlineOf(robot) {
  if (!outlines.has(robot)) {
    const [outline, offsets, half] = [new Path2D(), offsetsOf(robot.shape), ROBOT_SIDE / 2];
    for (const { row, col } of offsets) {
      const has = (down, right) => holds(offsets, { row: row + down, col: col + right });
      const cover = (down, right) =>
        outline.roundRect(col - half, row - half, ROBOT_SIDE + right, ROBOT_SIDE + down, 0.12);
      cover(0, Number(has(0, 1)));
      if (has(1, 0)) cover(1, Number(has(0, 1) && has(1, 1)));
    }
    outlines.set(robot, outline);
  }
  return outlines.get(robot);
}

function drawRobot(brush, { mover, index, place, quarters }) {
  const { colours } = brush;
  brush.about(place, quarters, (pen) => {
    pen.fillStyle = mover.drive === "fixed" ? colours.faint : colours.mover(index);
    pen.fill(outlineOf(mover));
    if (!["forward", "reversing", "free"].includes(mover.drive)) return;
    const nose = [
      [-0.17, -0.22],
      [0, -0.39],
      [0.17, -0.22],
    ];
    brush.fill(colours.inkOn(index), () => nose.forEach(([x, y]) => pen.lineTo(x, y)));
  });
}

const keyOf = ({ row, col }) => `${Math.round(row)},${Math.round(col)}`;

function drawLabels(brush, { movers, mode }, poses) {
  const { colours } = brush;
  const covered = new Set(poses.map(({ place }) => keyOf(place)));
  movers.forEach((mover, index) => {
    if (mode === "ghost" && mover.goal && brush.sees(mover.goal) && !covered.has(keyOf(mover.goal)))
      label(
        brush,
        mover.id.length === 1 ? mover.id.toUpperCase() : mover.id,
        mover.goal,
        colours.mover(index),
      );
  });
  for (const { mover, index, place } of poses) label(brush, mover.id, place, colours.inkOn(index));
}

function label(brush, id, place, colour) {
  if ([...id].length <= LONGEST_INSIDE) return brush.write(id, place, colour);
  const text = id.length > LONGEST_LABEL ? `${id.slice(0, LONGEST_LABEL)}…` : id;
  const under = { row: place.row + 0.92 + 7 / brush.scale, col: place.col + 0.5 };
  return brush.caption(text, under, brush.colours.ink);
}

function drawPick(brush, { mover, place }) {
  brush.stroke(brush.colours.ink, 2 / brush.scale, () => {
    brush.circle(place, brush.atLeast(0.62, 8));
    if (mover.goal) brush.square(mover.goal, brush.atLeast(1, 12));
  });
}
