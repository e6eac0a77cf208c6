// Where everything is at each moment of a plan, and the clock that runs through it.

const STEPS = { U: [-1, 0], D: [1, 0], L: [0, -1], R: [0, 1], W: [0, 0] };
const SLOWEST_RATE = 3.5; // steps a second
const LONGEST_SECONDS = 20;

export class Player {
  #frame = 0;

  constructor(onChange) {
    Object.assign(this, { onChange, tracks: [], steps: 0, time: 0, isPlaying: false });
  }

  load(paths) {
    this.tracks = paths.map(({ start, moves }) => {
      const [rows, cols] = [start.row, start.col].map((first) =>
        new Int32Array(moves.length + 1).fill(first),
      );
      for (let step = 0; step < moves.length; step += 1) {
        rows[step + 1] = rows[step] + STEPS[moves[step]][0];
        cols[step + 1] = cols[step] + STEPS[moves[step]][1];
      }
      return { rows, cols };
    });
    this.steps = paths[0]?.moves.length ?? 0;
    this.seek(0);
  }

  placeOf(mover, time = this.time) {
    const track = this.tracks[mover];
    if (!track) return null;
    const [before, after] = [Math.floor(time), Math.ceil(time)];
    const between = (values) => values[before] + (values[after] - values[before]) * (time - before);
    return { row: between(track.rows), col: between(track.cols) };
  }

  /** Pauses at a step. */
  seek(step) {
    cancelAnimationFrame(this.#frame);
    this.isPlaying = false;
    this.time = Math.min(Math.max(step, 0), this.steps);
    this.onChange();
  }

  play() {
    this.seek(this.time === this.steps ? 0 : this.time);
    this.isPlaying = true;
    const rate = Math.max(SLOWEST_RATE, this.steps / LONGEST_SECONDS);
    let last = null;
    const advance = (now) => {
      this.time += (rate * Math.min(now - (last ?? now), 250)) / 1000;
      last = now;
      if (this.time >= this.steps) return this.seek(this.steps);
      this.onChange();
      this.#frame = requestAnimationFrame(advance);
    };
    this.#frame = requestAnimationFrame(advance);
  }
}
