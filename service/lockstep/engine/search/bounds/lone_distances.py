"""No agent can arrive sooner than it would alone."""

from lockstep.engine.runtime.budget import Budget, Work
from lockstep.engine.search.incumbent import Incumbent
from lockstep.engine.space.components import Instance
from lockstep.engine.space.reverse_astar import aim, new_reverse_astar


def lone_distances(instance: Instance, best: Incumbent, budget: Budget) -> Work[list[int]]:
    """Each agent's distance. The bound rises as they are measured."""
    reverse = new_reverse_astar(instance.grid, instance.size, budget)
    distances = []
    total = 0
    for start, goal in zip(instance.starts.tolist(), instance.goals.tolist(), strict=True):
        distances.append((yield from aim(reverse, start, goal)))
        total += distances[-1]
        best.prove(distances[-1] if best.objective == "makespan" else total)
    return distances
