// The site's picture and the list of its robots. Both let the user halt, close and send.

import { ZOOM_STEP } from "../../canvas/keys.js";
import { toggled } from "../../document/site.js";
import { store } from "../../document/store.js";
import { showLegend } from "../../site/legend.js";
import { bothWays } from "../../site/plan.js";
import { showRows } from "../../site/rows.js";
import { Viewer } from "../../site/viewer.js";
import { $, counted, setLines, setText } from "../page.js";
import { inPageWords, on } from "../result.js";
import { current, editSite } from "./current.js";

const LIST_MS = 250; // between two updates of the list, so that it can be read

const viewer = new Viewer($("site"), { onUse: use, onPoint: hint });
let listTimer = 0;

function describe({ robot, node, lane }) {
  if (robot) return `Click to ${robot.halted ? "restart" : "halt"} robot ${robot.id}.`;
  if (node) return `Click to send an order to ${node.id}.`;
  if (!lane) return "Click a robot to halt it, a lane to close it, or a node to send an order.";
  const { closed } = store.document.site;
  const isClosed = closed.some(({ start, end }) => start === lane.start && end === lane.end);
  return `Click to ${isClosed ? "open" : "close"} the lane from ${lane.start} to ${lane.end}.`;
}

function hint(thing) {
  setText($("site-hint"), describe(thing));
}

function toggleHalt({ id }) {
  editSite({ halted: toggled(store.document.site.halted, [id]) });
}

function use(thing) {
  const { day } = current;
  if (!day) return;
  if (thing.robot) toggleHalt(thing.robot);
  if (thing.node) day.sendOrder(thing.node.id);
  if (thing.lane)
    editSite({ closed: toggled(store.document.site.closed, bothWays(day.plan, thing.lane)) });
  hint(thing);
  viewer.redraw();
}

function rowOf(robot) {
  const follow = () => {
    viewer.toggleFollowing(robot.id);
    showLists();
  };
  return {
    id: robot.id,
    text: robot.doing,
    isBad: Boolean(robot.halted || robot.trouble),
    colour: viewer.colourOf(robot),
    actions: [
      { label: viewer.followedId === robot.id ? "Unfollow" : "Follow", act: follow },
      { label: robot.halted ? "Restart" : "Halt", act: () => toggleHalt(robot) },
    ],
  };
}

function showWarnings(warnings) {
  const lines = [...new Set(warnings)].map(inPageWords);
  $("warnings-field").hidden = !lines.length;
  setLines($("warnings"), lines);
}

function showLists() {
  const { day, warnings } = current;
  if (!day) return;
  const { nodes, levels } = day.plan;
  const parts = [counted(nodes.size, "node"), levels.length > 1 && counted(levels.length, "level")];
  setText($("site-summary"), parts.filter(Boolean).join(" · "));
  showRows($("robots"), day.robots.map(rowOf));
  showWarnings([...store.document.site.warnings, ...warnings]);
}

current.watch(() => {
  if (!current.day) return;
  const isNewDay = viewer.scene !== current.day;
  viewer.show(current.day);
  if (isNewDay) showLists();
  listTimer ||= setTimeout(() => {
    listTimer = 0;
    showLists();
  }, LIST_MS);
});

showLegend($("legend"), ["shut"]);
hint({});
on("site-zoom-in", "click", () => viewer.view.zoomBy(ZOOM_STEP));
on("site-zoom-out", "click", () => viewer.view.zoomBy(1 / ZOOM_STEP));
