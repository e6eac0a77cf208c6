// Sorts what a user opens into maps, scenarios, plans, pictures and ROS maps.
// The service reads them.

const HEAD = 999; // characters, which are enough to know a scenario by
const PICTURE = /\.(png|pgm|bmp)$/i;
const SCENARIO = /^\s*(version\s|\d+\s+\S*[^\d\s].*(\s+[\d.,]+){7})/i;
const AGENT_LIST = /^\s*\d+[,;]*\s*\n\s*\d+([ \t,;]+\d+){3}/;
const PLAN =
  /^agent\s*\d+\s*:\s*\(|^[ \t]*\d+[ \t]*:[ \t]*\(|^solution=|\bschedule['"]?\s*:|"(actualPaths|paths|status)"\s*:/im;

const LAYOUT = /"(layouts?|features|nodes)"\s*:|^levels:|^\s*<(\?xml|model\b)/m;
// A Compose file names images too, but deeper down and with no resolution.
const isRosMap = (text) =>
  /^image\s*:/m.test(text) || (/^ +image\s*:/m.test(text) && /^ +resolution\s*:/m.test(text));

async function textOf(file) {
  const bytes = new Uint8Array(await file.arrayBuffer());
  const isLittle = bytes[0] === 0xff || (bytes[0] && bytes[1] === 0);
  const encoding = isLittle
    ? "utf-16le"
    : bytes[0] === 0xfe || bytes[0] === 0
      ? "utf-16be"
      : "utf-8";
  try {
    return new TextDecoder(encoding, { fatal: true }).decode(bytes);
  } catch {
    return new TextDecoder("windows-1252").decode(bytes);
  }
}

async function base64Of(file) {
  const reader = new FileReader();
  await new Promise((done) => Object.assign(reader, { onloadend: done }).readAsDataURL(file));
  if (reader.error) throw reader.error;
  return reader.result.split(",")[1];
}

export async function sorted(file) {
  if (PICTURE.test(file.name) || file.type.startsWith("image/"))
    return { kind: "picture", content: await base64Of(file) };
  return { ...sortedText(await textOf(file)), name: file.name };
}

export function sortedText(content) {
  if (LAYOUT.test(content)) return { kind: "map", content };
  const problems = problemsInJson(content) ?? problemsInRows(content);
  return { kind: problems ? "map" : kindOf(content), content, problems };
}

function kindOf(text) {
  const head = text.slice(0, HEAD);
  if (PLAN.test(text)) return "plan";
  if (isRosMap(text) && !/\bdimensions\b/.test(text)) return "ros";
  const hasOnlyAgents =
    /\bagents['"]?\s*:/.test(text) && !/\b(map|grid|dimensions)['"]?\s*:/.test(text);
  return SCENARIO.test(head) || AGENT_LIST.test(head) || hasOnlyAgents ? "scenario" : "map";
}

/** Our JSON needs no converting, so one with a fault can still be shown and mended. */
function problemsInJson(text) {
  let json;
  try {
    json = JSON.parse(text);
  } catch {
    return null; // the service says where it is damaged, if it is JSON at all
  }
  const problems = Array.isArray(json?.problems) ? json.problems : [json?.problem ?? json];
  return problems.every((problem) => Array.isArray(problem?.grid)) ? problems : null;
}

/** Bare rows of a grid. Prose has dots and spaces too, but its letters do not pair up. */
function problemsInRows(text) {
  const grid = text.replace(/^[\r\n]+|[\r\n]+$/g, "").split(/\r\n?|\n/);
  if (!/[#@.]/.test(text) || text.includes(":") || /^[\d\s,;]+$/.test(grid[0])) return null;
  const others = text.replace(/[#@.\s]/g, "");
  const letters = (pattern) => (others.match(pattern) ?? []).sort().join("").toLowerCase();
  const pairsUp =
    others.length === 2 * letters(/[a-z]/g).length && letters(/[a-z]/g) === letters(/[A-Z]/g);
  const isWholeBody = /^[odq]*$/i.test(others) && /d/i.test(others) && /q/i.test(others);
  // One with a mistake in it is still a body map, and should get that mode's error.
  const isMostlyBody = !pairsUp && 2 * letters(/[odq]/gi).length > others.length;
  if (isWholeBody || isMostlyBody) return [{ mode: "body", grid }];
  if (/\d/.test(text)) return null;
  const isMostlyFloor = grid.length > 1 && 2 * others.length <= text.replace(/\s/g, "").length;
  return pairsUp || isMostlyFloor ? [{ mode: "ghost", grid }] : null;
}

/** The name of the map that a scenario's lines speak of, if they speak of one. */
export const mapNamedIn = (scenario = "") =>
  /[^\s/\\]+(?=\.map\b)/.exec(scenario.slice(0, HEAD))?.[0];
