// Drawings and sites that others have replaced, kept in the browser so that they can be had back.

import { Watched } from "../watched.js";

const KEY = "lockstep.earlier.1";
const MOST = 20;

/** Tells when the list has changed, in this tab or another. */
export const shelf = new Watched();

/** Each has the `document`, and `when` it was put aside. The newest comes first. */
export function earlierWork() {
  try {
    return JSON.parse(localStorage.getItem(KEY)).filter(({ document }) => document.cases.length);
  } catch {
    return []; // nothing is kept, or the browser forbids storage
  }
}

const contentOf = ({ site, cases, aside }) => JSON.stringify(site ?? [cases, aside]);

/** Gives whether the browser had room for it. */
export function putAside(document) {
  const content = contentOf(document);
  const others = earlierWork().filter((each) => contentOf(each.document) !== content);
  const unread = { source: null, reading: {}, given: [] };
  const all = [{ document: { ...document, ...unread }, when: Date.now() }, ...others];
  for (let count = MOST; count > 0; count -= 1) {
    try {
      localStorage.setItem(KEY, JSON.stringify(all.slice(0, count)));
    } catch {
      continue; // there is no room, so the oldest goes
    }
    shelf.tell();
    return true;
  }
  return false;
}

addEventListener("storage", ({ key }) => key === KEY && shelf.tell());
