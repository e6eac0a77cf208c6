// The one state of the page, with undo and redo. A document is never changed, only replaced.
//
//   cases    problems as the API takes them, of which `index` is on show
//   example  the name of the example, until it is edited
//   source   the files that the problem was read from, if they can be read another way
//   reading  how those were read: `agent_count` and `cell_size`
//   given    the movers that the source gave, by which those that the user drew are known
//   aside    for each case, what it was in the other modes
//   site     a site, as `site.js` describes it, which is on show instead
//   id       the same for all that descend from one opened map
//   isEdited, isBare   whether it was drawn on, and whether it came with no agents
//   limit    the time limit that the user typed, which outlives any one problem

import { Watched } from "../watched.js";

const MOST_UNDOS = 200;

/** Whether the user would miss it: a drawing, or a site that is not an example. */
export const isWork = ({ example, site, isEdited = true }) => !example && Boolean(site || isEdited);

class Store extends Watched {
  /** Hears of each document that a change has cost the user, with words that say how. */
  losses = new Watched();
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

  /** A change that removes work of the user's. */
  overwrite(changes, words, gesture = null) {
    const lost = this.document;
    this.change(changes, gesture);
    this.losses.tell(lost, words);
  }

  open(cases, changes = {}, gesture = null) {
    const unread = { source: null, reading: {}, given: [], isBare: false };
    const undrawn = { aside: {}, isEdited: false };
    const fresh = { cases, index: 0, example: "", site: null, id: Math.random() };
    const all = { ...fresh, ...unread, ...undrawn, ...changes };
    const words = `Your ${this.document.site ? "site" : "drawing"} has been replaced.`;
    if (isWork(this.document)) this.overwrite(all, words, gesture);
    else this.change(all, gesture);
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
