// Drawing on the board with a mouse, a finger or the keyboard.

import { BODY, TARGET, WALL } from "./map.js";

const FLAGS = { wall: WALL, body: BODY, target: TARGET };
const ARROWS = { ArrowUp: [-1, 0], ArrowDown: [1, 0], ArrowLeft: [0, -1], ArrowRight: [0, 1] };

export function attachEditor(board, { currentTool, onEdit, onCursor }) {
  const { canvas } = board;
  let stroke = null;

  /** A stroke that begins on its own kind of cell removes that kind. */
  const adds = (cell) => !(board.map.cells[board.map.index(cell)] & FLAGS[currentTool()]);

  function apply(cell, isAdding) {
    const tool = currentTool();
    if (!board.map.has(cell) || tool === "pan") return;
    if (tool === "erase") board.map.erase(cell);
    else if (tool === "agent") board.map.placeAgent(cell);
    else board.map.setFlag(cell, FLAGS[tool], isAdding);
    onEdit();
  }

  function point(cell) {
    board.cursor = cell && board.map.has(cell) ? cell : null;
    board.redraw();
    onCursor(board.cursor);
  }

  canvas.addEventListener("pointerdown", (event) => {
    if (event.button !== 0) return;
    const cell = board.cellAt(event);
    canvas.setPointerCapture(event.pointerId);
    stroke = { cell, event, isAdding: adds(cell) };
    apply(cell, stroke.isAdding);
    point(cell);
  });

  canvas.addEventListener("pointermove", (event) => {
    const cell = board.cellAt(event);
    if (stroke && currentTool() === "pan") {
      board.panBy(event.clientX - stroke.event.clientX, event.clientY - stroke.event.clientY);
    } else if (stroke && currentTool() !== "agent") {
      for (const passed of cellsAfter(stroke.cell, cell)) apply(passed, stroke.isAdding);
    }
    if (stroke) Object.assign(stroke, { cell, event });
    point(cell);
  });

  for (const ending of ["pointerup", "pointercancel"])
    canvas.addEventListener(ending, () => (stroke = null));
  for (const leaving of ["pointerleave", "blur"])
    canvas.addEventListener(leaving, () => point(null));

  canvas.addEventListener("focus", () => {
    if (canvas.matches(":focus-visible")) point({ row: 0, col: 0 });
  });

  canvas.addEventListener("keydown", (event) => {
    const cell = board.cursor ?? { row: 0, col: 0 };
    if (event.key in ARROWS) {
      const [down, right] = ARROWS[event.key];
      const next = { row: cell.row + down, col: cell.col + right };
      point(board.map.has(next) ? next : cell);
      board.centreOn(board.cursor);
    } else if ([" ", "Enter"].includes(event.key) && !event.ctrlKey && !event.metaKey) {
      apply(cell, adds(cell));
      point(cell);
    } else return;
    event.preventDefault();
  });
}

/** The cells on a line, so that a quick stroke leaves no gaps. */
function* cellsAfter(from, to) {
  const count = Math.max(Math.abs(to.row - from.row), Math.abs(to.col - from.col));
  for (let step = 1; step <= count; step += 1) {
    const along = (axis) => Math.round(from[axis] + ((to[axis] - from[axis]) * step) / count);
    yield { row: along("row"), col: along("col") };
  }
}
