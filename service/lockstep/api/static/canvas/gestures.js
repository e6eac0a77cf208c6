// Gives the board its cursor, and turns pointers and keys on it into strokes.

import { plus } from "../document/cells.js";
import { isOnMap } from "../document/scene.js";
import { board } from "./board.js";
import { ARROW_KEYS, USE_KEYS, ZOOM_KEYS } from "./keys.js";
import { attachPointers } from "./pointers.js";

/**
 * `beginStroke(cell, place)` uses the tool there, and may give a function that takes further cells.
 * While `isLooking()`, a drag moves the view instead.
 */
export function attachGestures({ beginStroke, isLooking, onCursor }) {
  const isOnBoard = (cell) => isOnMap(board.scene, cell);
  const begin = (cell, place) => isOnBoard(cell) && beginStroke(cell, place);
  const point = (cell) => {
    board.point(cell && isOnBoard(cell) ? cell : null);
    onCursor(board.cursor);
  };
  attachPointers(board.view, {
    begin,
    isLooking,
    isOnMap: isOnBoard,
    point: (event) => point(event && board.view.cellAt(event)),
  });
  attachKeys(board, begin, point);
}

function attachKeys({ canvas, view }, begin, point) {
  let resting = { row: 0, col: 0 }; // where the cursor was when the map lost the focus
  const here = () => board.cursor ?? (isOnMap(board.scene, resting) ? resting : { row: 0, col: 0 });

  canvas.addEventListener("focus", () => canvas.matches(":focus-visible") && point(here()));
  canvas.addEventListener("blur", () => {
    resting = here();
    point(null);
  });
  canvas.addEventListener("keydown", (event) => {
    if (event.ctrlKey || event.metaKey) return;
    if (event.key in ARROW_KEYS) {
      const next = plus(here(), ARROW_KEYS[event.key]);
      resting = isOnMap(board.scene, next) ? next : here();
      view.centreOn(resting);
    } else if (USE_KEYS.includes(event.key)) begin((resting = here()));
    else return;
    point(resting);
    event.preventDefault();
  });
}

/** For a key pressed anywhere but in a field. */
export function zoomByKey({ key }) {
  const { view } = board;
  const factor = ZOOM_KEYS[key];
  const about = board.cursor ? plus(board.cursor, { row: 0.5, col: 0.5 }) : view.centre;
  if (factor !== undefined) view.zoomBy(factor, about);
}
