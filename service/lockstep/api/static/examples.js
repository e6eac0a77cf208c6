// Maps of our own making.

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
  "Puzzle: two sidings": { mode: "ghost", grid: ["####.#####", "abcd..DCBA", "####.#####"] },
  "200 warehouse robots": warehouse(200),
  "No way to pass": { mode: "ghost", grid: ["a.B...", "#####.", "b.A..."] },
};
