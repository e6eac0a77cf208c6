// What a user can set of a type of vehicle. Each trait reads a number from the type, as the API
// has it, and gives the changes for a new one. Undefined stands for an empty field.

const USUAL_CHARGING_MINUTES = 30;

const plain = (name) => ({
  read: (vehicle) => vehicle[name],
  write: (_, value) => ({ [name]: value }),
});

function extentOf(footprint, axis) {
  const values = footprint.map((point) => point[axis]);
  return Math.max(...values) - Math.min(...values);
}

const squareOf = (side) =>
  [1, -1].flatMap((x) => [x, -x].map((y) => ({ x: (x * side) / 2, y: (y * side) / 2 })));

/** A footprint is stretched, so one from a file keeps its form. */
const extent = (axis) => ({
  read: ({ footprint }) => footprint && Number(extentOf(footprint, axis).toFixed(3)),
  write({ footprint }, metres) {
    if (!metres || !footprint) return { footprint: metres && squareOf(metres) };
    const factor = metres / extentOf(footprint, axis);
    return { footprint: footprint.map((point) => ({ ...point, [axis]: point[axis] * factor })) };
  },
});

export const TRAITS = {
  count: plain("count"),
  radius: plain("radius"),
  length: extent("x"),
  width: extent("y"),
  speed: plain("speed"),
  turning: plain("turn_speed"),
  runtime: {
    read: ({ battery }) => battery && battery.runtime / 60,
    write: ({ battery }, minutes) => ({
      battery: minutes && {
        charge_time: 60 * USUAL_CHARGING_MINUTES,
        ...battery,
        runtime: 60 * minutes,
      },
    }),
  },
  charging: {
    read: ({ battery }) => battery && battery.charge_time / 60,
    write: ({ battery }, minutes = USUAL_CHARGING_MINUTES) => ({
      battery: battery && { ...battery, charge_time: 60 * minutes },
    }),
  },
};

export function describeType(vehicle) {
  const [length, width, speed = 1, turning, runtime, charging] = [
    "length",
    "width",
    "speed",
    "turning",
    "runtime",
    "charging",
  ].map((name) => TRAITS[name].read(vehicle));
  const parts = [
    length && `${length} × ${width} m`,
    `radius ${vehicle.radius ?? 0} m`,
    `${speed} m/s`,
    turning !== undefined && `${turning}°/s`,
    runtime && `battery ${runtime} min, charged in ${charging}`,
  ];
  return parts.filter(Boolean).join(", ");
}
