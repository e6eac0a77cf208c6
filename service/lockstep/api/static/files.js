// Problems in and out: files, pasted text, downloads and links.

const LONGEST_LINK = 8000;

export async function textOf(file) {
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

export const isScenario = (text) =>
  /^\s*(version\s|\d+\s+\S*[^\d\s].*(\s+[\d.,]+){7})/i.test(text.slice(0, 999));
export const needsScenario = (text) => /^\s*(type|height|width)\s/i.test(text);

/** The problems in text that needs no converting: our JSON, or bare rows. Else null. */
export function plainProblems(text) {
  if (/^\s*\{/.test(text) && /"(mode|grid|problems)"\s*:/.test(text)) {
    const json = JSON.parse(text);
    const problems = Array.isArray(json.problems) ? json.problems : [json.problem ?? json];
    if (!problems.every((problem) => problem instanceof Object))
      throw new Error("each problem must be an object");
    return problems;
  }
  if (!/[#@.]/.test(text) || /[\d:]/.test(text)) return null;
  const isBody = /^[#@. ODQ\r\n]*$/i.test(text) && /d/i.test(text) && /q/i.test(text);
  return [
    {
      mode: isBody ? "body" : "ghost",
      grid: text.replace(/^[\r\n]+|[\r\n]+$/g, "").split(/\r\n?|\n/),
    },
  ];
}

export function download(name, blob) {
  const link = Object.assign(document.createElement("a"), {
    href: URL.createObjectURL(blob),
    download: name,
  });
  link.click();
  setTimeout(() => URL.revokeObjectURL(link.href), 60_000);
}

export async function copy(text) {
  if (navigator.clipboard) return navigator.clipboard.writeText(text);
  // A page on plain HTTP has no clipboard API.
  const holder = document.body.appendChild(
    Object.assign(document.createElement("textarea"), { value: text }),
  );
  holder.select();
  document.execCommand("copy");
  holder.remove();
}

const through = (bytes, stream) => new Response(new Blob([bytes]).stream().pipeThrough(stream));

/** A link with the problem in its fragment, which a browser never sends to a server. */
export async function linkTo(problem) {
  const packed = await through(
    JSON.stringify(problem),
    new CompressionStream("deflate-raw"),
  ).arrayBuffer();
  if (packed.byteLength > (LONGEST_LINK * 3) / 4) return null;
  const code = btoa(String.fromCharCode(...new Uint8Array(packed)))
    .replaceAll("+", "-")
    .replaceAll("/", "_");
  return new URL(`#map=${code}`, location.href).href;
}

export async function problemInLink() {
  const code = /^#map=(.*)/.exec(location.hash)?.[1];
  if (code === undefined) return null;
  try {
    const text = atob(code.slice(0, LONGEST_LINK).replaceAll("-", "+").replaceAll("_", "/"));
    const bytes = Uint8Array.from(text, (letter) => letter.charCodeAt(0));
    return { ...(await through(bytes, new DecompressionStream("deflate-raw")).json()) };
  } catch {
    throw new Error("this link is damaged, or was cut short");
  }
}
