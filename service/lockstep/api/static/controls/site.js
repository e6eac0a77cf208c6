// A site on show: its robots drive by `/v1/dispatch`, and clicks halt them or change their work.

import { post } from "../api.js";
import { board } from "../canvas/board.js";
import { attachLooking, ZOOM_STEP } from "../canvas/gestures.js";
import { View } from "../canvas/view.js";
import { store } from "../document/store.js";
import { Day } from "../site/day.js";
import { drawDay, thingAt } from "../site/picture.js";
import { $, bringIntoView, counted, mirror } from "./page.js";
import { listTroubles, on, say, sayError } from "./result.js";
import { apiKey, beginWork, patiently, pause, stopWork } from "./work.js";

const CALL_MS = 100; // at the least, between two
const CALL_LIMIT_MS = 50;
const LONGEST_FRAME_MS = 250;
const WORST_PLACES = 3;
const MOST_LISTED = 6;

const view = new View($("site"));
let site = null;
let day = null;
let job = null;
let surveyed = null; // resolves once `day` is that of `site`

const speed = () => Number($("site-speed").value);

function draw() {
  if (day && view.width) drawDay(view, board.colours, day);
}

function showDay() {
  const { served, seconds, waits, robots, stuck } = day;
  const rate = Math.round((served * 3600) / (seconds || 1)).toLocaleString("en");
  const worst = [...waits].sort((one, other) => other[1] - one[1]).slice(0, WORST_PLACES);
  const where = worst.length ? `Most waiting is at ${worst.map(([id]) => id).join(", ")}.` : "";
  const minutes = `${Math.floor(seconds / 60)} min ${Math.floor(seconds % 60)} s`;
  say("good", `${rate} stops an hour`, where, `${counted(served, "stop")} in ${minutes}`);
  const waiting = robots.filter((robot) => robot.isWaiting && robot.waitsFor.length);
  const lines = waiting.map(({ id, waitsFor }) => `robot ${id} waits for ${waitsFor.join(", ")}`);
  listTroubles(stuck, lines.slice(0, MOST_LISTED));
}

function drive(signal) {
  let before = performance.now();
  const frame = (now) => {
    if (signal.aborted) return;
    day.run((speed() * Math.min(Math.max(now - before, 0), LONGEST_FRAME_MS)) / 1000);
    before = now;
    draw();
    requestAnimationFrame(frame);
  };
  requestAnimationFrame(frame);
}

async function run() {
  await surveyed;
  if (!day) return;
  const own = (job = beginWork());
  own.signal.addEventListener("abort", () => {
    job = null;
    $("run").textContent = "Run";
  });
  $("run").textContent = "Pause";
  bringIntoView("result", "site");
  drive(own.signal);
  const dispatch = (call) =>
    patiently(own, "/v1/dispatch", { ...call, time_limit_ms: CALL_LIMIT_MS });
  try {
    for (;;) {
      const lookahead = 2 + (speed() * 2 * CALL_MS) / 1000;
      const [refused] = await Promise.all([day.call(dispatch, lookahead), pause(CALL_MS)]);
      own.signal.throwIfAborted();
      if (refused.length) $("site-hint").textContent = "No robot can get there and back.";
      showDay();
    }
  } finally {
    if (job === own) stopWork();
  }
}

export const runSite = () => (job ? stopWork() : run());

const thingUnder = (event) => (day ? thingAt(day, view.placeAt(event), view.scale) : {});

function describe({ robot, node, lane }) {
  if (robot) return `Click to ${robot.halted ? "restart" : "halt"} robot ${robot.id}.`;
  if (node) return `Click to send an order to ${node.id}.`;
  if (!lane) return "Click a robot to halt it, a lane to close it, or a node to send an order.";
  const isClosed = [...day.closed.values()].includes(lane);
  return `Click to ${isClosed ? "open" : "close"} the lane from ${lane.start} to ${lane.end}.`;
}

function hint(thing) {
  $("site-hint").textContent = describe(thing);
}

function tap(event) {
  const thing = thingUnder(event);
  if (thing.robot) thing.robot.halted = !thing.robot.halted;
  else if (thing.node) day.sendOrder(thing.node.id);
  else if (thing.lane) day.toggleLane(thing.lane);
  hint(thing);
  draw();
}

async function showSite(shown, isNewLayout) {
  const { layout, robots: count, radius } = shown;
  const survey = await (await post("/v1/survey", { layout, vehicles: [{ count, radius }] }, apiKey())).json();
  if (shown !== site) return;
  day = new Day(layout, survey);
  const { nodes, levels } = day.plan;
  const parts = [counted(nodes.size, "node"), levels.length > 1 && counted(levels.length, "level")];
  $("site-summary").textContent = parts.filter(Boolean).join(" · ");
  hint({});
  if (isNewLayout) view.fit(day.plan);
  if (day.robots.length < count)
    say("warn", "Ready", `There is room for only ${counted(day.robots.length, "robot")}.`);
  draw();
}

store.watch(() => {
  document.body.classList.toggle("on-site", Boolean(store.document.site));
  if (site === (store.document.site ?? null)) return;
  const isNewLayout = site?.layout !== store.document.site?.layout;
  site = store.document.site ?? null;
  day = null;
  if (!site) return;
  stopWork();
  mirror("site-robots", site.robots);
  mirror("radius", site.radius);
  say("", "Ready", "Choose how many robots, and press Run.");
  surveyed = showSite(site, isNewLayout).catch(sayError);
});

for (const [id, name] of Object.entries({ "site-robots": "robots", radius: "radius" }))
  on(id, "input", ({ target }) => {
    if (target.checkValidity())
      store.change({ site: { ...site, [name]: target.valueAsNumber } }, id);
  });
on("run", "click", runSite);
on("site-zoom-in", "click", () => view.zoomBy(ZOOM_STEP));
on("site-zoom-out", "click", () => view.zoomBy(1 / ZOOM_STEP));
attachLooking(view, tap, (event) => hint(event ? thingUnder(event) : {}));
view.watch(() => {
  $("site").classList.toggle("whole", view.zoom === 1);
  if (!job) draw();
});
matchMedia("(prefers-color-scheme: dark)").addEventListener("change", draw);
