// Drawings that another has replaced in the browser's storage, so that they can be had back.

const KEY = "lockstep.earlier.1";
const MOST = 8;

/** Each has the `document`, and `when` it was put aside. The newest comes first. */
export function earlierDrawings() {
  try {
    return JSON.parse(localStorage.getItem(KEY)).filter(({ document }) => document.cases.length);
  } catch {
    return []; // nothing is kept, or the browser forbids storage
  }
}

export function putAside(document) {
  const cases = JSON.stringify(document.cases);
  const others = earlierDrawings().filter((each) => JSON.stringify(each.document.cases) !== cases);
  const all = [
    { document: { ...document, source: null, reading: {} }, when: Date.now() },
    ...others,
  ];
  for (let count = MOST; count > 0; count -= 1) {
    try {
      return localStorage.setItem(KEY, JSON.stringify(all.slice(0, count)));
    } catch {
      // There is no room, so the oldest goes.
    }
  }
  return null;
}
