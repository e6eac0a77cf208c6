// The mover that is picked: what is known of it, and a robot's heading, drive and end.

import { board } from "../canvas/board.js";
import { spelled } from "../document/cells.js";
import { nounOf } from "../document/scene.js";
import { $, counted, setOptions } from "./page.js";
import { on } from "./result.js";
import { shown } from "./showing.js";
import { editPicked } from "./tools.js";

function factsOf({ id, goal, goal_zone: zone, stops }) {
  const track = shown.answer && board.player.tracks.get(id);
  const facts = [
    stops?.length && counted(stops.length, "stop"),
    goal ? `goal at ${spelled(goal)}` : zone && `ends in zone ${zone}`,
    track && `arrives in step ${track.arrival}`,
  ];
  return facts.filter(Boolean).join(" · ");
}

function showRobot({ heading, drive, goal, goal_zone: zone }, { zones }) {
  const inZones = zones.map(({ id }) => [id, `in zone ${id}`]);
  setOptions("ending", [["", goal ? "on its goal" : "anywhere"], ...inZones]);
  $("heading").value = heading ?? "U";
  $("drive").value = drive ?? "slide";
  $("ending").value = zone ?? "";
}

function showPicked() {
  const { picked, scene } = board;
  const isEditable = picked && !shown.absorb && scene.mode === "fleet";
  $("robot").hidden = !isEditable;
  if (picked || document.activeElement !== $("follow")) $("follow").value = picked?.id ?? "";
  const isUnknown = !picked && $("follow").value;
  $("picked").textContent = picked
    ? factsOf(picked)
    : isUnknown
      ? `No ${nounOf(scene)} has this id.`
      : "";
  if (isEditable) showRobot(picked, scene);
}

board.watch(showPicked);
on("follow", "input", ({ target }) => {
  board.pick(board.scene.movers.find(({ id }) => id === target.value));
  if (board.pickedPlace) board.view.frame([board.pickedPlace]);
});
on("heading", "change", ({ target }) => editPicked({ heading: target.value }));
on("drive", "change", ({ target }) => editPicked({ drive: target.value }));
on("ending", "change", ({ target }) =>
  editPicked({ goal_zone: target.value || undefined, goal: undefined }),
);
