// Where on a site robots can stand and work.

import { anyOf, shuffled } from "../chance.js";
import { apart } from "./plan.js";

const MOST_SEEDS = 30;
const DWELL_SECONDS = 5;

function flood(ways, seed) {
  const found = new Set([seed]);
  for (const node of found) for (const near of ways.get(node)) found.add(near);
  return found;
}

/** The nodes where a robot may wait, in the largest part that can be driven there and back. */
export function standsOf({ nodes, lanes }) {
  const [onward, back] = [0, 1].map(() => new Map([...nodes.keys()].map((id) => [id, []])));
  for (const { start, end } of lanes.values()) {
    onward.get(start).push(end);
    back.get(end).push(start);
  }
  let [left, largest] = [[...nodes.keys()], []];
  for (let tried = 0; tried < MOST_SEEDS && left.length > largest.length; tried += 1) {
    const seed = anyOf(left);
    const [ahead, behind] = [flood(onward, seed), flood(back, seed)];
    const isInPart = (id) => ahead.has(id) && behind.has(id);
    if (left.filter(isInPart).length > largest.length) largest = left.filter(isInPart);
    left = left.filter((id) => !isInPart(id));
  }
  return largest.filter((id) => !nodes.get(id).pass_through);
}

/** Stops in the zones that are not exclusive; or, with fewer than two of those, anywhere. */
export function stationsOf({ zones }, stands) {
  const usable = new Set(stands);
  const inZones = zones
    .filter(({ exclusive, nodes }) => !exclusive && nodes.every((id) => usable.has(id)))
    .map(({ id }) => ({ zone: id }));
  const stops = inZones.length > 1 ? inZones : stands.map((node) => ({ node }));
  return stops.map(withDwell);
}

export const withDwell = (stop) => ({ ...stop, dwell: DWELL_SECONDS });

/** Up to `count` nodes on which robots can all stand. */
export function spotsFor({ nodes, zones }, stands, count, radius) {
  const exclusive = zones.filter((zone) => zone.exclusive).map((zone) => new Set(zone.nodes));
  const clash = (one, other) =>
    apart(nodes.get(one), nodes.get(other)) < 2 * radius ||
    exclusive.some((zone) => zone.has(one) && zone.has(other));
  const spots = [];
  for (const id of shuffled(stands))
    if (spots.length < count && !spots.some((other) => clash(id, other))) spots.push(id);
  return spots;
}
