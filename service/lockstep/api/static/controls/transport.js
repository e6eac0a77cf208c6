// Play, pause, step, scrub and speed.

import { board } from "../canvas/board.js";
import { $, setText } from "./page.js";
import { on } from "./result.js";
import { shown } from "./showing.js";

const { player } = board;

player.watch(() => {
  const hasPlan = Boolean(shown.answer?.paths);
  const [step, steps] = hasPlan ? [Math.floor(player.time), player.steps] : [0, 0];
  $("transport").hidden = !hasPlan;
  Object.assign($("scrub"), { max: steps, value: step });
  setText($("position"), `${step} / ${steps}`);
  setText($("play"), hasPlan && player.isPlaying ? "Pause" : "Play");
});

on("play", "click", () =>
  player.isPlaying ? player.seek(Math.round(player.time)) : player.play(),
);
on("back", "click", () => player.seek(Math.ceil(player.time) - 1));
on("forward", "click", () => player.seek(Math.floor(player.time) + 1));
on("scrub", "input", ({ target }) => player.seek(target.valueAsNumber));
on("speed", "change", ({ target }) => (player.speed = Number(target.value)));
