// What every control needs of the page.

export const $ = (id) => document.getElementById(id);

export const counted = (count, noun) =>
  `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;

/** Sets a field, unless that would disturb a number that is being typed. */
export function mirror(id, value) {
  if ($(id).valueAsNumber !== value) $(id).value = value ?? "";
}

export function setOptions(id, labelsByValue) {
  const options = [...labelsByValue].map(([value, label]) => new Option(label, value));
  const spelled = (list) => JSON.stringify([...list].map(({ value, text }) => [value, text]));
  if (spelled(options) !== spelled($(id).options)) $(id).replaceChildren(...options);
}

/** On a small screen the last one wins. */
export function bringIntoView(...ids) {
  for (const id of ids) $(id).scrollIntoView({ block: "nearest" });
}

export const isInField = ({ target }) =>
  Boolean(target.matches?.("textarea, [type=text], [type=number]"));

/** An element with these properties and children. Text stays text. */
export function element(tag, properties = {}, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

export function setText(target, text) {
  if (target.textContent !== text) target.textContent = text;
}

/** A list that already has these lines is left alone, with its scroll and its selection. */
export function setLines(list, lines) {
  if (list.textContent !== lines.join(""))
    list.replaceChildren(...lines.map((line) => element("li", {}, line)));
}

export const labelOf = (field) => field.labels[0].firstChild.textContent.trim();

/** Throws for the first field in use that holds what it should not. */
export function checkFields(fields) {
  const field = [...fields].find((each) => !each.closest("[hidden]") && !each.checkValidity());
  if (!field) return;
  const { min, max, step } = field;
  const kind = step === "any" ? "a number" : "a whole number";
  const range = max ? `from ${min} to ${Number(max).toLocaleString("en")}` : `of at least ${min}`;
  throw new Error(`“${labelOf(field)}” must be ${kind} ${range}`);
}
