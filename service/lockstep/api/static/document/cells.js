// Cells, moves, and the shapes of robots.

export const HEADINGS = "URDL";
export const STEPS = { U: [-1, 0], D: [1, 0], L: [0, -1], R: [0, 1] };
export const TURNS = { C: 1, A: -1 };

export const isCell = (value) => Number.isInteger(value?.row) && Number.isInteger(value?.col);
export const isAt = (place, cell) => place?.row === cell.row && place?.col === cell.col;
export const plus = (cell, offset) => ({ row: cell.row + offset.row, col: cell.col + offset.col });
export const minus = (cell, other) => ({ row: cell.row - other.row, col: cell.col - other.col });
export const spelled = ({ row, col }) => `row ${row}, col ${col}`;
export const quartersOf = ({ heading }) => Math.max(0, HEADINGS.indexOf(heading));

export function boundsOf(cells) {
  const least = (value) => cells.reduce((best, cell) => Math.min(best, value(cell)), Infinity);
  return {
    top: least(({ row }) => row),
    left: least(({ col }) => col),
    bottom: 1 - least(({ row }) => -row),
    right: 1 - least(({ col }) => -col),
  };
}

export function turned({ row, col }, quarters) {
  for (let turn = 0; turn < (quarters & 3); turn += 1) [row, col] = [col, -row];
  return { row, col };
}

/** Where the cells of a shape lie from its pivot, facing up. */
export function offsetsOf(shape) {
  const marks = [shape ?? "x"]
    .flat()
    .flatMap((text, row) => [...String(text)].map((mark, col) => ({ row, col, mark })))
    .filter(({ mark }) => "xX".includes(mark));
  const pivot = marks.find(({ mark }) => mark === "X") ?? marks[0];
  return pivot ? marks.map((cell) => minus(cell, pivot)) : [{ row: 0, col: 0 }];
}

export function shapeOf(offsets) {
  const { top, left, bottom, right } = boundsOf(offsets);
  const rows = Array.from({ length: bottom - top }, () => Array(right - left).fill("."));
  for (const { row, col } of offsets) rows[row - top][col - left] = row || col ? "x" : "X";
  return rows.map((marks) => marks.join(""));
}

export function cellsOf(mover, pivot = mover.start, quarters = quartersOf(mover)) {
  if (!pivot) return [];
  if (!mover.shape) return [pivot];
  return offsetsOf(mover.shape).map((offset) => plus(pivot, turned(offset, quarters)));
}

/** The cells on a line, so that a quick stroke leaves no gaps. */
export function cellsAfter(from, to) {
  const length = Math.max(Math.abs(to.row - from.row), Math.abs(to.col - from.col));
  return Array.from({ length }, (_, step) => {
    const along = (axis) =>
      Math.round(from[axis] + ((to[axis] - from[axis]) * (step + 1)) / length);
    return { row: along("row"), col: along("col") };
  });
}

export function endOfPath(start, moves) {
  const stepOf = ([row, col] = [0, 0]) => ({ row, col });
  return [...moves].reduce((cell, move) => plus(cell, stepOf(STEPS[move])), start);
}
