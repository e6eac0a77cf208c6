// The day on show. It begins afresh when the site's layout, vehicles or length of run change.

import { Day } from "../../site/day.js";
import { store } from "../../document/store.js";
import { Watched } from "../../watched.js";
import { counted } from "../page.js";
import { say, sayError } from "../result.js";
import { stopWork } from "../work.js";
import { surveyOf } from "./survey.js";

/** Tells whenever there is something new to show. */
class Current extends Watched {
  day = null;
  warnings = []; // of the survey
  #site = null;
  #begun = null;

  constructor() {
    super();
    store.watch(() => this.#follow(store.document.site));
  }

  get isOver() {
    return this.day.seconds >= 60 * this.#site.minutes;
  }

  /** Resolves once there is a day that can be run. */
  async ready() {
    await this.#begun;
    if (!this.day || this.isOver) await this.#begin(this.#site);
  }

  async #begin(site) {
    const survey = await surveyOf(site);
    if (site.vehicles !== this.#site?.vehicles) return;
    this.day = new Day(site, survey);
    this.day.obey(this.#site);
    this.warnings = survey.warnings;
    const { length } = this.day.robots;
    if (length < site.vehicles.reduce((sum, { count }) => sum + count, 0))
      say("warn", "Ready", `There is room for only ${counted(length, "robot")}.`);
    this.tell();
  }

  #follow(site) {
    const before = this.#site;
    this.#site = site;
    document.body.classList.toggle("on-site", Boolean(site));
    if (!site) this.day = null;
    else if (site.vehicles === before?.vehicles && site.minutes === before.minutes) {
      this.day?.obey(site);
      this.tell();
    } else {
      this.day = null;
      stopWork();
      say("", "Ready", "Choose the robots, and press Run.");
      this.#begun = this.#begin(site).catch(sayError);
    }
  }
}

export const current = new Current();

export function editSite(changes, gesture) {
  store.change({ site: { ...store.document.site, ...changes }, example: "" }, gesture);
}
