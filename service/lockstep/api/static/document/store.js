// The one state of the page, with undo and redo. A document is never changed, only replaced.
//
//   cases    problems as the API takes them, of which `index` is on show
//   example  the name of the example, until it is edited
//   source   the files that the problem was read from, if they can be read another way
//   reading  how those were read: `agent_count`, `cell_size`, or one `fleet` of the `fleets`
//   site     a `layout` with a number of `robots` and their `radius`, which is on show instead
//   id       the same for all that descend from one opened map
//   isEdited, isBare, isOfPlan   whether it was drawn on; came with no agents; has a plan's
//   limit    the time limit that the user typed, which outlives any one problem

import { Watched } from "../watched.js";

const MOST_UNDOS = 200;

class Store extends Watched {
  document = { cases: [{}], index: 0, example: "", source: null, reading: {}, limit: null };
  #past = [];
  #future = [];
  #gesture = null;

  get problem() {
    return this.document.cases[this.document.index];
  }

  get request() {
    const { limit } = this.document;
    return limit ? { ...this.problem, time_limit_ms: limit } : this.problem;
  }

  get canUndo() {
    return this.#past.length > 0;
  }

  get canRedo() {
    return this.#future.length > 0;
  }

  /** Changes in a row that name one `gesture`, such as a stroke, are undone together. */
  change(changes, gesture = null) {
    if (!gesture || gesture !== this.#gesture)
      this.#past = [...this.#past, this.document].slice(-MOST_UNDOS);
    this.#future = [];
    this.#become({ ...this.document, ...changes }, gesture);
  }

  open(cases, changes = {}, gesture = null) {
    const unread = { source: null, reading: {}, isEdited: false, isBare: false, isOfPlan: false };
    const fresh = { cases, index: 0, example: "", site: null, id: Math.random(), ...unread };
    this.change({ ...fresh, ...changes }, gesture);
  }

  /** As a part of the last change, which is undone with it. */
  amend(changes) {
    this.#become({ ...this.document, ...changes });
  }

  revise(problem, changes = {}, gesture = null) {
    const { cases, index } = this.document;
    this.change({ cases: cases.with(index, problem), ...changes }, gesture);
  }

  undo() {
    this.#travel(this.#past, this.#future);
  }

  redo() {
    this.#travel(this.#future, this.#past);
  }

  #travel(from, to) {
    if (!from.length) return;
    to.push(this.document);
    this.#become(from.pop());
  }

  #become(document, gesture = null) {
    this.document = document;
    this.#gesture = gesture;
    this.tell();
  }
}

export const store = new Store();
