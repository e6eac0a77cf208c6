// The fields for each type of vehicle on a site, and for the length of a run.

import { store } from "../../document/store.js";
import { TRAITS } from "../../site/traits.js";
import { $, checkFields } from "../page.js";
import { on } from "../result.js";
import { stopWork } from "../work.js";
import { editSite } from "./current.js";

const NEW_TYPE = { count: 2, radius: 0.3 };

let listed = null; // the names of the types that have fields
let shown = null; // the site that the fields were last filled from

const vehicles = () => store.document.site.vehicles;

/** A number counts as soon as it is typed, and an empty field once it is left. */
function attach(field, take) {
  on(field, "input", () => {
    if (!field.checkValidity()) stopWork();
    else if (field.value !== "") take(field.valueAsNumber);
  });
  on(field, "change", () => {
    checkFields([field]);
    if (field.value === "") take(undefined);
  });
}

function formOf({ type }, index, all) {
  const form = $("vehicle").content.firstElementChild.cloneNode(true);
  const part = (name) => form.querySelector(`[name=${name}]`);
  if (type !== undefined) part("count").previousSibling.textContent = `Robots: ${type} `;
  part("count").min = all.length > 1 ? 0 : 1;
  if (index === 0) [part("count").id, part("radius").id] = ["site-robots", "radius"];
  for (const [name, { write }] of Object.entries(TRAITS))
    attach(part(name), (value) => {
      const changed = { ...vehicles()[index], ...write(vehicles()[index], value) };
      editSite({ vehicles: vehicles().with(index, changed) }, part(name));
    });
  return form;
}

function fill(field, value) {
  const isBeingTyped = field === document.activeElement && field.valueAsNumber === value;
  if (!isBeingTyped) field.value = value ?? "";
}

function addType() {
  let number = vehicles().length;
  const nameOf = () => (number + 10).toString(36).toUpperCase();
  while (vehicles().some(({ type }) => type === nameOf())) number += 1;
  editSite({ vehicles: [...vehicles(), { type: nameOf(), ...NEW_TYPE }] });
}

store.watch(() => {
  const { site } = store.document;
  if (!site || (site.vehicles === shown?.vehicles && site.minutes === shown.minutes)) return;
  shown = site;
  const names = JSON.stringify(site.vehicles.map(({ type }) => type));
  if (names !== listed) $("vehicles").replaceChildren(...site.vehicles.map(formOf));
  listed = names;
  site.vehicles.forEach((vehicle, index) => {
    const form = $("vehicles").children[index];
    for (const [name, { read }] of Object.entries(TRAITS))
      fill(form.querySelector(`[name=${name}]`), read(vehicle));
    form.querySelector("[name=charging]").parentElement.hidden = !vehicle.battery;
  });
  fill($("minutes"), site.minutes);
  $("add-type").hidden = Boolean(site.layout.edges?.some(({ types }) => types));
});

attach($("minutes"), (minutes) => editSite({ minutes }, "minutes"));
on("add-type", "click", addType);
