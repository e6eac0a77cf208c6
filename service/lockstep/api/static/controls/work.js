// The one job that the service is doing for the page, and the button that cancels it.

import { post } from "../api.js";
import { $ } from "./page.js";
import { on, say } from "./result.js";

const TICK_MS = 200;
const RETRY_MS = 500;
const PASSING = [502, 503, 504];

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

/** The JSON of a reply. While the service is busy or away, it says so and asks again. */
export async function patiently({ signal, post }, path, body) {
  for (;;) {
    try {
      return await (await post(path, body)).json();
    } catch (error) {
      signal.throwIfAborted();
      const status = error.report?.status;
      if (status && !PASSING.includes(status)) throw error;
      const trouble = status === 503 ? "The service is busy" : "The service cannot be reached";
      say("warn", trouble, "The robots wait, and will go on when it answers.");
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
  } finally {
    clearInterval(clock);
    if (document.activeElement === $("cancel")) $("solve").focus();
    $("cancel").hidden = true;
  }
}

on("cancel", "click", () => {
  stopWork();
  say("", "Cancelled", "The service has stopped working on it.");
});
