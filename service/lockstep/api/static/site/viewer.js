// A canvas that shows a site: it zooms, follows a robot, and lets a pointer or the keys use things.

import { Brush, readColours } from "../canvas/brush.js";
import { ARROW_KEYS, USE_KEYS, ZOOM_KEYS } from "../canvas/keys.js";
import { attachPointers } from "../canvas/pointers.js";
import { View } from "../canvas/view.js";
import { reachOf } from "./bodies.js";
import { drawCursor } from "./marks.js";
import { drawSite } from "./picture.js";
import { placeOf, thingAt, thingTowards } from "./things.js";

const FOLLOWED_METRES = 25; // across the canvas, at the most

export class Viewer {
  scene = null;
  followedId = null;
  #cursor = null; // the thing that the keys have come to
  #colours;
  #isDue = false;

  /** `onUse` gets the thing that is clicked, and `onPoint` the one that is pointed at. */
  constructor(canvas, { onUse, onPoint }) {
    this.view = new View(canvas);
    this.#colours = readColours(canvas);
    const at = (place) => (this.scene && place ? thingAt(this.scene, place, this.view.scale) : {});
    attachPointers(this.view, {
      begin: (_, place) => void onUse(at(place)),
      isLooking: () => true,
      point: (event) => onPoint(at(event && this.view.placeAt(event))),
    });
    canvas.addEventListener("keydown", (event) => this.#press(event, onUse, onPoint));
    canvas.addEventListener("focus", () => this.redraw());
    canvas.addEventListener("blur", () => this.redraw());
    this.view.watch(() => {
      canvas.classList.toggle("whole", this.view.zoom === 1);
      this.redraw();
    });
    matchMedia("(prefers-color-scheme: dark)").addEventListener("change", () => {
      this.#colours = readColours(canvas);
      this.redraw();
    });
  }

  show(scene) {
    const isNewPlan = scene.plan !== this.scene?.plan;
    this.scene = scene;
    if (isNewPlan) {
      this.#cursor = this.followedId = null;
      this.view.fit(scene.plan);
    }
    this.redraw();
  }

  colourOf = ({ number }) => this.#colours.mover(number);

  toggleFollowing(id) {
    this.followedId = id === this.followedId ? null : id;
    const { width, scale, canvas } = this.view;
    if (this.followedId === null) return this.view.fit();
    canvas.scrollIntoView({ block: "nearest" });
    return this.view.zoomBy(Math.max(width / FOLLOWED_METRES / scale, 1));
  }

  #robot = (id) => this.scene.robots.find((robot) => robot.id === id);

  /** A scene may have new robots in place of the old. */
  get #thing() {
    const { robot } = this.#cursor ?? {};
    return robot ? { robot: this.#robot(robot.id) } : (this.#cursor ?? {});
  }

  #press(event, onUse, onPoint) {
    const { key } = event;
    if (!this.scene || event.ctrlKey || event.metaKey) return;
    const here = placeOf(this.#thing) ?? this.view.centre;
    if (key in ARROW_KEYS) {
      const next = thingTowards(this.scene, here, ARROW_KEYS[key]);
      this.#cursor = next ?? this.#cursor;
      this.view.centreOn(next ? placeOf(next) : here);
      onPoint(this.#thing);
    } else if (key in ZOOM_KEYS) this.view.zoomBy(ZOOM_KEYS[key], here);
    else if (USE_KEYS.includes(key)) onUse(this.#thing);
    else return;
    event.preventDefault();
  }

  redraw() {
    if (this.#isDue) return;
    this.#isDue = true;
    requestAnimationFrame(() => {
      if (this.scene && this.view.width) this.#draw();
      this.#isDue = false;
    });
  }

  #draw() {
    const { view, scene } = this;
    const followed = this.#robot(this.followedId);
    if (followed) view.centreOn(followed.place);
    const brush = new Brush(view.canvas, view, this.#colours);
    drawSite(brush, scene);
    if (followed) drawCursor(brush, [{ ...followed.place, reach: reachOf(brush, followed) }]);
    const pointed = document.activeElement === view.canvas && placeOf(this.#thing);
    if (pointed) drawCursor(brush, [pointed]);
  }
}
