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
    const corner = levels[names.indexOf(level)];
    return { row: corner.row + top - y, col: corner.col + x - left };
  };
  const nodes = new Map(
    layout.nodes.map((node) => [node.id, { ...node, ...placeOf(node, node.level) }]),
  );
  return {
    rows: Math.ceil(names.length / across) * height,
    cols: across * width,
    levels,
    nodes,
    lanes: lanesOf(layout, nodes, placeOf),
    zones: layout.zones ?? [],
  };
}

/** One for each way that can be driven, by `keyOf`. */
function lanesOf({ edges }, nodes, placeOf) {
  const turned = ({ start, end, via = [], ...rest }) => ({
    ...rest,
    start: end,
    end: start,
    via: via.toReversed(),
  });
  const ways = edges.flatMap((edge) => (edge.two_way ? [edge, turned(edge)] : [edge]));
  return new Map(
    ways.map((edge) => {
      const [from, to] = [nodes.get(edge.start), nodes.get(edge.end)];
      const course = [from, ...(edge.via ?? []).map((each) => placeOf(each, from.level)), to];
      const isLift = from.level !== to.level;
      const length = isLift
        ? Math.hypot(from.x - to.x, from.y - to.y)
        : course.slice(1).reduce((sum, each, index) => sum + apart(each, course[index]), 0);
      return [keyOf(edge.start, edge.end), { ...edge, course, length, isLift }];
    }),
  );
}

/** The place that lies a share of the way along a lane. */
export function along({ course, length, isLift }, share) {
  if (isLift) return share < 0.5 ? course[0] : course.at(-1);
  let left = share * length;
  for (const [index, to] of course.slice(1).entries()) {
    const from = course[index];
    const part = left / (apart(from, to) || 1);
    if (part <= 1) return between(from, to, part);
    left -= apart(from, to);
  }
  return course.at(-1);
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
