// Where the service puts a site's robots, and which stations they can work.

import { post } from "../../api.js";
import { apiKey } from "../work.js";

const surveys = new WeakMap(); // by a site's vehicles, which belong to one layout

export async function surveyOf({ layout, vehicles }) {
  if (!surveys.has(vehicles)) {
    const reply = await post("/v1/survey", { layout, vehicles }, apiKey());
    surveys.set(vehicles, await reply.json());
  }
  return surveys.get(vehicles);
}
