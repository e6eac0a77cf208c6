// The one job that the service is doing for the page, and the button that cancels it.

import { post } from "../api.js";
import { $ } from "./page.js";
import { on, say } from "./result.js";

const GOES_ON = "The clock has stopped, and will go on when it answers.";
const TICK_MS = 200;
const RETRY_MS = 500;
const SLOW_MS = 2000; // after which a call that should take a moment is said to hang
const HUNG_MS = 30_000; // after which it is made again
const PASSING = [502, 503, 504];

/** What a job ends with when the user cancels it, and not when another job takes its place. */
export const CANCELLED = new DOMException("cancelled", "AbortError");

let current = null;

export const apiKey = () => $("key").value.trim();

export function stopWork() {
  current?.abort();
}

/** Ends the job before it. Gives its signal, and a way to post that ends with it. */
export function beginWork() {
  stopWork();
  const { signal } = (current = new AbortController());
  return { signal, post: (path, body) => post(path, body, apiKey(), signal) };
}

export const pause = (milliseconds) => new Promise((done) => setTimeout(done, milliseconds));

async function askOnce(signal, path, body) {
  const alarm = setTimeout(() => {
    if (!signal.aborted) say("warn", "The service is not answering", GOES_ON);
  }, SLOW_MS);
  try {
    const limit = AbortSignal.any([signal, AbortSignal.timeout(HUNG_MS)]);
    return await (await post(path, body, apiKey(), limit)).json();
  } finally {
    clearTimeout(alarm);
  }
}

/** The JSON of a reply. While the service is busy or away, it says so and asks again. */
export async function patiently({ signal }, path, body) {
  for (;;) {
    try {
      return await askOnce(signal, path, body);
    } catch (error) {
      signal.throwIfAborted();
      const status = error.report?.status;
      if (status && !PASSING.includes(status)) throw error;
      const trouble = status === 503 ? "The service is busy" : "The service cannot be reached";
      say("warn", trouble, GOES_ON);
      await pause(RETRY_MS);
    }
  }
}

/** Runs a job, and until it ends shows a running clock and a way to cancel. */
export async function work(doing, job) {
  const [{ signal, post }, began] = [beginWork(), performance.now()];
  say("busy", `${doing}…`);
  const clock = setInterval(() => {
    $("facts").textContent = `${((performance.now() - began) / 1000).toFixed(1)} s`;
    $("cancel").hidden = false;
  }, TICK_MS);
  try {
    const outcome = await job(post);
    signal.throwIfAborted();
    return outcome;
  } catch (error) {
    throw signal.aborted ? signal.reason : error;
  } finally {
    clearInterval(clock);
    if (document.activeElement === $("cancel")) $("solve").focus();
    $("cancel").hidden = true;
  }
}

on("cancel", "click", () => {
  current?.abort(CANCELLED);
  say("", "Cancelled", "The service has stopped working on it.");
});
