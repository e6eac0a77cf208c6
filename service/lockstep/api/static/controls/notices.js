// A notice for each piece of work that was replaced. It stays until it is undone or dismissed.

import { putAside } from "../document/earlier.js";
import { isWork, store } from "../document/store.js";
import { $, element } from "./page.js";
import { on } from "./result.js";
import { presentMap } from "./showing.js";

const IS_KEPT = "It is kept under Example.";
const IS_NOT_KEPT = "The browser has no room to keep it, so a reload would lose it.";

/** `successor` is the document that took its place. What was done since is not lost in turn. */
function bringBack(lost, successor) {
  const hasMovedOn = store.document !== successor && isWork(store.document);
  if (hasMovedOn) store.overwrite(lost, "Undo has replaced your later work.");
  else store.change(lost);
  presentMap();
}

store.losses.watch((lost, words) => {
  const successor = store.document;
  const [undo, dismiss] = ["Undo", "Dismiss"].map((label) => element("button", {}, label));
  const text = `${words} ${putAside(lost) ? IS_KEPT : IS_NOT_KEPT}`;
  const notice = element("li", {}, element("span", {}, text), undo, dismiss);
  const remove = () => {
    notice.remove();
    $("example").focus({ preventScroll: true });
  };
  on(dismiss, "click", remove);
  on(undo, "click", () => {
    remove();
    bringBack(lost, successor);
  });
  $("notices").prepend(notice);
});
