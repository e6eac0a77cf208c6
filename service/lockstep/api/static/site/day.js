// A day's work on a site: its robots, its orders, what is closed, and where time is lost.

import { anyOf } from "../chance.js";
import { planOf } from "./plan.js";
import { Robot } from "./robot.js";

export const DWELL_SECONDS = 5;
const REMEMBERED_SECONDS = 30; // for which an order that no robot could do is shown
const WORST_PLACES = 3;
const YOURS = "yours";

const withDwell = (stop) => ({ ...stop, dwell: DWELL_SECONDS });
const sumOf = (numbers) => numbers.reduce((sum, each) => sum + each, 0);

function whyUndone({ id, detail }, orders) {
  const { stops } = orders.find((order) => order.id === id);
  return `${detail}: ${stops.map(({ zone, node }) => zone ?? node).join(", and then ")}`;
}

export class Day {
  seconds = 0;
  stillSeconds = 0; // since any robot last drove or worked
  orders = [];
  hopeless = []; // orders that no robot could do: the service's `detail`, and `when`
  closed = [];
  waits = new Map(); // seconds, by node
  #flows; // for each type: its `stations`, its `count` of robots, and its open `orders`
  #dealt = 0;

  /** The second argument is the reply of `/v1/survey`. */
  constructor({ layout, vehicles }, { robots, stations, drawing }) {
    this.plan = planOf(drawing ?? layout);
    this.robots = robots.map((fields, number) => new Robot(this.plan, fields, number));
    this.#flows = vehicles.map(({ type }, index) => ({
      type,
      stations: stations[index].stops.map(withDwell),
      count: this.robots.filter((robot) => robot.type === type).length,
      orders: [],
    }));
  }

  /** Takes up what the user has closed and halted. */
  obey({ closed, halted }) {
    this.closed = closed;
    for (const robot of this.robots) robot.halted = halted.includes(robot.id);
  }

  get served() {
    return sumOf(this.robots.map(({ served }) => served));
  }

  get worst() {
    const longestFirst = [...this.waits].sort((one, other) => other[1] - one[1]);
    return longestFirst.slice(0, WORST_PLACES).map(([id]) => id);
  }

  /** The nodes to which the user's orders have yet to bring a robot. */
  get wanted() {
    const isYours = (id) => id?.startsWith(YOURS);
    const begun = this.robots.flatMap(({ stops }) => stops.filter(({ order }) => isYours(order)));
    const open = this.orders.filter(({ id }) => isYours(id)).flatMap(({ stops }) => stops);
    return [...open, ...begun].map(({ node }) => node);
  }

  get figures() {
    const anHour = (count) => Math.round((count * 3600) / (this.seconds || 1));
    const finishedBy = (type) =>
      sumOf(this.robots.filter((robot) => robot.type === type).map(({ finished }) => finished));
    return {
      robots: this.#flows.map(({ count }) => count),
      stopsAnHour: anHour(this.served),
      ordersAnHour: this.#flows.map(({ type }) => anHour(finishedBy(type))),
      waiting: sumOf([...this.waits.values()]) / (this.seconds * this.robots.length || 1),
      lowestLevel: Math.min(...this.robots.map(({ lowestLevel }) => lowestLevel)),
      worst: this.worst,
    };
  }

  run(seconds) {
    this.seconds += seconds;
    this.stillSeconds = this.robots.some(({ isBusy }) => isBusy) ? 0 : this.stillSeconds + seconds;
    for (const robot of this.robots) {
      robot.run(seconds);
      if (robot.isWaiting) this.waits.set(robot.at, (this.waits.get(robot.at) ?? 0) + seconds);
    }
  }

  sendOrder(node) {
    this.#dealt += 1;
    this.orders.push({ id: `${YOURS} ${this.#dealt}`, stops: [withDwell({ node })], priority: 1 });
  }

  /** Each type always has as many open orders as robots. */
  #deal() {
    const open = new Set(this.orders);
    for (const flow of this.#flows) {
      flow.orders = flow.orders.filter((order) => open.has(order));
      while (flow.stations.length > 1 && flow.orders.length < flow.count) {
        const [from, to] = [anyOf(flow.stations), anyOf(flow.stations)];
        if (from === to) continue;
        this.#dealt += 1;
        const order = {
          id: String(this.#dealt),
          stops: [from, to],
          types: flow.type && [flow.type],
        };
        flow.orders.push(order);
        this.orders.push(order);
      }
    }
  }

  /** Gives a `request`, and a way to `hear` its reply. Robots may drive on in between. */
  call() {
    this.#deal();
    const counts = this.robots.map(({ passed, served }) => ({ passed, served }));
    const sent = new Set(this.orders);
    const request = {
      robots: this.robots.map((robot) => robot.fields),
      orders: [...sent],
      closed_edges: this.closed,
      now: this.seconds,
    };
    return { request, hear: (reply) => this.#hear(reply, counts, sent) };
  }

  #hear({ robots, routes, orders, stuck, stuck_orders: hopeless }, counts, sent) {
    const troubles = new Map(stuck.map(({ id, detail }) => [id, detail]));
    this.robots.forEach((robot, index) => {
      robot.hear(robots[index], routes[index], counts[index]);
      robot.trouble = troubles.get(robot.id);
    });
    const open = new Set(orders.map(({ id }) => id));
    for (const { id } of hopeless) open.delete(id);
    this.orders = this.orders.filter((order) => open.has(order.id) || !sent.has(order));
    this.hopeless = [
      ...hopeless.map((each) => ({ detail: whyUndone(each, [...sent]), when: this.seconds })),
      ...this.hopeless.filter(({ when }) => this.seconds - when < REMEMBERED_SECONDS),
    ];
  }
}
