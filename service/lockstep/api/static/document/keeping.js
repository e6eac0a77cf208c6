// Keeps the document over a reload, and keeps the address true to it.

import { putAside } from "./earlier.js";
import { inLink, linkTo } from "./links.js";
import { sceneOf } from "./scene.js";
import { storedSite } from "./site.js";
import { isWork, store } from "./store.js";

const KEY = "lockstep.document.1";
const QUIET_MS = 500;
// Each tab has its own document. A new tab begins with the last that any tab kept.
const SHELVES = ["sessionStorage", "localStorage"];

let linked = null; // what the address holds, as JSON
const replaced = new Set(); // the ids of documents whose last state has been put aside
let timer = 0;
let lastKept = null; // the text, as this tab last read or wrote it

export function keptDocument() {
  try {
    lastKept = SHELVES.map((name) => window[name].getItem(KEY)).find(Boolean);
    const kept = JSON.parse(lastKept);
    return sceneOf(kept.cases[kept.index]) && { ...kept, site: kept.site && storedSite(kept.site) };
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

/** Work that this document does not descend from is about to be overwritten. */
function rescueKept() {
  try {
    const text = localStorage.getItem(KEY);
    const kept = JSON.parse(text);
    const isOutdated =
      text === lastKept && (kept.id === store.document.id || replaced.has(kept.id));
    if (isWork(kept) && !isOutdated) putAside(kept);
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

/** What a link holds of the document. */
function shared() {
  if (!store.document.site) return { kind: "map", content: store.request };
  const { layout, vehicles, minutes, closed, halted } = store.document.site;
  return { kind: "site", content: { layout, vehicles, minutes, closed, halted } };
}

export function keepFromNowOn() {
  store.watch(() => {
    clearTimeout(timer);
    timer = setTimeout(keep, QUIET_MS);
    if (location.hash && linked !== JSON.stringify(shared()))
      history.replaceState(null, "", location.pathname + location.search);
  });
  store.losses.watch(({ id }) => replaced.add(id));
  addEventListener("pagehide", keep);
  addEventListener("beforeunload", (event) => store.canUndo && !keep() && event.preventDefault());
}

/** Gives the link, and puts it in the address. */
export async function share() {
  const asked = shared();
  const link = await linkTo(asked);
  if (!link) throw new Error(`this ${asked.kind} is too large for a link: download it instead`);
  if (JSON.stringify(asked) === JSON.stringify(shared())) {
    linked = JSON.stringify(asked);
    history.replaceState(null, "", link);
  }
  return link;
}

export async function openLink() {
  const found = await inLink();
  if (!found) return;
  const { kind, content } = found;
  if (kind === "map") sceneOf(content);
  else if (!content.layout || !content.vehicles?.length) throw new Error("this link holds no site");
  linked = JSON.stringify(found);
  if (linked === JSON.stringify(shared())) return;
  if (kind === "map") store.open([content], { limit: null });
  else store.open(store.document.cases, { site: storedSite(content) });
}
