// Keeps the document over a reload, and keeps the address true to it.

import { putAside } from "./earlier.js";
import { linkTo, problemInLink } from "./links.js";
import { sceneOf } from "./scene.js";
import { store } from "./store.js";

const KEY = "lockstep.document.1";
const QUIET_MS = 500;
// Each tab has its own document. A new tab begins with the last that any tab kept.
const SHELVES = ["sessionStorage", "localStorage"];

let linked = null; // the request that the address holds, as JSON
let timer = 0;
let lastKept = null; // the text, as this tab last read or wrote it

export function keptDocument() {
  try {
    lastKept = SHELVES.map((name) => window[name].getItem(KEY)).find(Boolean);
    const kept = JSON.parse(lastKept);
    return sceneOf(kept.cases[kept.index]) && kept;
  } catch {
    return null; // nothing is kept, or the browser forbids storage
  }
}

function keepOn(name, text) {
  try {
    window[name].removeItem(KEY); // so that an older drawing never stands in for one too large
    window[name].setItem(KEY, text);
    return true;
  } catch {
    return false;
  }
}

/** A drawing that this document does not descend from is about to be overwritten. */
function rescueKept() {
  try {
    const text = localStorage.getItem(KEY);
    const kept = JSON.parse(text);
    const isDrawing = !kept.example && !kept.site && (kept.isEdited ?? true);
    if (isDrawing && (text !== lastKept || kept.id !== store.document.id)) putAside(kept);
  } catch {
    // Nothing is kept, or the browser forbids storage.
  }
}

function keep() {
  rescueKept();
  const keepAs = (changes) => {
    const text = JSON.stringify({ ...store.document, ...changes });
    lastKept = text;
    return SHELVES.map((name) => keepOn(name, text))[0];
  };
  return keepAs({}) || keepAs({ source: null });
}

export function keepFromNowOn() {
  store.watch(() => {
    clearTimeout(timer);
    timer = setTimeout(keep, QUIET_MS);
    if (location.hash && (store.document.site || linked !== JSON.stringify(store.request)))
      history.replaceState(null, "", location.pathname + location.search);
  });
  addEventListener("pagehide", keep);
  addEventListener("beforeunload", (event) => store.canUndo && !keep() && event.preventDefault());
}

/** Gives the link, and puts it in the address. */
export async function share() {
  const request = JSON.stringify(store.request);
  const link = await linkTo(store.request);
  if (!link) throw new Error("this map is too large for a link: download the problem instead");
  if (request === JSON.stringify(store.request)) {
    linked = request;
    history.replaceState(null, "", link);
  }
  return link;
}

/** What was on show stays one undo away. */
export async function openLink() {
  const problem = await problemInLink();
  if (!problem) return;
  sceneOf(problem);
  linked = JSON.stringify(problem);
  const isOnShow = !store.document.site && linked === JSON.stringify(store.request);
  if (!isOnShow) store.open([problem], { limit: null });
}
