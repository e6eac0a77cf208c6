// The stops of the picked robot, as a list that can be put in another order.

import { board } from "../canvas/board.js";
import { spelled } from "../document/cells.js";
import { $, checkFields } from "./page.js";
import { on } from "./result.js";
import { shown } from "./showing.js";
import { editPicked } from "./tools.js";

let listed = "";

const setStops = (stops, gesture) => editPicked({ stops }, gesture);

function rowOf({ cell }, index, stops) {
  const row = $("stop-row").content.firstElementChild.cloneNode(true);
  const part = (name) => row.querySelector(`[name=${name}]`);
  const swapWith = (other) => {
    const now = board.picked.stops;
    setStops(now.with(index, now[other]).with(other, now[index]));
  };
  row.querySelector("span").textContent = spelled(cell);
  part("earlier").disabled = index === 0;
  part("later").disabled = index === stops.length - 1;
  on(part("earlier"), "click", () => swapWith(index - 1));
  on(part("later"), "click", () => swapWith(index + 1));
  on(part("remove"), "click", () => setStops(board.picked.stops.toSpliced(index, 1)));
  on(part("dwell"), "change", ({ target }) => checkFields([target]));
  on(part("dwell"), "input", ({ target }) => {
    const now = board.picked.stops;
    const changed = { ...now[index], dwell: target.valueAsNumber || 0 };
    if (target.checkValidity()) setStops(now.with(index, changed), row);
  });
  return row;
}

board.watch(() => {
  const stops = (!shown.absorb && board.picked?.stops) || [];
  $("stops-field").hidden = !stops.length;
  const cells = JSON.stringify(stops.map(({ cell }) => cell));
  if (cells !== listed) $("stops").replaceChildren(...stops.map(rowOf));
  listed = cells;
  $("stops")
    .querySelectorAll("input")
    .forEach((field, index) => {
      const dwell = stops[index].dwell ?? 0;
      if ((field.valueAsNumber || 0) !== dwell || field !== document.activeElement)
        field.value = dwell;
    });
});
