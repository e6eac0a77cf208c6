// A robot on a site. It drives what is released, in its own time, and works at its stops.

import { batteryWords, whyItWaits } from "./doings.js";
import { along, headingOn, isDrivenBackwards, turnBetween } from "./plan.js";

const LATENESS = 0.4; // each lane takes up to this share longer
const STEERING = 20; // degrees; a larger change of heading is a turn on the spot
const QUICK_TURN = 360; // degrees a second, at which a robot that turns at once is shown
const LARGEST_SHARE_OF_TURNING = 0.8; // of a lane's time

export class Robot {
  released = [];
  stops = [];
  halted = false;
  route = []; // the nodes after its release
  trouble = null; // the service's words, while it is stuck
  passed = 0; // nodes and stops so far, by which a late reply is brought up to date
  served = 0;
  finished = 0; // orders
  lowestLevel = 1;
  #plan;
  #given; // the fields that the page only hands back, or updates as the robot drives
  #forecast = {};
  #seconds = []; // that each released lane takes
  #driven = 0; // seconds on the first of those
  #dwelt = 0;
  #asked = new Map(); // seconds so far, by zone

  constructor(plan, fields, number) {
    const { id, at, type, radius = 0, footprint } = fields;
    Object.assign(this, { id, at, type, radius, footprint, number });
    this.#plan = plan;
    this.#given = { ...fields };
  }

  get #lane() {
    return this.released.length ? this.#plan.laneFor(this.type, this.at, this.released[0]) : null;
  }

  /** It turns first, and then drives. */
  get #progress() {
    const [standing, facing] = [this.#given.heading, headingOn(this.#lane, 0)];
    const turn = turnBetween(standing ?? facing, facing) || 0;
    const turning =
      Math.abs(turn) > STEERING ? Math.abs(turn) / (this.#given.turn_speed || QUICK_TURN) : 0;
    const turnSeconds = Math.min(turning, LARGEST_SHARE_OF_TURNING * this.#seconds[0]);
    if (this.#driven < turnSeconds)
      return { share: 0, heading: standing + (turn * this.#driven) / turnSeconds };
    const share = (this.#driven - turnSeconds) / (this.#seconds[0] - turnSeconds || 1);
    return { share, heading: headingOn(this.#lane, share) ?? standing };
  }

  get place() {
    return this.#lane ? along(this.#lane, this.#progress.share) : this.#plan.nodes.get(this.at);
  }

  get heading() {
    return this.#lane ? this.#progress.heading : this.#given.heading;
  }

  get isReversing() {
    return Boolean(this.#lane) && isDrivenBackwards(this.#lane);
  }

  get #isAtStop() {
    return !this.released.length && this.stops[0]?.node === this.at;
  }

  get #isCharging() {
    return this.#isAtStop && Boolean(this.stops[0].charge);
  }

  get #isStopped() {
    return this.halted || this.#given.battery?.level === 0;
  }

  get isBusy() {
    return !this.#isStopped && (this.released.length > 0 || this.#isAtStop);
  }

  get isWaiting() {
    const hasWork = this.stops.length || this.route.length || this.#forecast.waiting;
    return Boolean(hasWork) && !this.#isStopped && !this.isBusy;
  }

  get #goal() {
    const [stop] = this.stops;
    return stop?.zone ?? stop?.node ?? [...this.released, ...this.route].at(-1);
  }

  /** Where it is and where it goes, to stand after a reason. */
  get errand() {
    return ` at ${this.at}${this.#goal ? `, on its way to ${this.#goal}` : ""}`;
  }

  get #deed() {
    if (this.halted) return `is halted${this.errand}`;
    if (this.trouble) return `cannot get on${this.errand}: ${this.trouble}`;
    if (this.#lane) return `${this.isReversing ? "reverses" : "drives"} towards ${this.#goal}`;
    if (this.#isAtStop) return `${this.#isCharging ? "charges" : "works"} at ${this.at}`;
    if (this.isWaiting) return whyItWaits(this.#forecast, [...this.#asked.keys()]) + this.errand;
    return `has no work, and stands at ${this.at}`;
  }

  get doing() {
    return this.#deed + batteryWords(this.#given.battery?.level);
  }

  /** As /v1/dispatch takes it. Each door opens in its usual time. */
  get fields() {
    const { at, released } = this;
    const [first] = this.stops;
    const stops = this.#dwelt
      ? this.stops.with(0, { ...first, dwell: Math.max(first.dwell - this.#dwelt, 0) })
      : this.stops;
    const isGranted = ({ id, permit_seconds: usual }) => this.#asked.get(id) >= usual;
    const permits = this.#plan.zones.filter(isGranted).map(({ id }) => id);
    return { ...this.#given, at, released, stops, permits, halted: this.#isStopped };
  }

  /** `then` has its counts from when the request was made. */
  hear({ released, stops, memo }, forecast, then) {
    const passed = this.passed - then.passed;
    const lateSeconds = (_, index) =>
      (forecast.seconds[index] - (forecast.seconds[index - 1] ?? 0)) *
      (1 + LATENESS * Math.random());
    this.#seconds.push(...released.map(lateSeconds).slice(passed + this.released.length));
    this.released = released.slice(passed);
    const done = stops.filter(({ charge }) => !charge).slice(0, this.served - then.served);
    const [inHand] = this.stops;
    this.stops = stops.filter((stop) => !done.includes(stop));
    if (!this.#isAtStop || this.#isCharging) this.#dwelt = 0;
    if (this.#dwelt) this.stops[0] = inHand; // the reply has only the dwell that was left
    this.#given.memo = memo;
    this.#forecast = forecast;
    this.route = forecast.nodes.slice(released.length);
    this.#asked = new Map(
      (forecast.asks ?? []).map(({ zone }) => [zone, this.#asked.get(zone) ?? 0]),
    );
  }

  run(seconds) {
    this.#useBattery(seconds);
    for (const [zone, waited] of this.#asked) this.#asked.set(zone, waited + seconds);
    let left = seconds;
    while (left > 0 && this.isBusy && !this.#isCharging)
      left = this.#lane ? this.#drive(left) : this.#work(left);
  }

  #useBattery(seconds) {
    const { battery } = this.#given;
    if (!battery) return;
    const change = seconds / (this.#isCharging ? battery.charge_time : -battery.runtime);
    const level = Math.min(Math.max(battery.level + change, 0), 1);
    this.#given.battery = { ...battery, level };
    this.lowestLevel = Math.min(this.lowestLevel, level);
  }

  /** Gives the seconds that are left over. So does `#work`. */
  #drive(seconds) {
    this.#driven += seconds;
    const left = this.#driven - this.#seconds[0];
    if (left < 0) return 0;
    const heading = this.#lane.end_heading ?? headingOn(this.#lane, 1) ?? this.#given.heading;
    Object.assign(this.#given, { came_from: this.at, heading });
    [this.at, ...this.released] = this.released;
    this.#seconds.shift();
    this.#driven = 0;
    this.passed += 1;
    return left;
  }

  #work(seconds) {
    const [{ dwell = 0, order }, ...later] = this.stops;
    this.#dwelt += seconds;
    const left = this.#dwelt - dwell;
    if (left < 0) return 0;
    this.stops = later;
    this.#dwelt = 0;
    this.served += 1;
    if (order && later[0]?.order !== order) this.finished += 1;
    return left;
  }
}
