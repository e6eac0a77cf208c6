// The work of a live shift: random orders, from anywhere on the floor to a station.

import { anyOf, shuffled } from "../chance.js";
import { cellsOf, spelled } from "./cells.js";
import { paintFloor } from "./edits.js";
import { errandOf } from "./faults.js";
import { largestRoom } from "./rooms.js";
import { isFloor, isWall } from "./scene.js";

const CELLS_PER_ROBOT = 25;
const MOST_ROBOTS = 40; // that are placed on a floor which has none
const ROBOTS_PER_STATION = 4;
const IDLE_STEPS = 8; // after which a robot that takes no order is sent somewhere
const REMEMBERED_STEPS = 30; // for which an order that no robot could do is shown
const STUCK_STEPS = 3; // after which it is not just one stop that is out of reach

export class Shift {
  steps = 0;
  served = 0;
  finished = 0;
  lastServed = 0; // the step
  lastFinished = 0;
  #hopeless = []; // orders that no robot could do: the service's `detail`, and the `step`
  #shutStations = [];
  #orders = [];
  #dealt = 0;
  #idle = new Map(); // steps in a row, by id
  #stuck = new Map(); // by id: the service's reason, and for how many steps
  #grid = null;
  #room = null;
  #ownStations = [];

  /** The floor's own movers work it, or if it has none, some new ones. */
  constructor(scene) {
    const movers = scene.mode === "body" ? [] : scene.movers.filter(({ start }) => start);
    const room = shuffled(largestRoom(scene, movers).cells);
    if (room.length < 2) throw new Error("a shift needs some floor to drive on");
    const count = Math.min(Math.ceil(room.length / CELLS_PER_ROBOT), MOST_ROBOTS);
    const placed = room.slice(0, count).map((start, index) => ({ id: String(index + 1), start }));
    this.robots = (movers.length ? movers : placed).map(
      ({ id, start, shape, heading, drive, stops = [] }) => ({
        id,
        start,
        shape,
        heading,
        drive,
        stops,
      }),
    );
    this.closures = scene.closures;
  }

  stationsOn = (scene) =>
    scene.zones.length ? scene.zones : [{ id: "station", cells: this.#ownStations }];

  /** Those that have been stuck for a while, each with its `detail`. */
  get stuck() {
    return [...this.#stuck.values()].filter(({ steps }) => steps >= STUCK_STEPS);
  }

  /** Words for the work that cannot be done. */
  get lostWork() {
    const stations = this.#shutStations.map(
      (cell) => `the station at ${spelled(cell)} cannot be reached, or cannot be left`,
    );
    return [...stations, ...this.#hopeless.map(({ detail }) => detail)];
  }

  /** The next call. Work that a wall or an arrow has spoiled gives way to other work. */
  request(scene) {
    if (scene.grid !== this.#grid) this.#survey(scene);
    const isSound = ({ stops }) => stops.every(({ cell }) => this.#isWorkable(scene, cell));
    const stations = this.stationsOn(scene).flatMap(({ cells }) => cells);
    this.#shutStations = stations.filter((cell) => !this.#isWorkable(scene, cell));
    this.#orders = this.#orders.filter(isSound);
    for (let count = this.#orders.length; count < this.robots.length; count += 1) {
      const cells = [anyOf(this.#room.cells), anyOf(stations)];
      this.#dealt += 1;
      const order = { id: String(this.#dealt), stops: cells.map((cell) => ({ cell, dwell: 1 })) };
      if (cells.every(Boolean) && isSound(order)) this.#orders.push(order);
    }
    const robots = this.robots.map((robot) => ({ ...robot, stops: this.#stopsOf(robot, scene) }));
    // A wall that is drawn on a robot rises once the robot has left.
    const buried = robots.flatMap((robot) => cellsOf(robot)).filter((cell) => isWall(scene, cell));
    const problem = {
      mode: "fleet",
      grid: paintFloor(scene, buried, ".").grid,
      robots,
      closures: this.closures.filter(({ cell }) => isFloor(scene, cell)),
    };
    return { problem, orders: this.#orders, steps: 1, on_fault: "isolate" };
  }

  #survey(scene) {
    this.#grid = scene.grid;
    this.#room = largestRoom(scene, this.robots);
    const kept = this.#ownStations.filter((cell) => this.#isWorkable(scene, cell));
    const lacking = Math.ceil(this.robots.length / ROBOTS_PER_STATION) - kept.length;
    this.#ownStations = [...kept, ...shuffled(this.#room.cells).slice(0, lacking)];
  }

  /** The service would send a robot into a trap, if its work lay there. */
  #isWorkable = (scene, cell) => isFloor(scene, cell) && !this.#room.isTrap(cell);

  /** A trapped robot takes no order. Only a stop of its own makes the service say that it is stuck. */
  #stopsOf(robot, scene) {
    const stops = (robot.stops ?? []).filter(({ cell }) => this.#isWorkable(scene, cell));
    const room = this.#room.cells;
    const isCutOff = this.#stuck.get(robot.id)?.reason === "unreachable";
    const isIdle = !stops.length && this.#idle.get(robot.id) >= IDLE_STEPS;
    if (robot.drive === "fixed" || !(isCutOff || isIdle) || !room.length) return stops;
    const fits = (cell) => cellsOf(robot, cell).every((each) => isFloor(scene, each));
    const cells = Array.from({ length: 20 }, () => anyOf(room));
    return [{ cell: cells.find(fits) ?? cells[0] }];
  }

  #whyUndone({ id, detail }) {
    const cells = this.#orders.find((order) => order.id === id).stops.map(({ cell }) => cell);
    return `${detail}: ${cells.map(spelled).join(", and then ")}`;
  }

  hear({ paths, robots, closures, orders, stuck, stuck_orders: hopeless = [] }) {
    this.steps += 1;
    paths.forEach(({ id, moves, served }, index) => {
      this.served += served.length;
      if (served.length) this.lastServed = this.steps;
      const isFree = !robots[index].stops?.length;
      if (served.length && isFree && this.robots[index].stops?.[0]?.order) {
        this.finished += 1;
        this.lastFinished = this.steps;
      }
      this.#idle.set(id, isFree && moves === "W" ? (this.#idle.get(id) ?? 0) + 1 : 0);
    });
    const noted = ({ id, reason, detail }) => {
      const errand = reason === "blocked" && errandOf(robots.find((robot) => robot.id === id));
      const steps = (this.#stuck.get(id)?.steps ?? 0) + 1;
      return { id, reason, detail: errand ? `${detail}; ${errand}` : detail, steps };
    };
    this.#stuck = new Map(stuck.map((each) => [each.id, noted(each)]));
    this.#hopeless = [
      ...hopeless.map((each) => ({ detail: this.#whyUndone(each), step: this.steps })),
      ...this.#hopeless.filter(({ step }) => this.steps - step < REMEMBERED_STEPS),
    ];
    this.#orders = (orders ?? []).filter((order) => !hopeless.some(({ id }) => id === order.id));
    Object.assign(this, { robots, closures });
  }
}
