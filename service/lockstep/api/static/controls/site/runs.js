// The runs that have ended, side by side: their settings, and their figures.

import { store } from "../../document/store.js";
import { nameOfType } from "../../site/scenario.js";
import { describeType } from "../../site/traits.js";
import { $, element } from "../page.js";

const percent = (share) => `${Math.round(100 * share)}%`;
const listed = (words) => words.join("; ") || "none";
const byType = ({ vehicles }, wordsFor) =>
  vehicles.map((each, index) => `${nameOfType(each)}: ${wordsFor(each, index)}`).join("\n");

const ROWS = {
  Robots: (run) => byType(run, (_, index) => run.robots[index]),
  "Shape, speed and battery": (run) => byType(run, describeType),
  Minutes: ({ minutes }) => minutes,
  "Closed at the end": ({ closed }) =>
    listed([...new Set(closed.map(({ start, end }) => [start, end].sort().join("–")))]),
  "Halted at the end": ({ halted }) => listed(halted),
  "Stops an hour": ({ stopsAnHour }) => stopsAnHour.toLocaleString("en"),
  "Orders an hour": (run) => byType(run, (_, index) => run.ordersAnHour[index]),
  "Time spent waiting": ({ waiting }) => percent(waiting),
  "Most waiting": ({ worst }) => listed(worst),
  "Lowest battery": ({ vehicles, lowestLevel }) =>
    vehicles.some(({ battery }) => battery) ? percent(lowestLevel) : "no batteries",
  Trouble: ({ trouble }) => trouble ?? "none",
};

let shown = null;

store.watch(() => {
  const runs = store.document.site?.runs;
  if (runs === shown) return;
  shown = runs;
  $("runs-field").hidden = !runs?.length;
  if (!runs?.length) return;
  const heads = runs.map((_, index) => element("th", { scope: "col" }, `Run ${index + 1}`));
  const rowOf = ([name, read]) => {
    const cells = runs.map((run) => element("td", {}, read(run)));
    return element("tr", {}, element("th", { scope: "row" }, name), ...cells);
  };
  const head = element("tr", {}, element("td"), ...heads);
  $("runs").replaceChildren(head, ...Object.entries(ROWS).map(rowOf));
});
