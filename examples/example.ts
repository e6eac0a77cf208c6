// node example.js URL KEY
import { Configuration, ErrorReportFromJSON, ResponseError, SolvingApi } from "lockstep-client";
import type { Problem } from "lockstep-client";

const [basePath, accessToken] = process.argv.slice(2);
const api = new SolvingApi(new Configuration({ basePath, accessToken }));

const ghosts: Problem = { mode: "ghost", grid: ["#####", "#A#B#", "#   #", "#b#a#", "#####"] };
const body: Problem = { mode: "body", grid: ["DD.Q"] };
const broken: Problem = { mode: "ghost", grid: ["aAb"] };

async function main(): Promise<void> {
  for (const problem of [ghosts, body]) {
    const solution = await api.solve({ problem });
    console.log(`${solution.mode} ${solution.status} ${solution.steps}`);
  }

  const { results } = await api.solveBatch({ batch: { problems: [body, broken] } });
  for (const { solution, error } of results) {
    console.log(`batch ${solution?.paths?.[0].moves ?? error?.code}`);
  }

  try {
    await api.solve({ problem: broken });
  } catch (error) {
    if (!(error instanceof ResponseError)) throw error;
    const report = ErrorReportFromJSON(await error.response.json());
    console.log(`${report.status} ${report.errors[0].pointer}`);
  }
}

main();
