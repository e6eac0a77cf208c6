// What each tool does. An edit takes a scene, and gives the parts of it that change.

import { cellsOf, isAt, minus, offsetsOf, quartersOf, shapeOf, turned } from "./cells.js";
import { holds, unfinishedAgent } from "./scene.js";

export const ROBOT_KINDS = {
  Tug: { drive: "forward" },
  Slider: { drive: "slide" },
  Forklift: { drive: "reversing", shape: ["x", "X"] },
  Pallet: { drive: "slide", shape: ["Xx", "xx"] },
  Beam: { drive: "free", shape: ["x", "X", "x"] },
};

const without = (cells, gone) => cells.filter((cell) => !holds(gone, cell));
const toggled = (cells, some, isOn) => [...without(cells, some), ...(isOn ? some : [])];

function marked({ grid }, cells, mark) {
  const rows = [...grid];
  for (const { row, col } of cells)
    rows[row] = rows[row].slice(0, col) + mark + rows[row].slice(col + 1);
  return rows;
}

export function freeName(movers) {
  const taken = new Set(movers.map(({ id }) => id));
  const nameOf = (number) => (number < 26 ? String.fromCharCode(97 + number) : String(number));
  let number = 0;
  while (taken.has(nameOf(number))) number += 1;
  return nameOf(number);
}

export function changeMover({ movers }, mover, changes) {
  return { movers: movers.map((each) => (each === mover ? { ...each, ...changes } : each)) };
}

/** A wall takes the place of the body or a target, which it would hide. */
export function paintFloor(scene, cells, mark) {
  const { body, targets } = scene;
  const hidden = mark === "#" && { body: without(body, cells), targets: without(targets, cells) };
  return { grid: marked(scene, cells, mark), ...hidden };
}

/** `part` is "body" or "targets". */
export function paintPart(scene, cells, part, isOn) {
  return { [part]: toggled(scene[part], cells, isOn), grid: marked(scene, cells, ".") };
}

/** Gives an agent the end that it lacks, or else starts a new one. */
export function placeAgent(scene, cell) {
  const agent = unfinishedAgent(scene);
  if (agent) return changeMover(scene, agent, agent.start ? { goal: cell } : { start: cell });
  return { movers: [...scene.movers, { id: freeName(scene.movers), start: cell }] };
}

export function placeRobot({ movers }, cell, kind) {
  return { movers: [...movers, { id: freeName(movers), start: cell, ...kind }] };
}

export function paintShape(scene, robot, cells, isOn) {
  const offsets = cells.map((cell) => turned(minus(cell, robot.start), -quartersOf(robot)));
  const drawn = toggled(offsetsOf(robot.shape), offsets, isOn);
  return changeMover(scene, robot, { shape: shapeOf([...drawn, { row: 0, col: 0 }]) });
}

export function addStop(scene, robot, cell, dwell) {
  return changeMover(scene, robot, { stops: [...robot.stops, { cell, dwell }] });
}

export function toggleGoal(scene, robot, cell) {
  const goal = isAt(robot.goal, cell) ? undefined : cell;
  return changeMover(scene, robot, { goal, goal_zone: undefined });
}

export function paintZone(scene, id, cells, isOn) {
  const isNew = !scene.zones.some((zone) => zone.id === id);
  const zones = [...scene.zones, ...(isNew ? [{ id, cells: [] }] : [])].map((zone) =>
    zone.id === id ? { id, cells: toggled(zone.cells, cells, isOn) } : zone,
  );
  return withoutEmptyZones(scene.movers, zones);
}

function withoutEmptyZones(movers, zones) {
  const isGone = (name) => zones.some(({ id, cells }) => id === name && !cells.length);
  return {
    zones: zones.filter(({ cells }) => cells.length),
    movers: movers.map((each) =>
      isGone(each.goal_zone) ? { ...each, goal_zone: undefined } : each,
    ),
  };
}

/** Only what lies on the floor, for while the movers are not where the document has them. */
export function eraseFloor(scene, cells) {
  return { ...erase({ ...scene, movers: [] }, cells), body: scene.body, movers: scene.movers };
}

/** An agent goes with either of its ends. A robot outlives its stops and its goal. */
export function erase(scene, cells) {
  const isHit = (place) => Boolean(place) && holds(cells, place);
  const left = scene.movers.filter((mover) => !cellsOf(mover).some(isHit));
  const movers =
    scene.mode === "fleet"
      ? left.map((robot) => ({
          ...robot,
          goal: isHit(robot.goal) ? undefined : robot.goal,
          stops: robot.stops.filter((stop) => !isHit(stop.cell)),
        }))
      : left.filter((agent) => !isHit(agent.goal));
  const zones = scene.zones.map((zone) => ({ ...zone, cells: without(zone.cells, cells) }));
  return {
    grid: marked(scene, cells, "."),
    body: without(scene.body, cells),
    targets: without(scene.targets, cells),
    closures: scene.closures.filter((closure) => !isHit(closure.cell)),
    ...withoutEmptyZones(movers, zones),
  };
}
