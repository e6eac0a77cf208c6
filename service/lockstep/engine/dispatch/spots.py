"""The nearest of some nodes, for a robot that wants a charger or a parking place."""

from collections.abc import Iterable
from itertools import islice

import numpy as np

from lockstep.engine.dispatch.scene import Scene
from lockstep.engine.runtime.budget import Work
from lockstep.engine.space.site.distances import FAR

_COMPARED = 8  # that it can reach; each costs a table of distances


def by_crow(scene: Scene, number: int, nodes: Iterable[int]) -> list[int]:
    points = scene.site.lanes.points
    numbers = np.array(sorted(nodes), np.int64)
    distances = abs(points[numbers] - points[scene.end_of(number)])
    nearest_first: list[int] = numbers[np.argsort(distances, kind="stable")].tolist()
    return nearest_first


def steps_to_node(scene: Scene, number: int, node: int) -> Work[int]:
    """From now."""
    profile = scene.atlas.profile_of[number]
    way = scene.atlas.way_to_any(profile, frozenset([node]))
    steps = yield from scene.atlas.steps_to(scene.start_of(number), profile, way)
    return scene.ready_of(number) + steps


def nearest_of(scene: Scene, number: int, nodes: Iterable[int]) -> Work[int | None]:
    """By its lanes, among the first few that it can reach."""
    candidates = iter(nodes)
    while batch := list(islice(candidates, _COMPARED)):
        steps = {}
        for node in batch:
            steps[node] = yield from steps_to_node(scene, number, node)
        if steps[nearest := min(batch, key=steps.__getitem__)] < FAR:
            return nearest
    return None
