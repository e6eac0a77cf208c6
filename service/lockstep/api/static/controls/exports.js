// Ways to take a problem, a plan or a site away. What goes wrong here leaves the answer on show.

import { asCurl, post } from "../api.js";
import { board } from "../canvas/board.js";
import { share } from "../document/keeping.js";
import { store } from "../document/store.js";
import { scenarioOf } from "../site/scenario.js";
import { settled } from "./opening.js";
import { $, bringIntoView } from "./page.js";
import { on } from "./result.js";
import { shown } from "./showing.js";
import { surveyOf } from "./site/survey.js";
import { apiKey } from "./work.js";

function download(name, blob) {
  const link = Object.assign(document.createElement("a"), {
    href: URL.createObjectURL(blob),
    download: name,
  });
  link.click();
  setTimeout(() => URL.revokeObjectURL(link.href), 60_000);
}

async function copy(text) {
  if (navigator.clipboard) return navigator.clipboard.writeText(text);
  // A page on plain HTTP has no clipboard API.
  const holder = document.body.appendChild(
    Object.assign(document.createElement("textarea"), { value: text }),
  );
  holder.select();
  document.execCommand("copy");
  holder.remove();
}

function notify(tone, text) {
  const id = store.document.site ? "site-notice" : "notice";
  Object.assign($(id), { textContent: text }).dataset.tone = tone;
  bringIntoView(id);
}

async function copyAndTell(text, what) {
  await copy(text);
  notify("", `The ${what} is on your clipboard.`);
}

const copyLink = async () => copyAndTell(await share(), "link");

function saveJson(name, value) {
  download(name, new Blob([JSON.stringify(value)], { type: "application/json" }));
}

async function savePicture() {
  const paths = shown.answer.paths.map(({ id, moves }) => ({ id, moves }));
  const reply = await post("/v1/render", { problem: shown.problem, paths }, apiKey());
  download("plan.svg", await reply.blob());
}

async function saveScenario() {
  const { site } = store.document;
  saveJson("scenario.json", scenarioOf(site, await surveyOf(site)));
  notify("", "With the layout, run: lockstep simulate layout.json scenario.json");
}

const EXPORTS = {
  "copy-curl": () => copyAndTell(asCurl("/v1/solve", store.request, apiKey()), "command"),
  share: copyLink,
  "share-site": copyLink,
  "save-layout": () => saveJson("layout.json", store.document.site.layout),
  "save-scenario": saveScenario,
  "save-problem": () => saveJson("problem.json", store.request),
  "save-json": () => saveJson("solution.json", shown.answer),
  "save-svg": savePicture,
};

for (const [id, action] of Object.entries(EXPORTS))
  on(
    id,
    "click",
    () => settled().then(action),
    ({ message }) => notify("bad", `${message}.`),
  );

board.watch(() => {
  $("save-json").hidden = !shown.answer;
  $("save-svg").hidden = !shown.answer?.paths;
});
