"""Where one more robot can stand among some that stand still."""

from lockstep.engine.space.site.graph import Graph
from lockstep.engine.space.site.nearness import MARGIN


class Standing:
    def __init__(self, graph: Graph) -> None:
        self._graph = graph
        self._radii: dict[int, float] = {}
        """Of the robot on each place that is held."""

    def add(self, state: int, radius: float) -> None:
        self._radii |= dict.fromkeys(self._places_of(state), radius)

    def has_room(self, state: int, radius: float) -> bool:
        graph = self._graph
        for place in graph.places[self._places_of(state)]:
            near = graph.near[place["first_near"] : place["end_near"]]
            for other, gap in zip(near["place"].tolist(), near["gap"].tolist(), strict=True):
                if other in self._radii and gap < radius + self._radii[other] - MARGIN:
                    return False
        return True

    def _places_of(self, state: int) -> list[int]:
        row = self._graph.states[state]
        places: list[int] = self._graph.stands[row["first_stand"] : row["end_stand"]].tolist()
        return places
