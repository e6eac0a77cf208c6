"""A plan as the cells that each agent visits, which is how the field writes them."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from lockstep.errors import InvalidFile, counted
from lockstep.formats.placing import Axes, Entry, Listing
from lockstep.model.cells import Cell, Mask, why_not_floor
from lockstep.model.moves import STEPS
from lockstep.model.problems import Problem
from lockstep.model.verdicts import GivenPath, Jump

Track = NDArray[np.int32]
"""(steps + 1, 2): an agent's row and column at the start, and after each step."""

NUMBER = r"-?[0-9]{1,9}"
_NUMBERS_ONLY = bytes(code if code in b"-0123456789" else ord(" ") for code in range(256))


def pairs_in(text: str) -> Track:
    """The numbers of a text that is known to hold pairs of NUMBER, and no other minus sign."""
    return np.fromstring(text.encode().translate(_NUMBERS_ONLY), np.int32, sep=" ").reshape(-1, 2)


@dataclass(frozen=True)
class Plan:
    tracks: Sequence[Track]
    lines: Sequence[int]
    """Where each track begins in its file."""
    axes: Axes
    names: Sequence[str] = ()
    starts: Track | None = None
    goals: Track | None = None
    """With `starts`, a cell per agent, where the file has them apart from the tracks."""
    routes: Sequence[str] = ()
    """The moves with their turns, if it has any. For agents that cannot turn, a turn is a wait."""

    def swapped(self) -> "Plan":
        """With rows and columns exchanged."""
        starts, goals = (
            None if ends is None else ends[:, ::-1] for ends in (self.starts, self.goals)
        )
        tracks = [track[:, ::-1] for track in self.tracks]
        return replace(self, tracks=tracks, starts=starts, goals=goals, routes=())

    def agents_on(self, walls: Mask) -> Listing:
        """The agents that it is a plan for."""
        starts, goals = self._ends(self.starts, 0), self._ends(self.goals, -1)
        is_stray = len(set(goals)) < len(goals) or any(why_not_floor(walls, cell) for cell in goals)
        if self.goals is None and is_stray:
            goals = starts  # it breaks a rule on the way, and the replay will name that
        names = self.names or map(str, range(len(starts)))
        return Listing(list(map(Entry, self.lines, names, starts, goals)), self.axes)

    def paths_for(self, problem: Problem) -> list[GivenPath]:
        """By name, if that gives every mover its start; or else in order."""
        movers = dict(problem.movers)
        if len(self.tracks) != len(movers):
            sizes = f"{counted(len(self.tracks), 'agent')}, but the problem has {len(movers):,}"
            cure = "; ask for as many of its agents" * (len(self.tracks) < len(movers))
            raise InvalidFile(f"line {self.lines[0]}: the plan has {sizes}{cure}")
        starts = dict(zip(self.names, self._ends(None, 0), strict=False))
        paths = list(map(_path_along, self.names if starts == movers else movers, self.tracks))
        if self.routes and problem.mode == "fleet":
            return [
                GivenPath(path.id, moves, path.start)
                for path, moves in zip(paths, self.routes, strict=True)
            ]
        return paths

    def _ends(self, given: Track | None, index: int) -> list[Cell]:
        cells = [track[index] for track in self.tracks] if given is None else list(given)
        return [Cell(*cell.tolist()) for cell in cells]


def _path_along(name: str, track: Track) -> GivenPath:
    changes = np.diff(track, axis=0)
    letters = np.zeros(len(changes), np.uint8)
    for move, (down, right) in STEPS.items():
        letters[(changes[:, 0] == down) & (changes[:, 1] == right)] = ord(move)
    moves, jump = letters.tobytes().decode(), None
    if (made := moves.find("\0")) >= 0:
        jump = Jump(made + 1, Cell(*track[made].tolist()), Cell(*track[made + 1].tolist()))
        moves = moves[:made].ljust(len(moves), "W")
    return GivenPath(name, moves, Cell(*track[0].tolist()), jump)
