// A robot on a site. It drives what is released, in its own time, and works at its stops.

import { along, keyOf } from "./plan.js";

const LATENESS = 0.4; // each lane takes up to this share longer

export class Robot {
  released = [];
  stops = [];
  halted = false;
  route = []; // the nodes after its release
  waitsFor = [];
  passed = 0; // nodes and stops so far, by which a late reply is brought up to date
  served = 0;
  #memo = "";
  #task = null; // the lane or the stop in hand: its `seconds`, and how many are `done`
  #seconds = []; // that each released lane takes, as the service forecast it

  constructor(plan, { id, at, radius, speed }) {
    Object.assign(this, { plan, id, at, radius, speed });
  }

  get #lane() {
    return this.released.length ? this.plan.lanes.get(keyOf(this.at, this.released[0])) : null;
  }

  get place() {
    const share = this.#task ? this.#task.done / (this.#task.seconds || 1) : 0;
    return this.#lane ? along(this.#lane, share) : this.plan.nodes.get(this.at);
  }

  get #isAtStop() {
    return !this.released.length && this.stops[0]?.node === this.at;
  }

  /** As /v1/dispatch takes it. */
  get fields() {
    const { id, at, released, radius, speed, halted } = this;
    const task = this.#isAtStop && this.#task;
    const stops = task
      ? this.stops.with(0, { ...this.stops[0], dwell: task.seconds - task.done })
      : this.stops;
    return { id, at, released, radius, speed, halted, stops, memo: this.#memo };
  }

  /** `then` has its counts from when the request was made. */
  hear({ released, stops, memo }, route, then) {
    const passed = this.passed - then.passed;
    const seconds = released.map((_, index) => route.seconds[index] - (route.seconds[index - 1] ?? 0));
    this.#seconds.push(...seconds.slice(passed + this.released.length));
    this.released = released.slice(passed);
    this.stops = stops.slice(this.served - then.served);
    this.#memo = memo;
    this.route = route.nodes.slice(released.length);
    this.waitsFor = route.waits_for ?? [];
  }

  get isWaiting() {
    const hasWork = this.stops.length || this.route.length;
    return Boolean(hasWork) && !this.halted && !this.released.length && !this.#isAtStop;
  }

  run(seconds) {
    let left = seconds;
    while (!this.halted && (this.#lane || this.#isAtStop)) {
      this.#task ??= { seconds: this.#secondsOfTask(), done: 0 };
      this.#task.done += left;
      left = this.#task.done - this.#task.seconds;
      if (left < 0) return;
      this.#finishTask();
    }
  }

  #secondsOfTask() {
    if (!this.#lane) return this.stops[0].dwell ?? 0;
    return this.#seconds[0] * (1 + LATENESS * Math.random());
  }

  #finishTask() {
    this.#task = null;
    if (this.#lane) {
      [this.at, ...this.released] = this.released;
      this.#seconds.shift();
      this.passed += 1;
    } else {
      this.stops = this.stops.slice(1);
      this.served += 1;
    }
  }
}
