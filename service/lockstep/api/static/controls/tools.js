// The toolbar, and what a stroke does with each tool.

import { board } from "../canvas/board.js";
import { attachGestures, zoomByKey } from "../canvas/gestures.js";
import { ZOOM_STEP } from "../canvas/keys.js";
import { cellsOf } from "../document/cells.js";
import * as edits from "../document/edits.js";
import {
  describe,
  holds,
  isWall,
  markAt,
  sceneOf,
  unfinishedAgent,
  withScene,
} from "../document/scene.js";
import { store } from "../document/store.js";
import { $, isInField, setOptions } from "./page.js";
import { on } from "./result.js";
import { shown } from "./showing.js";

const PICK_FIRST = "First pick a robot, or place one with the Robot tool.";

const scene = () => sceneOf(store.problem);
const robot = () => scene().movers.find(({ id }) => id === board.picked?.id);
const toolName = () => $("tools").querySelector(":checked").value;
const chooseTool = (name) => ($("tools").querySelector(`[value=${name}]`).checked = true);

/** While there is something to watch, a click or a drag must not draw over it unasked. */
export const look = () => takeUp("pan");

export function takeUp(tool) {
  chooseTool(tool);
  showTools();
}

export function edit(changes, gesture) {
  store.revise(withScene(store.problem, changes), { example: "", isEdited: true }, gesture);
}

/** The board may show only some of the document's movers, as when it checks a plan. */
export function editPicked(changes, gesture) {
  edit(edits.changeMover(scene(), robot(), changes), gesture);
}

function placeRobot(cell, kind, gesture) {
  edit(edits.placeRobot(scene(), cell, kind), gesture);
  board.pick(scene().movers.at(-1));
}

/** A stroke that begins on its own kind of cell removes that kind. */
const painting = (has, paint) => (cell, gesture) => {
  const isOn = !has(cell);
  const extend = (cells) => edit(paint(cells, isOn), gesture);
  extend([cell]);
  return extend;
};
const paintingPart = (part) =>
  painting(
    (cell) => holds(scene()[part], cell),
    (cells, isOn) => edits.paintPart(scene(), cells, part, isOn),
  );
const zoneName = () => $("zone").value.trim() || $("zone").placeholder;
const paintShape = painting(
  (cell) =>
    holds(
      cellsOf(robot()).filter((each) => !holds([robot().start], each)),
      cell,
    ),
  (cells, isOn) => edits.paintShape(scene(), robot(), cells, isOn),
);

// `use` may give a function for the rest of its stroke. Where `picks`, a press on a mover picks it.
const TOOLS = {
  wall: {
    hint: "Drag to draw walls, or to remove them.",
    use: painting(
      (cell) => isWall(scene(), cell),
      (cells, isOn) => edits.paintFloor(scene(), cells, isOn ? "#" : "."),
    ),
  },
  agent: {
    hint: "Pick a start, then its goal.",
    picks: () => !unfinishedAgent(scene()),
    use: (cell) => edit(edits.placeAgent(scene(), cell)),
  },
  body: { hint: "Drag to shape the body.", use: paintingPart("body") },
  target: { hint: "Pick the cells that the body must touch.", use: paintingPart("targets") },
  robot: {
    hint: "Place a robot, or pick one.",
    picks: () => true,
    use: (cell) => placeRobot(cell, edits.ROBOT_KINDS[$("kind").value]),
  },
  shape: {
    hint: "Drag to shape the picked robot, or a new one.",
    use: (cell, gesture) => {
      if (!robot()?.start) placeRobot(cell, { drive: "free" }, gesture);
      return paintShape(cell, gesture);
    },
  },
  stop: {
    hint: "Pick its stops, in order.",
    needsRobot: true,
    use: (cell) => edit(edits.addStop(scene(), robot(), cell, $("dwell").valueAsNumber || 0)),
  },
  goal: {
    hint: "Pick where it must end.",
    needsRobot: true,
    use: (cell) => edit(edits.toggleGoal(scene(), robot(), cell)),
  },
  arrow: {
    hint: "Drag to make floor one-way.",
    use: painting(
      (cell) => markAt(scene(), cell) === $("arrow").value,
      (cells, isOn) => edits.paintFloor(scene(), cells, isOn ? $("arrow").value : "."),
    ),
  },
  zone: {
    hint: "Drag to paint a zone: for robots to end in, and a shift's stations.",
    use: painting(
      (cell) => holds(scene().zones.find(({ id }) => id === zoneName())?.cells ?? [], cell),
      (cells, isOn) => edits.paintZone(scene(), zoneName(), cells, isOn),
    ),
  },
  erase: {
    hint: "Drag to clear cells.",
    use: painting(
      () => false,
      (cells) => (shown.absorb ? edits.eraseFloor : edits.erase)(scene(), cells),
    ),
  },
  pan: {
    hint: "Click a mover to follow it. To draw, choose a tool.",
    use: (cell, _, place) => board.pick(place ? board.moverNear(place) : board.moverAt(cell)),
  },
};

function beginStroke(cell, place) {
  const { use, picks, needsRobot } = TOOLS[toolName()];
  const [mover, lacksRobot] = [board.moverAt(cell), needsRobot && !robot()];
  if (mover && (lacksRobot || picks?.())) return board.pick(mover);
  return lacksRobot ? null : use(cell, Symbol("stroke"), place);
}

function showTools() {
  const { mode } = scene();
  const isInShift = Boolean(shown.absorb); // then the robots are not where the document has them
  for (const label of $("tools").querySelectorAll("[data-mode]"))
    label.hidden = label.dataset.mode !== mode || (isInShift && !("floor" in label.dataset));
  if ($("tools").querySelector("[hidden] > :checked")) chooseTool("pan");
  const tool = toolName();
  for (const field of document.querySelectorAll("[data-tool]"))
    field.hidden = field.dataset.tool !== tool;
  const agent = tool === "agent" && unfinishedAgent(scene());
  const next = agent && `Now pick the ${agent.start ? "goal" : "start"} of ${agent.id}.`;
  $("hint").textContent =
    next || (TOOLS[tool].needsRobot && !robot() ? PICK_FIRST : TOOLS[tool].hint);
  // What drawing will bring on show is there before the first stroke, so that the map keeps still.
  const isAtWork = tool !== "pan";
  const hasMoverToFollow = isAtWork || board.picked || shown.answer || isInShift;
  $("history").hidden = !(isAtWork || store.canUndo || store.canRedo);
  $("inspector").hidden = mode === "body" || !hasMoverToFollow;
  showTouchAction();
}

/** With nothing to pan, a swipe over the map scrolls the page. */
function showTouchAction() {
  board.canvas.classList.toggle("looking", toolName() === "pan");
  board.canvas.classList.toggle("whole", board.view.zoom === 1);
}

board.watch(showTools);
store.watch(showTools);
board.view.watch(showTouchAction);

setOptions(
  "kind",
  Object.keys(edits.ROBOT_KINDS).map((name) => [name, name]),
);
attachGestures({
  beginStroke,
  isLooking: () => toolName() === "pan",
  onCursor: (cell) => ($("under-cursor").textContent = cell ? describe(scene(), cell) : ""),
});
on("tools", "change", showTools);
on("zoom-in", "click", () => board.view.zoomBy(ZOOM_STEP));
on("zoom-out", "click", () => board.view.zoomBy(1 / ZOOM_STEP));
on(window, "keydown", (event) => {
  const isTyping = isInField(event) || event.target.matches?.("select");
  if (!isTyping && !event.ctrlKey && !event.metaKey && !store.document.site) zoomByKey(event);
});
