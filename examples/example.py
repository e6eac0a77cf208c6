"""python example.py URL KEY"""

import sys

from lockstep_client import ApiClient, ApiException, Batch, Configuration, Problem, SolvingApi

url, key = sys.argv[1:]
api = SolvingApi(ApiClient(Configuration(host=url, access_token=key)))

ghosts = Problem(mode="ghost", grid=["#####", "#A#B#", "#   #", "#b#a#", "#####"])
body = Problem(mode="body", grid=["DD.Q"])
broken = Problem(mode="ghost", grid=["aAb"])

for problem in (ghosts, body):
    solution = api.solve(problem)
    print(solution.mode, solution.status, solution.steps)

for result in api.solve_batch(Batch(problems=[body, broken])).results:
    print("batch", result.solution.paths[0].moves if result.solution else result.error.code)

try:
    api.solve(broken)
except ApiException as error:
    print(error.data.status, error.data.errors[0].pointer)
