// A layout as it is drawn: one unit is a metre, rows run down, and levels lie side by side.

const MARGIN = 0.07; // of the longer side
const USUAL_SHAPE = 1.5; // of the canvas: width over height

const plans = new WeakMap();

export const apart = (one, other) => Math.hypot(one.row - other.row, one.col - other.col);
export const keyOf = (start, end) => JSON.stringify([start, end]);

export function planOf(layout) {
  if (!plans.has(layout)) plans.set(layout, read(layout));
  return plans.get(layout);
}

function frameOf({ nodes, edges }) {
  const points = [...nodes, ...edges.flatMap(({ via }) => via ?? [])];
  const most = (value) => points.reduce((best, each) => Math.max(best, value(each)), -Infinity);
  const [left, right] = [-most(({ x }) => -x), most(({ x }) => x)];
  const [bottom, top] = [-most(({ y }) => -y), most(({ y }) => y)];
  const margin = MARGIN * Math.max(right - left, top - bottom, 10);
  return {
    left: left - margin,
    top: top + margin,
    width: right - left + 2 * margin,
    height: top - bottom + 2 * margin,
  };
}

function read(layout) {
  const { left, top, width, height } = frameOf(layout);
  const names = [...new Set(layout.nodes.map(({ level }) => level))];
  const fitting = Math.round(Math.sqrt((names.length * USUAL_SHAPE * height) / width));
  const across = Math.min(Math.max(fitting, 1), names.length);
  const levels = names.map((name, index) => ({
    name,
    row: Math.floor(index / across) * height,
    col: (index % across) * width,
    width,
    height,
  }));
  const placeOf = ({ x, y }, level) => {
    const corner = levels[Math.max(names.indexOf(level), 0)];
    return { row: corner.row + top - y, col: corner.col + x - left };
  };
  const nodes = new Map(
    layout.nodes.map((node) => [node.id, { ...node, ...placeOf(node, node.level) }]),
  );
  const lanes = lanesOf(layout, nodes, placeOf);
  const byEnds = Map.groupBy(lanes, ({ start, end }) => keyOf(start, end));
  return {
    rows: Math.ceil(names.length / across) * height,
    cols: across * width,
    levels,
    nodes,
    lanes,
    zones: layout.zones ?? [],
    placeOf,
    hasLane: (start, end) => byEnds.has(keyOf(start, end)),
    /** Of the lanes with these ends, the last that a type may use. */
    laneFor: (type, start, end) =>
      byEnds.get(keyOf(start, end))?.findLast(({ types }) => !types || types.includes(type)),
  };
}

/** One for each way that can be driven. */
function lanesOf({ edges }, nodes, placeOf) {
  const turned = ({ start, end, via = [], ...rest }) => ({
    ...rest,
    start: end,
    end: start,
    via: via.toReversed(),
  });
  const ways = edges.flatMap((edge) => (edge.two_way ? [edge, turned(edge)] : [edge]));
  return ways.map((edge) => {
    const [from, to] = [nodes.get(edge.start), nodes.get(edge.end)];
    const course = [from, ...(edge.via ?? []).map((each) => placeOf(each, from.level)), to];
    const isLift = from.level !== to.level;
    const length = course
      .slice(1)
      .reduce((sum, each, index) => sum + apart(each, course[index]), 0);
    return { ...edge, course, length, isLift };
  });
}

/** What closes a lane, in each direction in which it runs. */
export function bothWays(plan, { start, end }) {
  const ways = [
    { start, end },
    { start: end, end: start },
  ];
  return ways.filter((way) => plan.hasLane(way.start, way.end));
}

/** In degrees anticlockwise from the right, as the API has headings. */
const bearingOf = (from, to) => (Math.atan2(from.row - to.row, to.col - from.col) * 180) / Math.PI;

/** The shorter turn from one heading to another. */
export const turnBetween = (from, to) => ((((to - from) % 360) + 540) % 360) - 180;

/** The place that lies a share of the way along a lane, and the lane's `bearing` there. */
export function along({ course, length, isLift }, share) {
  if (isLift) return share < 0.5 ? course[0] : course.at(-1);
  let left = share * length;
  let place = course[0];
  for (const [index, to] of course.slice(1).entries()) {
    const from = course[index];
    const span = apart(from, to);
    if (span)
      place = { ...between(from, to, Math.min(left / span, 1)), bearing: bearingOf(from, to) };
    left -= span;
    if (span && left <= 0) break;
  }
  return place;
}

/** How a robot faces there. It is undefined in a lift, where a robot does not turn. */
export function headingOn(lane, share) {
  const { bearing } = along(lane, share);
  return bearing === undefined ? undefined : (lane.heading ?? bearing + (lane.orientation ?? 0));
}

export function isDrivenBackwards(lane) {
  const facing = lane && headingOn(lane, 0);
  return facing !== undefined && Math.abs(turnBetween(facing, along(lane, 0).bearing)) > 135;
}

const between = (from, to, share) => ({
  row: from.row + (to.row - from.row) * share,
  col: from.col + (to.col - from.col) * share,
});

export function distanceToLane(place, { course }) {
  return course.slice(1).reduce((least, to, index) => {
    const from = course[index];
    const dot =
      (place.row - from.row) * (to.row - from.row) + (place.col - from.col) * (to.col - from.col);
    const share = Math.min(Math.max(dot / (apart(from, to) ** 2 || 1), 0), 1);
    return Math.min(least, apart(place, between(from, to, share)));
  }, Infinity);
}
