// What each sign on a site means.

import { Brush, readColours } from "../canvas/brush.js";
import { element } from "../controls/page.js";
import { LANE_MARKS, PLACE_MARKS } from "./marks.js";

const [WIDTH, HEIGHT] = [34, 26]; // pixels
const MIDDLE = { row: 0, col: 0, bearing: 180 };
const VIEW = { width: WIDTH, height: HEIGHT, scale: 1, centre: MIDDLE };
const LANE = { course: [-11, 11].map((col) => ({ row: 0, col })), length: 22 };

/** `without` names the marks that the page never draws. */
export function showLegend(list, without = []) {
  const itemsOf = (marks, sample) =>
    Object.entries(marks)
      .filter(([name]) => !without.includes(name))
      .map(([, { label, draw }]) => {
        const canvas = element("canvas", { ariaHidden: "true" });
        draw(new Brush(canvas, VIEW, readColours(list)), [sample]);
        return element("li", {}, canvas, label);
      });
  const fill = () =>
    list.replaceChildren(...itemsOf(LANE_MARKS, LANE), ...itemsOf(PLACE_MARKS, MIDDLE));
  matchMedia("(prefers-color-scheme: dark)").addEventListener("change", fill);
  fill();
}
