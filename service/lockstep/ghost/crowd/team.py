"""What the searches of one crowd share."""

from dataclasses import dataclass, field

from lockstep.budget import Budget, Work
from lockstep.ghost.fights import Fights, new_fights
from lockstep.ghost.floor import Route
from lockstep.ghost.joint.graph import Board, board_of
from lockstep.ghost.regions import Region


@dataclass
class Team:
    region: Region
    budget: Budget
    order: list[int] = field(default_factory=list)
    """The agents, farthest from their goals first."""
    head_start: dict[int, Route] = field(default_factory=dict)
    """Routes that do not collide, for the negotiation to begin with."""
    untangled: dict[int, Route] = field(default_factory=dict)
    """The exact routes of a group that has just set the lower bound."""
    fights: Fights = field(default_factory=new_fights)
    stalls: int = 0
    """How often the negotiation has been stuck."""
    is_negotiating: bool = True
    _board: Board | None = None

    def board(self) -> Work[Board]:
        if self._board is None:
            self._board = yield from board_of(self.region, self.budget.portion(0.6))
        return self._board
