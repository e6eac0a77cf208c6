// The panel that says what happened. Everything goes in as text, never as markup.

import { $, bringIntoView, counted } from "./page.js";

const HEADLINES = { 401: "An API key is needed", 503: "The service is busy" };
const MOST_TROUBLES = 6;
const RAISE_THE_LIMIT = " A longer time limit, under Options, gives it more of a chance.";

export function say(tone, headline, detail = "", facts = "") {
  $("result").dataset.tone = tone;
  $("take-back").hidden = true;
  listTroubles([]);
  for (const [id, text] of Object.entries({ headline, detail, facts }))
    if ($(id).textContent !== text) $(id).textContent = text;
}

/** For a change that has cost the user something, which a button brings back. */
export function sayReplaced(detail) {
  say("warn", "Ready", detail);
  $("take-back").hidden = false;
}

/** Under what was last said: the robots that are stuck, and then other lines. */
export function listTroubles(stuck, others = []) {
  const lines = [...stuck.slice(0, MOST_TROUBLES).map(({ detail }) => detail), ...others];
  const itemOf = (textContent, index) =>
    Object.assign(document.createElement("li"), {
      textContent,
      className: index < stuck.length ? "bad" : "",
    });
  $("troubles").replaceChildren(...lines.map(itemOf));
}

export function sayError({ message, report }) {
  const more =
    report?.errors?.length > 1 ? `and ${counted(report.errors.length - 1, "more fault")}` : "";
  say("bad", HEADLINES[report?.status] ?? "That did not work", `${message}.`, more);
  bringIntoView("result");
  if (report?.status === 401) {
    $("options").open = true;
    $("key").focus();
  }
}

/** Adds a listener whose errors are shown to the user. */
export function on(target, type, action, show = sayError) {
  (typeof target === "string" ? $(target) : target).addEventListener(type, async (event) => {
    try {
      await action(event);
    } catch (error) {
      if (error.name !== "AbortError") show(error);
    }
  });
}

export function saySolution(solution) {
  const { status, steps, lower_bound: bound, reason, detail, cached, stats } = solution;
  const took = `${stats.solve_ms.toLocaleString("en", { maximumSignificantDigits: 3 })} ms`;
  const facts = `${took} · ${stats.algorithm} · ${cached ? "from the cache" : "not cached"}`;
  const advice = reason === "time_limit" ? RAISE_THE_LIMIT : "";
  if (status === "unsolvable") return say("bad", "Unsolvable, proven", `${detail}.`, facts);
  if (status === "unknown") return say("warn", "No plan yet", `${detail}.${advice}`, facts);
  const isSum = solution.objective === "sum_of_costs";
  const cost = isSum ? solution.sum_of_costs : steps;
  const what = isSum ? `Sum of costs ${cost.toLocaleString("en")}` : counted(steps, "step");
  const best = isSum
    ? `No plan is cheaper. It takes ${counted(steps, "step")}.`
    : "No plan is shorter.";
  if (status === "optimal") return say("good", `${what}, proven`, best, facts);
  return say(
    "warn",
    `${what}, not proven`,
    `A gap of ${cost - bound} to the bound: ${detail}.`,
    facts,
  );
}

export function sayVerdict({ steps, sum_of_costs: sum, violation }) {
  if (violation)
    return say("bad", "This plan breaks a rule", `${violation.detail}.`, violation.kind);
  const costs = sum === undefined ? "" : `, and its sum of costs is ${sum.toLocaleString("en")}`;
  return say("good", `A valid plan of ${counted(steps, "step")}`, `It keeps every rule${costs}.`);
}
