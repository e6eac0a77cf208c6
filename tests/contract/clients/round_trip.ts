// Solves, verifies the solution as it came, and reads a stream.
import { Configuration, SolvingApi, StreamLineFromJSON, StreamingApi, ToolsApi } from "lockstep-client";
import type { Problem } from "lockstep-client";

const [basePath, accessToken] = process.argv.slice(2);
const configuration = new Configuration({ basePath, accessToken });
const problem: Problem = { mode: "ghost", grid: ["a.A"], includeCells: true };

async function main(): Promise<void> {
  const solution = await new SolvingApi(configuration).solve({ problem });
  const verdict = await new ToolsApi(configuration).verify({ plan: { problem, solution } });
  const blob: Blob = await new StreamingApi(configuration).solveStream({ problem });
  const last = StreamLineFromJSON(JSON.parse((await blob.text()).trim().split("\n").pop()!));
  console.log(`${verdict.valid ? "valid" : "invalid"} ${verdict.steps} ${last.solution?.status}`);
}

main();
