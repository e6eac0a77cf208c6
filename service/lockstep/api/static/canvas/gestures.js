// Turns a mouse, fingers and keys on the canvas into strokes, panning and zooming.

import { cellsAfter, isAt, plus } from "../document/cells.js";
import { isOnMap } from "../document/scene.js";
import { board } from "./board.js";

export const ZOOM_STEP = 1.6;
const WHEEL_PER_DOUBLING = 300; // pixels
const WHEEL_LINE = 33; // pixels, where a wheel counts in lines
const TAP_SLOP = 6; // pixels that a tap may slip
const ARROW_KEYS = {
  ArrowUp: { row: -1, col: 0 },
  ArrowDown: { row: 1, col: 0 },
  ArrowLeft: { row: 0, col: -1 },
  ArrowRight: { row: 0, col: 1 },
};

const distance = (one, other) =>
  Math.hypot(one.clientX - other.clientX, one.clientY - other.clientY);
const middleOf = (one, other) => ({
  clientX: (one.clientX + other.clientX) / 2,
  clientY: (one.clientY + other.clientY) / 2,
});

/**
 * `beginStroke(cell, pointer)` uses the tool there, and may give a function that takes further cells.
 * While `isLooking()`, a drag moves the view instead.
 */
export function attachGestures({ beginStroke, isLooking, onCursor }) {
  const begin = (cell, pointer) => isOnMap(board.scene, cell) && beginStroke(cell, pointer);
  const point = (cell) => {
    board.point(cell && isOnMap(board.scene, cell) ? cell : null);
    onCursor(board.cursor);
  };
  attachPointers(board.view, begin, isLooking, (event) => point(event && board.view.cellAt(event)));
  attachKeys(board, begin, point);
}

/** For a canvas on which a drag always moves the view. */
export function attachLooking(view, onTap, onPoint) {
  const tap = (_, pointer) => void onTap(pointer);
  attachPointers(view, tap, () => true, onPoint);
}

function attachPointers(view, begin, isLooking, point) {
  const { canvas } = view;
  const pointers = new Map();
  let press = null;

  /** A finger's stroke waits until it moves or lifts, since a second may join it in a pinch. */
  function start() {
    if (!press.hasBegun)
      Object.assign(press, { hasBegun: true, extend: begin(press.cell, press.event) });
  }

  function drag(event, before) {
    if (!press.hasBegun && distance(event, press.event) < TAP_SLOP) return;
    if (isLooking()) {
      press.hasBegun = true;
      view.panBy(event.clientX - before.clientX, event.clientY - before.clientY);
      return;
    }
    const cell = view.cellAt(event);
    if (isAt(cell, press.cell)) return;
    start();
    const passed = cellsAfter(press.cell, cell).filter((each) => isOnMap(board.scene, each));
    if (passed.length && press.extend) press.extend(passed);
    Object.assign(press, {
      cell,
      hasBegun: Boolean(press.extend) || isOnMap(board.scene, press.cell),
    });
  }

  function pinch(event, before) {
    const other = [...pointers.values()].find((each) => each !== event);
    const [from, to] = [middleOf(before, other), middleOf(event, other)];
    view.zoomBy(distance(event, other) / distance(before, other) || 1, view.placeAt(from));
    view.panBy(to.clientX - from.clientX, to.clientY - from.clientY);
  }

  canvas.addEventListener("pointerdown", (event) => {
    if (event.button !== 0) return;
    canvas.setPointerCapture(event.pointerId);
    pointers.set(event.pointerId, event);
    press = pointers.size === 1 ? { event, cell: view.cellAt(event) } : null;
    if (press && event.pointerType !== "touch" && !isLooking()) start();
    point(press?.event);
  });
  canvas.addEventListener("pointermove", (event) => {
    const before = pointers.get(event.pointerId);
    if (before) pointers.set(event.pointerId, event);
    if (before && pointers.size > 1) return pinch(event, before);
    if (before && press) drag(event, before);
    point(event);
  });
  for (const ending of ["pointerup", "pointercancel"]) {
    canvas.addEventListener(ending, (event) => {
      if (press && ending === "pointerup") start();
      pointers.delete(event.pointerId);
      press = null;
    });
  }
  canvas.addEventListener("pointerleave", () => point(null));
  canvas.addEventListener("wheel", (event) => zoomByWheel(view, event), { passive: false });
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
    } else if ([" ", "Enter"].includes(event.key)) begin((resting = here()));
    else return;
    point(resting);
    event.preventDefault();
  });
}

function zoomByWheel(view, event) {
  if (view.zoom === 1 && event.deltaY > 0 && !event.ctrlKey) return; // the page scrolls instead
  event.preventDefault();
  const pixels = event.deltaY * (event.deltaMode ? WHEEL_LINE : 1);
  view.zoomBy(2 ** (-pixels / WHEEL_PER_DOUBLING), view.placeAt(event));
}

/** For a key pressed anywhere but in a field. */
export function zoomByKey({ key }) {
  const { view } = board;
  const factor = { "+": ZOOM_STEP, "=": ZOOM_STEP, "-": 1 / ZOOM_STEP, 0: 0 }[key];
  const about = board.cursor ? plus(board.cursor, { row: 0.5, col: 0.5 }) : view.centre;
  if (factor !== undefined) view.zoomBy(factor, about);
}
