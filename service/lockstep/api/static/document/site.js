// A site in the document, with all that the user has set on it.
//
//   layout    as the API takes it
//   vehicles  the types, as `/v1/survey` takes them
//   minutes   that a run lasts
//   closed    lanes, each with a `start` and an `end`
//   halted    the ids of robots
//   runs      those that have ended: their settings and their figures
//   warnings  what the service said of the site's file

const USUAL_ROBOTS = 6;
const USUAL_RADIUS = 0.3;
const UNSET = { minutes: 15, closed: [], halted: [], runs: [], warnings: [] };

/** One type for each that the lanes name, with what the file says of it. */
export function newSite({ layout, vehicles = [], warnings = [] }) {
  const named = [...new Set((layout.edges ?? []).flatMap(({ types }) => types ?? []))].sort();
  const types = named.length ? named : [undefined];
  const count = Math.ceil(USUAL_ROBOTS / types.length);
  const typeOf = (type) => {
    const known = vehicles.find((each) => each.type === type);
    return { type, radius: known?.footprint ? 0 : USUAL_RADIUS, ...known, count };
  };
  return { ...UNSET, layout, vehicles: types.map(typeOf), warnings };
}

/** From storage or a link. Version 1 had only a number of `robots`, and their `radius`. */
export function storedSite({ robots: count, radius, ...site }) {
  return { ...UNSET, vehicles: [{ count, radius }], ...site };
}

/** The list with these items if it had none of them, and else without them. */
export function toggled(list, items) {
  const isSame = (one, other) => JSON.stringify(one) === JSON.stringify(other);
  const others = list.filter((each) => !items.some((item) => isSame(each, item)));
  return others.length < list.length ? others : [...list, ...items];
}
