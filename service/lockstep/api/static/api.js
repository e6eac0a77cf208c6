// Calls to the service's public API.

export class Refusal extends Error {
  constructor(report) {
    super(report.detail);
    this.report = report;
  }
}

export const post = (path, body, key, signal) => send("POST", path, body, key, signal);

export async function send(method, path, body, key, signal) {
  if (!/^[!-~]*$/.test(key))
    throw new Refusal({ status: 401, detail: "an API key has only visible ASCII characters" });
  const headers = {
    "Content-Type": "application/json",
    ...(key && { Authorization: `Bearer ${key}` }),
  };
  const reply = await fetch(path, {
    method,
    headers,
    body: JSON.stringify(body),
    signal,
  }).catch((error) => {
    throw error.name === "AbortError" ? error : new Error("the service cannot be reached");
  });
  if (reply.ok) return reply;
  const fallback = {
    status: reply.status,
    detail: `the service answered with status ${reply.status}`,
  };
  throw new Refusal(await reply.json().catch(() => fallback));
}

/** The key itself stays out of the command, since commands get pasted in public. */
export function asCurl(path, body, needsKey) {
  const key = needsKey ? ' -H "Authorization: Bearer $API_KEY"' : "";
  const command = `curl '${new URL(path, location.href)}' -H 'Content-Type: application/json'${key}`;
  return `${command} --data-binary @- <<'JSON'\n${JSON.stringify(body)}\nJSON\n`;
}

/** The values of a reply in JSON lines, as they come. */
export async function* linesOf(reply) {
  const reader = reply.body.pipeThrough(new TextDecoderStream()).getReader();
  let unfinished = "";
  for (let read = await reader.read(); !read.done; read = await reader.read()) {
    const lines = read.value.split("\n");
    lines[0] = unfinished + lines[0];
    unfinished = lines.pop();
    for (const line of lines) if (line) yield JSON.parse(line);
  }
}
