// The part of a floor on which a shift can work: from each of its cells, all the others are in reach.

import { anyOf, shuffled } from "../chance.js";
import { HEADINGS, plus, STEPS } from "./cells.js";
import { ARROWS, isFloor, markAt } from "./scene.js";

const MOST_CELLS = 50_000; // of a larger floor, only a part is worked
const SEEDS = 5; // cells from which the largest room is looked for
const SIDES = [...HEADINGS].map((heading, index) => ({
  offset: { row: STEPS[heading][0], col: STEPS[heading][1] },
  along: ARROWS[index],
  against: ARROWS[(index + 2) % 4],
}));

const keyOf = (scene, { row, col }) => row * scene.cols + col;

/** By key, the cells that a seed leads to, or with `barred` as "along", those that lead to it. */
function flood(scene, seed, barred, isAllowed) {
  const cells = new Map([[keyOf(scene, seed), seed]]);
  for (const cell of cells.values()) {
    for (const side of SIDES) {
      const near = plus(cell, side.offset);
      const isOpen = [cell, near].every((each) => markAt(scene, each) !== side[barred]);
      if (cells.size < MOST_CELLS && isFloor(scene, near) && isOpen && isAllowed(near)) {
        cells.set(keyOf(scene, near), near);
      }
    }
  }
  return cells;
}

/** A trap is a cell that the room leads to, and from which there is no way back. */
function roomAround(scene, seed) {
  const ahead = flood(scene, seed, "against", () => true);
  const isAhead = (cell) => ahead.has(keyOf(scene, cell));
  const inside = flood(scene, seed, "along", isAhead);
  const isTrap = (cell) => isAhead(cell) && !inside.has(keyOf(scene, cell));
  return { cells: [...inside.values()], isTrap };
}

/** Of the rooms round some robots, or else round some cells. */
export function largestRoom(scene, robots) {
  const rows = scene.grid.flatMap((line, row) => (/[^#@]/.test(line) ? row : []));
  const anywhere = (row) => ({ row, col: anyOf([...scene.grid[row].matchAll(/[^#@]/g)]).index });
  const starts = robots.map(({ start }) => start).filter((cell) => isFloor(scene, cell));
  const seeds = starts.length ? shuffled(starts) : shuffled(rows).slice(0, SEEDS).map(anywhere);
  const rooms = seeds.slice(0, SEEDS).map((seed) => roomAround(scene, seed));
  const larger = (best, room) => (room.cells.length > best.cells.length ? room : best);
  return rooms.reduce(larger, { cells: [], isTrap: () => false });
}
