// A day's work on a site: its robots, its orders, what is closed, and where time is lost.

import { anyOf } from "../chance.js";
import { keyOf, planOf } from "./plan.js";
import { Robot } from "./robot.js";

const DWELL_SECONDS = 5;

const withDwell = (stop) => ({ ...stop, dwell: DWELL_SECONDS });

export class Day {
  seconds = 0;
  orders = [];
  stuck = [];
  closed = new Map(); // lanes, by `keyOf`
  waits = new Map(); // seconds, by node
  #stations;
  #dealt = 0;

  /** `survey` is the reply of `/v1/survey`. */
  constructor(layout, { robots, stations, drawing }) {
    this.layout = layout;
    this.plan = planOf(drawing ?? layout);
    this.#stations = stations[0].stops.map(withDwell);
    this.robots = robots.map((fields) => new Robot(this.plan, fields));
  }

  get served() {
    return this.robots.reduce((sum, { served }) => sum + served, 0);
  }

  /** The nodes to which the user's orders have yet to bring a robot. */
  get wanted() {
    const begun = this.robots.flatMap(({ stops }) =>
      stops.filter(({ order }) => order?.startsWith("yours")),
    );
    const open = this.orders.filter(({ priority }) => priority).flatMap(({ stops }) => stops);
    return [...open, ...begun].map(({ node }) => node);
  }

  run(seconds) {
    this.seconds += seconds;
    for (const robot of this.robots) {
      robot.run(seconds);
      if (robot.isWaiting) this.waits.set(robot.at, (this.waits.get(robot.at) ?? 0) + seconds);
    }
  }

  sendOrder(node) {
    this.#dealt += 1;
    this.orders.push({ id: `yours ${this.#dealt}`, stops: [withDwell({ node })], priority: 1 });
  }

  /** Both ways. */
  toggleLane({ start, end }) {
    const wasClosed = this.closed.has(keyOf(start, end));
    for (const key of [keyOf(start, end), keyOf(end, start)]) {
      if (wasClosed) this.closed.delete(key);
      else if (this.plan.lanes.has(key)) this.closed.set(key, this.plan.lanes.get(key));
    }
  }

  #deal() {
    while (this.#stations.length > 1 && this.orders.length < this.robots.length) {
      const stops = [anyOf(this.#stations), anyOf(this.#stations)];
      this.#dealt += 1;
      if (stops[0] !== stops[1]) this.orders.push({ id: String(this.#dealt), stops });
    }
  }

  /** One call. Robots drive on meanwhile. Gives the user's orders that no robot can do. */
  async call(dispatch, lookahead) {
    this.#deal();
    const counts = this.robots.map(({ passed, served }) => ({ passed, served }));
    const sent = [...this.orders];
    const reply = await dispatch({
      layout: this.layout,
      robots: this.robots.map((robot) => robot.fields),
      orders: sent,
      closed_edges: [...this.closed.values()].map(({ start, end }) => ({ start, end })),
      lookahead,
    });
    this.robots.forEach((robot, index) =>
      robot.hear(reply.robots[index], reply.routes[index], counts[index]),
    );
    const open = new Set(reply.orders.map(({ id }) => id));
    for (const { id } of reply.stuck_orders) open.delete(id);
    this.orders = this.orders.filter((order) => open.has(order.id) || !sent.includes(order));
    this.stuck = reply.stuck;
    return reply.stuck_orders.filter(({ id }) => id.startsWith("yours"));
  }
}
