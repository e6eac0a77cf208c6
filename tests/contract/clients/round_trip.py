"""Solves, verifies the solution as it came, and reads a stream."""

import sys

from lockstep_client import (
    ApiClient,
    Configuration,
    Plan,
    Problem,
    SolvingApi,
    StreamingApi,
    StreamLine,
    ToolsApi,
)

url, key = sys.argv[1:]
client = ApiClient(Configuration(host=url, access_token=key))
problem = Problem(mode="ghost", grid=["a.A"], include_cells=True)

solution = SolvingApi(client).solve(problem)
verdict = ToolsApi(client).verify(Plan(problem=problem, solution=solution))
lines = StreamingApi(client).solve_stream(problem).decode().splitlines()
streamed = StreamLine.from_json(lines[-1]).solution
print("valid" if verdict.valid else "invalid", verdict.steps, streamed.status)
