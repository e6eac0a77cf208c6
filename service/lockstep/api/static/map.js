// The map that is being edited, and how it goes to and from the API's JSON.

export const WALL = 1;
export const BODY = 2;
export const TARGET = 4;

const BODY_MARKS = { O: WALL, D: BODY, Q: TARGET };
const isAt = (place, cell) => place?.row === cell.row && place?.col === cell.col;
const isCell = (value) => Number.isInteger(value?.row) && Number.isInteger(value?.col);
const listOf = (value) => (Array.isArray(value) ? value : []);

export class GridMap {
  constructor(mode, rows, cols) {
    Object.assign(this, { mode, rows, cols, cells: new Uint8Array(rows * cols), agents: [] });
    this.original = null; // sent as it is until an edit, so that the service reports its faults
  }

  /** Reads as much as can be drawn. Judging the problem is the service's job. */
  static from(problem) {
    const grid = listOf(problem.grid).map(String);
    const cols = grid.reduce((widest, row) => Math.max(widest, row.length), 1);
    if (grid.length * cols > 1 << 26) throw new Error("this map is too large to draw");
    const map = new GridMap(problem.mode === "body" ? "body" : "ghost", grid.length || 1, cols);
    const lettered = new Map();
    grid.forEach((text, row) => {
      for (const { 0: mark, index: col } of text.matchAll(/[^. ]/g)) {
        if (mark === "#" || mark === "@") map.cells[row * cols + col] = WALL;
        else if (map.mode === "body")
          map.cells[row * cols + col] = BODY_MARKS[mark.toUpperCase()] ?? 0;
        else if (/[a-z]/i.test(mark)) {
          const id = mark.toLowerCase();
          lettered.set(id, {
            id,
            ...lettered.get(id),
            [id === mark ? "start" : "goal"]: { row, col },
          });
        }
      }
    });
    const listed = listOf(problem.agents).map((agent, index) => ({
      id: String(agent?.id ?? index),
      start: isCell(agent?.start) ? agent.start : undefined,
      goal: isCell(agent?.goal) ? agent.goal : undefined,
    }));
    map.agents = listed.length ? listed : [...lettered.keys()].sort().map((id) => lettered.get(id));
    for (const [cells, flag] of [
      [problem.body, BODY],
      [problem.targets, TARGET],
    ]) {
      for (const cell of listOf(cells))
        if (isCell(cell) && map.has(cell)) map.cells[map.index(cell)] |= flag;
    }
    map.original = problem;
    return map;
  }

  toProblem() {
    if (this.original) return this.original;
    const grid = Array.from({ length: this.rows }, (_, row) =>
      Array.from(this.cells.subarray(row * this.cols, (row + 1) * this.cols), (cell) =>
        cell & WALL ? "#" : ".",
      ).join(""),
    );
    if (this.mode === "ghost") return { mode: "ghost", grid, agents: structuredClone(this.agents) };
    return { mode: "body", grid, body: this.cellsWith(BODY), targets: this.cellsWith(TARGET) };
  }

  has({ row, col }) {
    return row >= 0 && row < this.rows && col >= 0 && col < this.cols;
  }

  index({ row, col }) {
    return row * this.cols + col;
  }

  cellsWith(flag) {
    const found = [];
    this.cells.forEach((cell, index) => {
      if (cell & flag) found.push({ row: Math.floor(index / this.cols), col: index % this.cols });
    });
    return found;
  }

  get agentWithoutGoal() {
    return this.agents.find((agent) => !agent.goal);
  }

  setFlag(cell, flag, isOn) {
    this.original = null;
    const others = this.cells[this.index(cell)] & ~flag;
    this.cells[this.index(cell)] = isOn ? others | flag : others;
  }

  erase(cell) {
    this.setFlag(cell, WALL | BODY | TARGET, false);
    this.agents = this.agents.filter(
      (agent) => !isAt(agent.start, cell) && !isAt(agent.goal, cell),
    );
  }

  /** Places a goal if an agent lacks one, and else the start of a new agent. */
  placeAgent(cell) {
    this.original = null;
    if (this.agentWithoutGoal) {
      this.agentWithoutGoal.goal = cell;
      return;
    }
    const taken = new Set(this.agents.map((agent) => agent.id));
    const nameOf = (number) => (number < 26 ? String.fromCharCode(97 + number) : String(number));
    let number = 0;
    while (taken.has(nameOf(number))) number += 1;
    this.agents.push({ id: nameOf(number), start: cell });
  }

  describe(cell) {
    const flags = this.cells[this.index(cell)];
    const things = [flags & WALL && "wall", flags & BODY && "body", flags & TARGET && "target"];
    for (const { id, start, goal } of this.agents) {
      things.push(isAt(start, cell) && `start of ${id}`, isAt(goal, cell) && `goal of ${id}`);
    }
    return [`row ${cell.row}, col ${cell.col}`, ...things.filter(Boolean)].join(" · ");
  }

  /** The cells that an error report speaks of, in its words or by its pointers. */
  cellsAtFault(report) {
    return (report.errors ?? []).flatMap(({ pointer, detail }) => {
      const named = [...detail.matchAll(/row (\d+), col (\d+)/g)];
      if (named.length)
        return named.map(([, row, col]) => ({ row: Number(row), col: Number(col) }));
      const [, list, index] = pointer.split("/");
      if (list === "agents") return this.agents[index]?.start ?? [];
      if (list !== "grid" || index === undefined) return [];
      return Array.from({ length: Math.min(this.cols, 500) }, (_, col) => ({
        row: Number(index),
        col,
      }));
    });
  }
}
