// The live page of `lockstep control`. It asks for the site's state twice a second.

import { send } from "../api.js";
import { ZOOM_STEP } from "../canvas/keys.js";
import { $, counted, setLines, setText } from "../controls/page.js";
import { toggled } from "../document/site.js";
import { showLegend } from "../site/legend.js";
import { bothWays, planOf } from "../site/plan.js";
import { showRows } from "../site/rows.js";
import { Viewer } from "../site/viewer.js";
import { orderWords, robotOf, vehicleWords } from "./views.js";

const POLL_MS = 500;
const HUNG_MS = 5000;
const MOST_ORDERS = 50; // of each status
const STATUSES = ["running", "open", "failed"];

const viewer = new Viewer($("site"), { onUse: use, onPoint: hint });
let plan = null;

async function call(method, path, body) {
  const signal = AbortSignal.timeout(HUNG_MS);
  return (await send(method, path, body, $("key").value.trim(), signal)).json();
}

/** What goes wrong with an operator's action stays on show until the next. */
async function act(action) {
  try {
    await action();
    setText($("refusal"), "");
  } catch (error) {
    setText($("refusal"), `That did not work: ${error.message}.`);
  }
}

function changeVehicle({ id }, change) {
  const path = `/v1/vehicles/${id.split("/").map(encodeURIComponent).join("/")}`;
  return act(() => call("PATCH", path, change));
}

/** Someone else may have closed a lane since the last look, so it looks again. */
async function toggleLane(lane) {
  const { closures } = await call("GET", "/v1/status");
  const edges = closures.closed_edges.map(({ start, end }) => ({ start, end }));
  await call("PUT", "/v1/closures", {
    ...closures,
    closed_edges: toggled(edges, bothWays(plan, lane)),
  });
}

function use({ robot, lane }) {
  if (robot) changeVehicle(robot, { paused: !robot.paused });
  if (lane) act(() => toggleLane(lane));
}

function describe({ robot, node, lane }) {
  if (robot) return `Click to ${robot.paused ? "resume" : "pause"} ${robot.id}.`;
  if (node) return `This is node ${node.id}.`;
  if (lane) return `Click to close or open the lane from ${lane.start} to ${lane.end}.`;
  return "Click a vehicle to pause it, or a lane to close it.";
}

function hint(thing) {
  setText($("site-hint"), describe(thing));
}

function vehicleRow(vehicle, number) {
  const { id, state, paused, detail } = vehicle;
  const canBeAway = state !== "ready" && state !== "away";
  return {
    id,
    text: vehicleWords(vehicle),
    isBad: Boolean(detail) && state !== "away",
    colour: viewer.colourOf({ number }),
    actions: [
      {
        label: viewer.followedId === id ? "Unfollow" : "Follow",
        act: () => viewer.toggleFollowing(id),
      },
      {
        label: paused ? "Resume" : "Pause",
        act: () => changeVehicle(vehicle, { paused: !paused }),
      },
      {
        label: canBeAway ? "Mark as away" : null,
        act: () => changeVehicle(vehicle, { away: true }),
      },
    ],
  };
}

function orderRow(order) {
  const cancel = () => act(() => call("DELETE", `/v1/orders/${encodeURIComponent(order.id)}`));
  return {
    id: order.id,
    text: orderWords(order),
    isBad: Boolean(order.detail),
    actions: [{ label: order.status === "failed" ? null : "Cancel", act: cancel }],
  };
}

function say(tone, headline, lines) {
  $("result").dataset.tone = tone;
  setText($("headline"), headline);
  setLines($("troubles"), lines);
}

async function look() {
  plan ??= planOf(await call("GET", "/v1/layout"));
  const [{ releasing, troubles, vehicles, closures }, ...lists] = await Promise.all([
    call("GET", "/v1/status"),
    ...STATUSES.map((status) => call("GET", `/v1/orders?status=${status}&limit=${MOST_ORDERS}`)),
  ]);
  const robots = vehicles.map((vehicle, number) => robotOf(plan, vehicle, number));
  const closed = closures.closed_edges;
  viewer.show({
    plan,
    robots: robots.filter(({ place }) => place),
    closed,
    shut: closures.closed_nodes,
  });
  showRows($("robots"), vehicles.map(vehicleRow));
  const orders = new Map(lists.flatMap((list) => list.orders).map((order) => [order.id, order]));
  showRows($("orders"), [...orders.values()].map(orderRow));
  if (!releasing) say("bad", "No vehicle is being released", troubles);
  else if (troubles.length)
    say("warn", `Running, with ${counted(troubles.length, "trouble")}`, troubles);
  else say("good", "Running", []);
}

async function keepLooking() {
  try {
    await look();
  } catch ({ message, report }) {
    const needsKey = report?.status === 401;
    if (needsKey) $("key-field").hidden = false;
    say("bad", needsKey ? "An API key is needed" : "This page is out of date", [message]);
  }
  setTimeout(keepLooking, POLL_MS);
}

showLegend($("legend"), ["wanted", "waits", "worst"]);
hint({});
$("site-zoom-in").addEventListener("click", () => viewer.view.zoomBy(ZOOM_STEP));
$("site-zoom-out").addEventListener("click", () => viewer.view.zoomBy(1 / ZOOM_STEP));
keepLooking();
