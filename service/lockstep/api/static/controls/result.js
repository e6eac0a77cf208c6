// The panel that says what happened. Everything goes in as text, never as markup.

import { $, bringIntoView, counted, labelOf, setLines, setText } from "./page.js";

const HEADLINES = { 401: "An API key is needed", 503: "The service is busy" };
const MOST_TROUBLES = 6;
const RAISE_THE_LIMIT = " A longer time limit, under Options, gives it more of a chance.";
const FIELDS = { agent_count: "agent-count", cell_size: "cell-size", time_limit_ms: "limit" };

const inSeconds = (milliseconds) =>
  `${(milliseconds / 1000).toLocaleString("en", { maximumSignificantDigits: 9 })} s`;

/** The service speaks of its own fields, and in milliseconds. */
export function inPageWords(sentence) {
  const secondsOf = (number) => inSeconds(Number(number.replaceAll(",", "")));
  return sentence
    .replace(/(?<=time_limit_ms\D*)\d+(,\d{3})*(?![\d,]* ms)/g, secondsOf)
    .replace(/\b(\d[\d,.]*) ms\b/g, (_, number) => secondsOf(number))
    .replace(/`?\b(agent_count|cell_size|time_limit_ms)\b`?/g, (_, name) => {
      return `“${labelOf($(FIELDS[name]))}”`;
    });
}

export function say(tone, headline, detail = "", facts = "") {
  $("result").dataset.tone = tone;
  $("adopt").hidden = true;
  listTroubles([]);
  setText($("headline"), headline);
  setText($("detail"), inPageWords(detail));
  setText($("facts"), facts);
}

/** Under what was last said. */
export function listTroubles(lines) {
  const unlisted = lines.length - MOST_TROUBLES;
  const all = [...lines.slice(0, MOST_TROUBLES), ...(unlisted > 0 ? [`and ${unlisted} more`] : [])];
  setLines($("troubles"), all);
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
  const took = inSeconds(stats.solve_ms.toPrecision(3));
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

/** `remarks` are sentences that belong to any verdict. */
export function sayVerdict({ steps, sum_of_costs: sum, violation, warnings }, remarks = []) {
  const withRemarks = (sentence) => [sentence, ...remarks].join(" ");
  if (violation)
    return say(
      "bad",
      "This plan breaks a rule",
      withRemarks(`${violation.detail}.`),
      violation.kind,
    );
  if (warnings)
    return say("warn", "A valid plan, but look twice", withRemarks(`${warnings.join(". ")}.`));
  const costs = sum === undefined ? "" : `, and its sum of costs is ${sum.toLocaleString("en")}`;
  const headline = `A valid plan of ${counted(steps, "step")}`;
  return say("good", headline, withRemarks(`It keeps every rule${costs}.`));
}
