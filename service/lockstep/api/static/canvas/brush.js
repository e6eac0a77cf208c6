// The canvas's pen for one frame, with the page's colours. One unit is one cell.

const THEME = ["floor", "wall", "lines", "line", "ink", "faint", "accent", "good", "warn", "bad"];

export function readColours(element) {
  const style = getComputedStyle(element);
  const read = (name) => style.getPropertyValue(`--${name}`).trim();
  const [movers, inks] = ["movers", "mover-inks"].map((name) => read(name).split(" "));
  return {
    ...Object.fromEntries(THEME.map((name) => [name, read(name)])),
    mover: (index) => movers[index % movers.length],
    inkOn: (index) => inks[index % inks.length],
  };
}

export class Brush {
  constructor(canvas, view, colours) {
    const [width, height] = [view.width, view.height].map((n) => Math.round(n * devicePixelRatio));
    if (canvas.width !== width || canvas.height !== height)
      Object.assign(canvas, { width, height });
    const { scale, bounds, centre } = view;
    const [pen, unit] = [canvas.getContext("2d"), scale * devicePixelRatio];
    pen.resetTransform();
    pen.clearRect(0, 0, width, height);
    pen.setTransform(
      unit,
      0,
      0,
      unit,
      width / 2 - centre.col * unit,
      height / 2 - centre.row * unit,
    );
    Object.assign(pen, { imageSmoothingEnabled: unit < 1, lineJoin: "round", lineCap: "round" });
    Object.assign(pen, { textAlign: "center", textBaseline: "middle" });
    Object.assign(this, { pen, colours, scale, bounds });
  }

  /** A length in cells that is at least so many pixels. */
  atLeast(cells, pixels) {
    return Math.max(cells, pixels / this.scale);
  }

  sees({ row, col }, reach = 1) {
    const { top, left, bottom, right } = this.bounds;
    return row + reach > top && row - reach < bottom && col + reach > left && col - reach < right;
  }

  /** Traces a square about the middle of a cell. */
  square({ row, col }, side) {
    this.pen.rect(col + 0.5 - side / 2, row + 0.5 - side / 2, side, side);
  }

  circle({ row, col }, radius) {
    this.pen.arc(col + 0.5, row + 0.5, radius, 0, 2 * Math.PI);
  }

  stroke(strokeStyle, lineWidth, trace, globalAlpha = 1) {
    Object.assign(this.pen, { strokeStyle, lineWidth, globalAlpha }).beginPath();
    trace(this.pen);
    this.pen.stroke();
    this.pen.globalAlpha = 1;
  }

  fill(fillStyle, trace, globalAlpha = 1) {
    Object.assign(this.pen, { fillStyle, globalAlpha }).beginPath();
    trace(this.pen);
    this.pen.fill();
    this.pen.globalAlpha = 1;
  }

  /** Draws with the middle of a cell as the origin, turned by some quarters. */
  about({ row, col }, quarters, draw) {
    this.pen.save();
    this.pen.translate(col + 0.5, row + 0.5);
    this.pen.rotate((quarters * Math.PI) / 2);
    draw(this.pen);
    this.pen.restore();
  }

  /** Text of one size at any zoom, about a point. */
  caption(text, { row, col }, fillStyle) {
    const { pen, scale } = this;
    pen.save();
    pen.translate(col, row);
    pen.scale(1 / scale, 1 / scale);
    Object.assign(pen, { fillStyle, font: "600 11px system-ui, sans-serif" });
    pen.fillText(text, 0, 0.5);
    pen.restore();
  }

  write(text, place, fillStyle) {
    const size = Math.round(100 * this.atLeast(0.38, 9) * (text.length > 2 ? 0.7 : 1));
    this.about(place, 0, (pen) => {
      pen.scale(0.01, 0.01); // browsers round very small font sizes
      Object.assign(pen, { fillStyle, font: `600 ${size}px system-ui, sans-serif` });
      pen.fillText(text, 0, 2);
    });
  }
}
