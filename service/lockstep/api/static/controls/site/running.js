// The Run button. The robots drive for half a second while `/v1/dispatch` plans the next half.
// The site's clock waits for each reply, so a slow or absent service changes no figure.

import { store } from "../../document/store.js";
import { $, bringIntoView, checkFields, counted } from "../page.js";
import { listTroubles, on, say } from "../result.js";
import { beginWork, patiently, stopWork } from "../work.js";
import { current } from "./current.js";

const POLL_SECONDS = 0.5;
const CALL = { lookahead: 3, time_limit_ms: 50 };
const STILL_SECONDS = 20; // after which a fleet that does nothing is not just between orders
const LONGEST_FRAME_MS = 250;
const UNKNOWN_LAYOUT = 409;

let job = null;

const nextFrame = () => new Promise(requestAnimationFrame);

/** Gives the headline and the detail, if all is not well. */
function troubleOf({ robots, stillSeconds, hopeless }) {
  if (!robots.length) return ["There is no robot", "Give some type a count above 0."];
  if (stillSeconds > STILL_SECONDS || robots.every(({ halted, trouble }) => halted || trouble))
    return ["The whole fleet stands still", "The list of robots says why."];
  if (robots.some(({ halted, trouble }) => trouble && !halted))
    return ["Some robots cannot get on", ""];
  return hopeless.length ? ["Some orders cannot be done", ""] : null;
}

function sayHowItGoes(day) {
  const { served, seconds, worst, robots, hopeless } = day;
  const rate = `${day.figures.stopsAnHour.toLocaleString("en")} stops an hour`;
  const time = `${Math.floor(seconds / 60)} min ${Math.floor(seconds % 60)} s`;
  const facts = `${counted(served, "stop")} in ${time}`;
  const where = worst.length ? `Most waiting is at ${worst.join("; ")}.` : "";
  const trouble = troubleOf(day);
  if (trouble) say("warn", ...trouble, `${facts}: ${rate}`);
  else say(served ? "good" : "", rate, where, facts);
  const stuck = robots.filter((robot) => robot.trouble);
  listTroubles([
    ...stuck.map((robot) => `${robot.trouble}; it is${robot.errand}`),
    ...hopeless.map(({ detail }) => detail),
  ]);
}

async function drive(day, signal) {
  let left = POLL_SECONDS;
  let before = performance.now();
  while (left > 0 && !signal.aborted) {
    const speed = Number($("site-speed").value);
    const now = speed === Infinity ? Infinity : await nextFrame();
    const seconds = Math.min(
      left,
      (speed * Math.min(Math.max(now - before, 0), LONGEST_FRAME_MS)) / 1000,
    );
    day.run(seconds);
    current.tell();
    left -= seconds;
    before = now;
  }
}

/** Gives a function that dispatches. It sends the layout only when the service lacks it. */
function dispatcherFor(own, layout) {
  let site = { layout };
  return async function dispatch(request) {
    try {
      const reply = await patiently(own, "/v1/dispatch", { ...site, ...request, ...CALL });
      site = { layout_hash: reply.layout_hash };
      return reply;
    } catch (error) {
      if (error.report?.status !== UNKNOWN_LAYOUT) throw error;
      site = { layout };
      return dispatch(request);
    }
  };
}

function keepRun(day, trouble) {
  const { site } = store.document;
  const { vehicles, minutes, closed, halted } = site;
  const run = { vehicles, minutes, closed, halted, trouble, ...day.figures };
  store.amend({ site: { ...site, runs: [...site.runs, run] }, example: "" });
  bringIntoView("runs-field");
}

async function runDay(own, day) {
  const dispatch = dispatcherFor(own, store.document.site.layout);
  let trouble = null;
  while (!current.isOver) {
    const { request, hear } = day.call();
    const [reply] = await Promise.all([dispatch(request), drive(day, own.signal)]);
    own.signal.throwIfAborted();
    hear(reply);
    sayHowItGoes(day);
    trouble = troubleOf(day)?.[0] ?? trouble;
  }
  keepRun(day, trouble);
}

async function run() {
  checkFields($("site-settings").querySelectorAll("input"));
  await current.ready();
  if (!current.day) return;
  const own = (job = beginWork());
  own.signal.addEventListener("abort", () => {
    job = null;
    $("run").textContent = "Run";
    current.tell();
  });
  $("run").textContent = "Pause";
  bringIntoView("result", "site");
  try {
    await runDay(own, current.day);
  } finally {
    if (job === own) stopWork();
  }
}

export const runSite = () => (job ? stopWork() : run());

on("run", "click", runSite);
