// The panel that says what happened. Everything goes in as text, never as markup.

export const counted = (count, noun) =>
  `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;

export function say(tone, headline, detail = "", facts = "") {
  document.getElementById("result").dataset.tone = tone;
  for (const [id, text] of Object.entries({ headline, detail, facts }))
    document.getElementById(id).textContent = text;
}

export function saySolution({ status, steps, lower_bound: bound, detail, cached, stats }) {
  const took = `${stats.solve_ms.toLocaleString("en", { maximumSignificantDigits: 3 })} ms`;
  const facts = `${took} · ${stats.algorithm} · ${cached ? "from the cache" : "not cached"}`;
  if (status === "optimal")
    say("good", `${counted(steps, "step")}, proven`, "No plan is shorter.", facts);
  else if (status === "unsolvable") say("bad", "Unsolvable, proven", `${detail}.`, facts);
  else if (status === "unknown") say("warn", "No plan yet", `${detail}.`, facts);
  else
    say(
      "warn",
      `${counted(steps, "step")}, not proven`,
      `A gap of ${steps - bound} to the bound: ${detail}.`,
      facts,
    );
}
