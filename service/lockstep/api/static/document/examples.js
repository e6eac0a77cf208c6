// Maps of our own making.

import { ROBOT_KINDS } from "./edits.js";

/** Robots leave the bays on both sides for places at the shelves. */
function warehouse(robots) {
  const isShelf = (row, col) =>
    row % 4 > 1 && row < 32 && col > 5 && col < 48 && (col - 6) % 11 < 9;
  const cells = Array.from({ length: 34 }, (_, row) =>
    Array.from({ length: 54 }, (_, col) => ({ row, col })),
  );
  const floor = cells.flat().filter(({ row, col }) => !isShelf(row, col));
  let seed = 7;
  const draw = (pool) => pool.splice((seed = (seed * 48271) % 2147483647) % pool.length, 1)[0];
  const bays = floor.filter(({ col }) => col < 4 || col > 49);
  const shelves = floor.filter(({ row, col }) => isShelf(row - 1, col) || isShelf(row + 1, col));
  return {
    mode: "ghost",
    grid: cells.map((line) => line.map(({ row, col }) => (isShelf(row, col) ? "#" : ".")).join("")),
    agents: Array.from({ length: robots }, () => ({ start: draw(bays), goal: draw(shelves) })),
  };
}

const at = (row, col) => ({ row, col });
const stops = (...cells) => cells.map(([row, col, dwell = 1]) => ({ cell: at(row, col), dwell }));
const block = (id, shape, row, col, goal) => ({ id, shape, start: at(row, col), goal });

const MIXED_WAREHOUSE = {
  mode: "fleet",
  grid: [
    "......................",
    "......................",
    "......................",
    "....#####....#####....",
    "....>>>>>....>>>>>....",
    "....#####....#####....",
    "....<<<<<....<<<<<....",
    "....#####....#####....",
    "......................",
    "......................",
    "......................",
    "......................",
  ],
  zones: [{ id: "dock", cells: [7, 8, 9, 10, 11, 12, 13, 14].map((col) => at(11, col)) }],
  robots: [
    {
      id: "f1",
      ...ROBOT_KINDS.Forklift,
      start: at(1, 1),
      heading: "R",
      stops: stops([2, 15, 2]),
      goal: at(10, 20),
    },
    {
      id: "f2",
      ...ROBOT_KINDS.Forklift,
      start: at(9, 20),
      heading: "L",
      stops: stops([8, 6, 2]),
      goal: at(1, 2),
    },
    { id: "p1", ...ROBOT_KINDS.Pallet, start: at(0, 19), goal: at(10, 0) },
    { id: "p2", ...ROBOT_KINDS.Pallet, start: at(9, 1), goal: at(0, 20) },
    ...[
      stops([4, 6], [4, 15]),
      stops([6, 15], [6, 5]),
      stops([4, 14], [6, 16]),
      stops([6, 7], [2, 7]),
      stops([2, 5], [4, 7]),
      stops([8, 16], [4, 16]),
    ].map((list, index) => ({
      id: `t${index + 1}`,
      ...ROBOT_KINDS.Tug,
      start: at(11, 8 + index),
      stops: list,
      goal_zone: "dock",
    })),
  ],
  time_limit_ms: 3000,
};

const SOFA = {
  mode: "fleet",
  grid: [
    "..........",
    "..........",
    "..........",
    "#####.....",
    "######....",
    "########..",
    "########..",
    "########..",
    "########..",
    "########..",
  ],
  robots: [
    {
      id: "s",
      shape: ["xx", "X.", "x.", "xx"],
      drive: "free",
      heading: "R",
      start: at(0, 2),
      goal: at(7, 8),
      goal_heading: "U",
    },
  ],
};

const SLIDING_BLOCKS = {
  mode: "fleet",
  grid: ["....", "....", "....", "...."],
  robots: [
    block("a", ["xx", "xx"], 0, 0, at(2, 2)),
    block("b", ["x", "x"], 0, 2),
    block("c", ["x", "x"], 0, 3),
    block("d", ["xx"], 2, 0),
    block("e", ["x"], 2, 2),
    block("f", ["x"], 2, 3),
  ],
  objective: "makespan",
  following: false,
};

/** Each is the path of a `layout`, with its `vehicles` if it has several types. */
export const SITES = {
  "A depot, in metres": "/static/site/depot.json",
  "A factory with three types of vehicle": "/static/site/factory.json",
};

export const EXAMPLES = {
  "Three ghosts in a maze": {
    mode: "ghost",
    grid: [
      "###############",
      "#a..#.....#..C#",
      "#.#.#.###.#.#.#",
      "#B#...#.....#b#",
      "###.###.#####.#",
      "#...#...#...#.#",
      "#.###.###.#.#.#",
      "#c..#.....#..A#",
      "###############",
    ],
  },
  "A body among obstacles": {
    mode: "body",
    grid: [
      "DD..O..........",
      "D...O..........",
      "D...O..........",
      "....O...OOO....",
      "O...O.....O..OO",
      "..........O....",
      "..........O....",
      "..........O....",
      "..O.......O..Q.",
    ],
  },
  "A mixed warehouse": MIXED_WAREHOUSE,
  "A sofa round a corner": SOFA,
  "Puzzle: sliding blocks": SLIDING_BLOCKS,
  "Puzzle: two sidings": { mode: "ghost", grid: ["####.#####", "abcd..DCBA", "####.#####"] },
  "200 warehouse robots": warehouse(200),
  "No way to pass": { mode: "ghost", grid: ["a.B...", "#####.", "b.A..."] },
};
