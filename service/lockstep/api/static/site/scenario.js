// A site's vehicles and work, as a scenario for `lockstep simulate`.

import { DWELL_SECONDS } from "./day.js";

const ORDERS_A_ROBOT = 20; // an hour, until a run has shown how many are finished

export const nameOfType = ({ type }) => type ?? "robot";

/** Orders come as fast as the last run finished them. Each run's counts are a fleet to try. */
export function scenarioOf({ vehicles, runs }, { stations }) {
  const names = vehicles.map(nameOfType);
  const alike = runs.filter((run) => String(run.vehicles.map(nameOfType)) === String(names));
  const flows = vehicles.map(({ count }, index) => {
    const places = stations[index].stops.map(({ zone, node }) => zone ?? node);
    return {
      types: [names[index]],
      pick_up: places,
      drop_off: places,
      per_hour: alike.at(-1)?.ordersAnHour[index] || ORDERS_A_ROBOT * count,
      dwell: DWELL_SECONDS,
    };
  });
  const counts = [...alike.map(({ robots }) => robots), vehicles.map(({ count }) => count)];
  const fleetOf = (own) => ({ robots: Object.fromEntries(names.map((name, n) => [name, own[n]])) });
  return {
    vehicles: vehicles.map((vehicle, index) => ({ ...vehicle, type: names[index] })),
    flows: flows.filter(({ pick_up: places, per_hour: rate }) => places.length && rate),
    fleets: [...new Map(counts.map((own) => [String(own), fleetOf(own)])).values()],
  };
}
