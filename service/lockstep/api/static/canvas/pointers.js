// Turns a mouse and fingers on a canvas into taps, strokes, panning and zooming.

import { cellsAfter, isAt } from "../document/cells.js";

const WHEEL_PER_DOUBLING = 300; // pixels
const WHEEL_LINE = 33; // pixels, where a wheel counts in lines
const TAP_SLOP = 6; // pixels that a tap may slip

const distance = (one, other) =>
  Math.hypot(one.clientX - other.clientX, one.clientY - other.clientY);
const middleOf = (one, other) => ({
  clientX: (one.clientX + other.clientX) / 2,
  clientY: (one.clientY + other.clientY) / 2,
});

/**
 * `begin(cell, place)` is called for where a press began, and may give a function that takes
 * further cells. While `isLooking()`, a drag moves the view instead. `point` hears of each move.
 */
export function attachPointers(view, { begin, isLooking, isOnMap, point }) {
  const { canvas } = view;
  const pointers = new Map();
  let press = null;

  /** A finger's stroke waits until it moves or lifts, since a second may join it in a pinch. */
  function start() {
    if (!press.hasBegun)
      Object.assign(press, { hasBegun: true, extend: begin(press.cell, press.place) });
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
    const passed = cellsAfter(press.cell, cell).filter(isOnMap);
    if (passed.length && press.extend) press.extend(passed);
    Object.assign(press, {
      cell,
      hasBegun: Boolean(press.extend) || isOnMap(press.cell),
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
    // The place is taken now, since the page may shift before the pointer lifts.
    const [cell, place] = [view.cellAt(event), view.placeAt(event)];
    press = pointers.size === 1 ? { event, cell, place } : null;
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
  canvas.addEventListener(
    "pointerleave",
    ({ pointerType }) => pointerType === "touch" || point(null),
  );
  canvas.addEventListener("wheel", (event) => zoomByWheel(view, event), { passive: false });
}

function zoomByWheel(view, event) {
  if (view.zoom === 1 && event.deltaY > 0 && !event.ctrlKey) return; // the page scrolls instead
  event.preventDefault();
  const pixels = event.deltaY * (event.deltaMode ? WHEEL_LINE : 1);
  view.zoomBy(2 ** (-pixels / WHEEL_PER_DOUBLING), view.placeAt(event));
}
