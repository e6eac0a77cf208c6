// The part of the map that the canvas shows. A place is {row, col}, and may be fractional.

import { boundsOf } from "../document/cells.js";
import { Watched } from "../watched.js";

// In pixels.
const LARGEST_CELL = 88;
const CLEAR_CELL = 20;
const MARGIN = 4;

export class View extends Watched {
  rows = 1;
  cols = 1;
  zoom = 1;
  centre = { row: 0.5, col: 0.5 };

  constructor(canvas) {
    super();
    this.canvas = canvas;
    this.#measure();
    new ResizeObserver(() => {
      this.#measure();
      this.centreOn(this.centre);
    }).observe(canvas);
  }

  #measure() {
    Object.assign(this, { width: this.canvas.clientWidth, height: this.canvas.clientHeight });
  }

  #scaleToFit(rows, cols) {
    const [width, height] = [this.width, this.height].map((pixels) => Math.max(pixels - MARGIN, 1));
    return Math.min(width / cols, height / rows, LARGEST_CELL);
  }

  /** Pixels per cell. */
  get scale() {
    return this.#scaleToFit(this.rows, this.cols) * this.zoom;
  }

  get bounds() {
    const [down, across] = [this.height, this.width].map((pixels) => pixels / this.scale / 2);
    const { row, col } = this.centre;
    return { top: row - down, bottom: row + down, left: col - across, right: col + across };
  }

  fit({ rows, cols } = this) {
    Object.assign(this, { rows, cols, zoom: 1 });
    this.centreOn({ row: rows / 2, col: cols / 2 });
  }

  centreOn({ row, col }) {
    const within = (value, cells, pixels) => {
      const margin = Math.min(cells, pixels / this.scale) / 2;
      return Math.min(Math.max(value, margin), cells - margin);
    };
    this.centre = {
      row: within(row, this.rows, this.height),
      col: within(col, this.cols, this.width),
    };
    this.tell();
  }

  panBy(right, down) {
    const { centre, scale } = this;
    this.centreOn({ row: centre.row - down / scale, col: centre.col - right / scale });
  }

  /** The place `about` stays where it is on the screen. */
  zoomBy(factor, about = this.centre) {
    const before = this.zoom;
    this.zoom = Math.max(1, before * Math.min(factor, (2 * LARGEST_CELL) / this.scale));
    const along = (axis) => about[axis] + ((this.centre[axis] - about[axis]) * before) / this.zoom;
    this.centreOn({ row: along("row"), col: along("col") });
  }

  /** Shows all of these cells, and near enough to be made out if they allow it. */
  frame(cells) {
    const { top, left, bottom, right } = boundsOf(cells);
    const widest = this.#scaleToFit(bottom - top + 2, right - left + 2);
    this.zoomBy(Math.min(Math.max(this.scale, CLEAR_CELL), widest) / this.scale);
    this.centreOn({ row: (top + bottom) / 2, col: (left + right) / 2 });
  }

  placeAt({ clientX, clientY }) {
    const { top, left, width, height } = this.canvas.getBoundingClientRect();
    return {
      row: this.centre.row + (clientY - top - height / 2) / this.scale,
      col: this.centre.col + (clientX - left - width / 2) / this.scale,
    };
  }

  cellAt(pointer) {
    const { row, col } = this.placeAt(pointer);
    return { row: Math.floor(row), col: Math.floor(col) };
  }
}
