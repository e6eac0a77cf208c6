// A list that changes many times a second, yet keeps its rows, its focus and its scroll.

import { element, setText } from "../controls/page.js";

const itemsByList = new WeakMap();

function newItem({ id, actions }) {
  const buttons = actions.map(() => element("button"));
  const words = element("p", {}, element("b", {}, id), " ", element("span"));
  return element("li", {}, words, ...buttons);
}

function update(item, { id, text, isBad = false, colour = "", actions }) {
  setText(item.querySelector("span"), text);
  item.classList.toggle("bad", isBad);
  item.style.borderColor = colour;
  item.querySelectorAll("button").forEach((button, index) => {
    const { label, act } = actions[index];
    setText(button, label ?? "");
    Object.assign(button, { onclick: act, hidden: !label, ariaLabel: `${label} ${id}` });
  });
}

/** A row has an `id`, a `text`, and `actions`, each with a `label` (if it applies) and an `act`. */
export function showRows(list, rows) {
  const before = itemsByList.get(list) ?? new Map();
  const items = new Map(rows.map((row) => [row.id, before.get(row.id) ?? newItem(row)]));
  itemsByList.set(list, items);
  for (const [id, item] of before) if (!items.has(id)) item.remove();
  rows.forEach((row, index) => {
    const item = items.get(row.id);
    update(item, row);
    if (list.children[index] !== item) list.insertBefore(item, list.children[index] ?? null);
  });
}
