// Draws the map on a canvas. One unit is one cell.

import { BODY, TARGET, WALL } from "./map.js";

// Okabe and Ito's colours, which colour-blind people can tell apart, each with the ink to write on it.
const COLOURS = ["#0072b2", "#e69f00", "#009e73", "#cc79a7", "#56b4e9", "#d55e00", "#d9c826"];
const INKS = ["#fff", "#111", "#fff", "#111", "#111", "#fff", "#111"];
const MOST_TRAILS = 30;
const LARGEST_CELL = 88;

const keyOf = ({ row, col }) => `${row},${col}`;

/** The cells whose labels an agent hides. It moves along one axis, so there are two at most. */
function cellsUnder({ row, col }) {
  return [Math.floor, Math.ceil]
    .map((round) => ({ row: round(row), col: round(col) }))
    .filter((cell) => Math.hypot(row - cell.row, col - cell.col) < 0.7);
}

export class Board {
  #layers = new Map();
  #isDue = false;

  constructor(canvas, player) {
    Object.assign(this, { canvas, player, pen: canvas.getContext("2d"), faults: [], cursor: null });
    new ResizeObserver(() => this.redraw()).observe(canvas);
    matchMedia("(prefers-color-scheme: dark)").addEventListener("change", () => this.refresh());
  }

  show(map) {
    Object.assign(this, {
      map,
      zoom: 1,
      centre: { x: map.cols / 2, y: map.rows / 2 },
      cursor: null,
    });
    this.refresh();
  }

  /** Call after the map's cells have changed. */
  refresh() {
    this.#layers.clear();
    this.redraw();
  }

  redraw() {
    if (this.#isDue || !this.map) return;
    this.#isDue = true;
    requestAnimationFrame(() => {
      this.#isDue = false;
      this.draw();
    });
  }

  /** Pixels per cell. */
  get scale() {
    const { canvas, map } = this;
    const fit = Math.min((canvas.clientWidth - 4) / map.cols, (canvas.clientHeight - 4) / map.rows);
    return Math.min(fit, LARGEST_CELL) * this.zoom;
  }

  zoomBy(factor) {
    this.zoom = Math.max(1, this.zoom * Math.min(factor, (2 * LARGEST_CELL) / this.scale));
    this.panBy(0, 0);
  }

  panBy(right, down) {
    const within = (value, cells, pixels) => {
      const margin = Math.min(cells, pixels / this.scale) / 2;
      return Math.min(Math.max(value, margin), cells - margin);
    };
    this.centre.x = within(
      this.centre.x - right / this.scale,
      this.map.cols,
      this.canvas.clientWidth,
    );
    this.centre.y = within(
      this.centre.y - down / this.scale,
      this.map.rows,
      this.canvas.clientHeight,
    );
    this.redraw();
  }

  centreOn({ row, col }) {
    this.centre = { x: col + 0.5, y: row + 0.5 };
    this.panBy(0, 0);
  }

  cellAt({ clientX, clientY }) {
    const box = this.canvas.getBoundingClientRect();
    return {
      row: Math.floor(this.centre.y + (clientY - box.top - box.height / 2) / this.scale),
      col: Math.floor(this.centre.x + (clientX - box.left - box.width / 2) / this.scale),
    };
  }

  draw() {
    const { canvas, pen, map } = this;
    const [width, height] = [canvas.clientWidth, canvas.clientHeight].map((n) =>
      Math.round(n * devicePixelRatio),
    );
    if (canvas.width !== width || canvas.height !== height)
      Object.assign(canvas, { width, height });
    const unit = this.scale * devicePixelRatio;
    pen.resetTransform();
    pen.clearRect(0, 0, width, height);
    pen.setTransform(
      unit,
      0,
      0,
      unit,
      width / 2 - this.centre.x * unit,
      height / 2 - this.centre.y * unit,
    );
    Object.assign(pen, { imageSmoothingEnabled: unit < 1, lineJoin: "round", lineCap: "round" });

    this.#drawFloor();
    this.#drawTrails();
    if (map.mode === "body") this.#drawBody();
    else this.#drawAgents();
    for (const cell of this.faults) this.#frame(cell, this.#theme("bad"), 4);
    if (this.cursor) this.#frame(this.cursor, this.#theme("accent"), 2);
  }

  #theme(name) {
    return getComputedStyle(this.canvas).getPropertyValue(`--${name}`);
  }

  /** A picture with one pixel per cell, so that a map of any size is one call to draw. */
  #layer(flag, colour) {
    if (!this.#layers.has(flag)) {
      const { rows, cols, cells } = this.map;
      const pen = new OffscreenCanvas(cols, rows).getContext("2d");
      const image = pen.createImageData(cols, rows);
      for (let index = 0; index < cells.length; index += 1)
        if (cells[index] & flag) image.data[4 * index + 3] = 255;
      pen.putImageData(image, 0, 0);
      Object.assign(pen, { globalCompositeOperation: "source-in", fillStyle: colour }).fillRect(
        0,
        0,
        cols,
        rows,
      );
      this.#layers.set(flag, pen.canvas);
    }
    return this.#layers.get(flag);
  }

  #drawFloor() {
    const { pen } = this;
    const { rows, cols } = this.map;
    pen.fillStyle = this.#theme("floor");
    pen.fillRect(0, 0, cols, rows);
    this.#stroke(this.#theme("lines"), 1 / this.scale, () => {
      for (let row = 0; row <= rows && this.scale > 7; row += 1) pen.rect(0, row, cols, 0);
      for (let col = 0; col <= cols && this.scale > 7; col += 1) pen.rect(col, 0, 0, rows);
    });
    this.#stroke(this.#theme("line"), 2 / this.scale, () => pen.rect(0, 0, cols, rows));
    pen.drawImage(this.#layer(WALL, this.#theme("wall")), 0, 0);
  }

  #drawTrails() {
    const { pen, player } = this;
    if (player.tracks.length > MOST_TRAILS || player.steps > 5000) return;
    const lanes = Math.min(player.tracks.length, 5);
    pen.globalAlpha = 0.45;
    player.tracks.forEach(({ rows, cols }, mover) => {
      const lane = 0.5 + 0.11 * ((mover % lanes) - (lanes - 1) / 2); // so that shared ways stay apart
      this.#stroke(COLOURS[mover % COLOURS.length], Math.max(0.06, 1.5 / this.scale), () => {
        rows.forEach((row, step) => pen.lineTo(cols[step] + lane, row + lane));
      });
    });
    pen.globalAlpha = 1;
  }

  #drawBody() {
    const [now, start] = [this.player.placeOf(0), this.player.placeOf(0, 0)];
    this.pen.drawImage(this.#layer(TARGET, COLOURS[1]), 0, 0);
    this.pen.globalAlpha = 0.85;
    this.pen.drawImage(
      this.#layer(BODY, COLOURS[0]),
      now ? now.col - start.col : 0,
      now ? now.row - start.row : 0,
    );
    this.pen.globalAlpha = 1;
  }

  #drawAgents() {
    const { pen, scale } = this;
    const { agents } = this.map;
    const places = agents.map((agent, index) => this.player.placeOf(index) ?? agent.start);
    const radius = Math.max(0.34, 2 / scale);
    pen.globalAlpha = agents.length > MOST_TRAILS ? 0.45 : 1;
    COLOURS.forEach((colour, first) => {
      this.#stroke(colour, Math.max(0.06, 1 / scale), () => {
        for (let index = first; index < agents.length; index += COLOURS.length) {
          const { goal } = agents[index];
          if (goal) pen.rect(goal.col + 0.1, goal.row + 0.1, 0.8, 0.8);
        }
      });
    });
    pen.globalAlpha = 1;
    places.forEach((place, index) => {
      if (!place) return;
      pen.fillStyle = COLOURS[index % COLOURS.length];
      pen.beginPath();
      pen.arc(place.col + 0.5, place.row + 0.5, radius, 0, 2 * Math.PI);
      pen.fill();
    });
    if (scale < 24) return;
    const covered = new Set(places.filter(Boolean).flatMap(cellsUnder).map(keyOf));
    agents.forEach(({ id, goal }, index) => {
      const label = [...id].length > 3 ? String(index) : id;
      if (goal && !covered.has(keyOf(goal)))
        this.#write(label.toUpperCase(), goal, COLOURS[index % COLOURS.length]);
      if (places[index]) this.#write(label, places[index], INKS[index % INKS.length]);
    });
  }

  #write(text, { row, col }, colour) {
    const { pen } = this;
    pen.save();
    pen.translate(col + 0.5, row + 0.52);
    pen.scale(0.01, 0.01); // browsers round very small font sizes
    const font = `600 ${text.length > 2 ? 27 : 38}px system-ui, sans-serif`;
    Object.assign(pen, {
      fillStyle: colour,
      font,
      textAlign: "center",
      textBaseline: "middle",
    }).fillText(text, 0, 0);
    pen.restore();
  }

  #frame({ row, col }, colour, pixels) {
    const spill = Math.max(0, (14 / this.scale - 1) / 2); // so that it shows on a large map too
    this.#stroke(colour, pixels / this.scale, () =>
      this.pen.rect(col - spill, row - spill, 1 + 2 * spill, 1 + 2 * spill),
    );
  }

  #stroke(colour, lineWidth, trace) {
    Object.assign(this.pen, { strokeStyle: colour, lineWidth }).beginPath();
    trace();
    this.pen.stroke();
  }
}
