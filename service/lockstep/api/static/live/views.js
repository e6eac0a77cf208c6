// The control's vehicles and orders, as the picture and the lists take them.

import { batteryWords, whyItWaits } from "../site/doings.js";
import { isDrivenBackwards } from "../site/plan.js";

/** One that has never said where it is has no `place`. */
export function robotOf(plan, vehicle, number) {
  const { type, at, released, x, level, state, detail, paused, radius = 0 } = vehicle;
  const lane = released?.length ? plan.laneFor(type, at, released[0]) : undefined;
  return {
    ...vehicle,
    number,
    radius,
    place: x === undefined || state === "away" ? undefined : plan.placeOf(vehicle, level),
    halted: paused,
    trouble: detail,
    isReversing: isDrivenBackwards(lane),
  };
}

function deedOf(vehicle) {
  const { state, detail, waiting, asks, charging, released, route = [], at, order } = vehicle;
  if (state !== "ready") return detail ? `(${state}) ${detail}` : `is ${state}`;
  if (detail) return `cannot get on: ${detail}`;
  if (charging) return `charges at ${at}`;
  if (released?.length) return `drives towards ${[...released, ...route].at(-1)}`;
  if (waiting) return `${whyItWaits(vehicle, asks)} at ${at}`;
  return order ? `works at ${at}` : `has no work, and stands at ${at}`;
}

export function vehicleWords(vehicle) {
  const { order, battery } = vehicle;
  return deedOf(vehicle) + (order ? `; order ${order}` : "") + batteryWords(battery);
}

export function orderWords({ status, vehicle, stops, detail, done_in: seconds }) {
  const parts = [
    `${status}: ${stops.map(({ zone, node }) => zone ?? node).join(" → ")}`,
    vehicle,
    seconds !== undefined && `done in ${Math.round(seconds)} s`,
    detail,
  ];
  return parts.filter(Boolean).join("; ");
}
