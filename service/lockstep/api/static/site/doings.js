// Words for what a robot does, and for why it stands still.

/** `waiting` and `waits_for` are as in a route of the API, and `zones` are those that it asks for. */
export function whyItWaits({ waiting, waits_for: others = [] }, zones = []) {
  const causes = {
    permit: `waits for a permit for ${zones.join(", ")}`,
    charger: "waits for a free charger",
    time: "waits until its route is planned",
  };
  return (
    causes[waiting] ?? (others.length ? `waits for ${others.join(", ")}` : "waits for its turn")
  );
}

export const batteryWords = (level) =>
  level === undefined ? "" : `; battery ${Math.round(100 * level)}%`;
