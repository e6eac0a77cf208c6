// What is on the canvas: a scene, the plan that plays on it, and what is marked or picked.

import { cellsOf } from "../document/cells.js";
import { holds, sceneOf } from "../document/scene.js";
import { Watched } from "../watched.js";
import { Brush, readColours } from "./brush.js";
import { drawFloor, WallPicture } from "./floor.js";
import { drawMovers, posesOf } from "./movers.js";
import { Player } from "./player.js";
import { View } from "./view.js";

const FINGERTIP = 16; // pixels
const SMALLEST_FRAME = 14; // pixels, so that a mark shows on a large map too

class Board extends Watched {
  scene = sceneOf({});
  paths = null;
  marks = [];
  cursor = null;
  player = new Player();
  #pickedId = null;
  #walls = new WallPicture();
  #isDue = false;

  constructor(canvas) {
    super();
    Object.assign(this, { canvas, view: new View(canvas), colours: readColours(canvas) });
    this.view.watch(() => this.redraw());
    this.player.watch(() => this.#follow());
    matchMedia("(prefers-color-scheme: dark)").addEventListener("change", () => {
      this.colours = readColours(canvas);
      this.redraw();
    });
  }

  get picked() {
    return this.scene.movers.find(({ id }) => id === this.#pickedId);
  }

  /** Without `paths`, the scene stands still. */
  show(scene, paths = null) {
    const isResized = scene.rows !== this.view.rows || scene.cols !== this.view.cols;
    Object.assign(this, { scene, paths, marks: [] });
    if (isResized) this.reset();
    this.player.load(paths ?? []);
    this.tell();
  }

  /** Changes the floor under a plan that goes on playing. */
  showGrid(grid) {
    this.scene = { ...this.scene, grid };
    this.redraw();
  }

  reset() {
    this.cursor = null;
    this.view.fit(this.scene);
    this.pick(null);
  }

  mark(cells) {
    this.marks = cells;
    if (cells.length) this.view.frame(cells);
    this.redraw();
  }

  point(cell) {
    this.cursor = cell;
    this.redraw();
  }

  pick(mover) {
    this.#pickedId = mover?.id;
    this.redraw();
    this.tell();
  }

  /** Where the picked mover is now. */
  get pickedPlace() {
    const { picked, player } = this;
    return picked && posesOf({ movers: [picked] }, player)[0]?.place;
  }

  moverAt(cell) {
    const covers = ({ mover, place: { row, col }, quarters }) =>
      holds(
        cellsOf(mover, { row: Math.round(row), col: Math.round(col) }, Math.round(quarters)),
        cell,
      );
    return posesOf(this.scene, this.player).find(covers)?.mover;
  }

  /** The one on the cell of a place, or else the nearest within a fingertip. */
  moverNear({ row, col }) {
    const away = ({ place }) => Math.hypot(place.row + 0.5 - row, place.col + 0.5 - col);
    const reach = 0.5 + FINGERTIP / this.view.scale;
    const near = posesOf(this.scene, this.player).filter((pose) => away(pose) < reach);
    return (
      this.moverAt({ row: Math.floor(row), col: Math.floor(col) }) ??
      near.sort((one, other) => away(one) - away(other))[0]?.mover
    );
  }

  #follow() {
    const place = this.paths && this.pickedPlace;
    if (place) this.view.centreOn({ row: place.row + 0.5, col: place.col + 0.5 });
    this.redraw();
  }

  redraw() {
    if (this.#isDue) return;
    this.#isDue = true;
    requestAnimationFrame(() => {
      this.#isDue = false;
      this.#draw();
    });
  }

  #draw() {
    if (!this.view.width) return; // a site is on show
    const { scene, colours, marks, cursor } = this;
    const brush = new Brush(this.canvas, this.view, colours);
    const frame = (cells, colour, pixels) =>
      brush.stroke(colour, pixels / brush.scale, () => {
        for (const cell of cells) brush.square(cell, brush.atLeast(1, SMALLEST_FRAME));
      });
    drawFloor(brush, scene, this.#walls);
    drawMovers(brush, scene, this.player, this.picked);
    if (cursor) frame([cursor], colours.accent, 2);
    frame(marks, colours.bad, 4);
  }
}

export const board = new Board(document.getElementById("board"));
