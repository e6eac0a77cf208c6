// A problem or a site in a link. Its `kind` is "map" or "site".

const LONGEST_LINK = 8000;

const through = (bytes, stream) => new Response(new Blob([bytes]).stream().pipeThrough(stream));

/** A link with the content in its fragment, which a browser never sends to a server. */
export async function linkTo({ kind, content }) {
  const packed = await through(
    JSON.stringify(content),
    new CompressionStream("deflate-raw"),
  ).arrayBuffer();
  if (packed.byteLength > (LONGEST_LINK * 3) / 4) return null;
  const code = btoa(String.fromCharCode(...new Uint8Array(packed)))
    .replaceAll("+", "-")
    .replaceAll("/", "_");
  return new URL(`#${kind}=${code}`, location.href).href;
}

export async function inLink() {
  const [, kind, code] = /^#(map|site)=(.*)/.exec(location.hash) ?? [];
  if (!kind) return null;
  try {
    const text = atob(code.slice(0, LONGEST_LINK).replaceAll("-", "+").replaceAll("_", "/"));
    const bytes = Uint8Array.from(text, (letter) => letter.charCodeAt(0));
    const content = await through(bytes, new DecompressionStream("deflate-raw")).json();
    return { kind, content: { ...content } };
  } catch {
    throw new Error("this link is damaged, or was cut short");
  }
}
