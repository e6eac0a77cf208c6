"""Expands the states of three agents, where a table with a byte for every joint state fits.

The agents move one at a time. A half-made step with no swap to fear has the same ends wherever it
came from, so it is followed only once: that turns the product of the agents' options into their
sum. The same idea for any number of agents was measured at half this speed.
"""

from lockstep.engine.runtime.budget import SLICE, Budget
from lockstep.engine.runtime.kernels import kernel
from lockstep.engine.runtime.kernels.arrays import U8, unsigned
from lockstep.engine.search.states import ABSENT, States, find
from lockstep.engine.space.graph import Graph

MOST_STEPS = 5**3
_MAX_BYTES = 1 << 27  # 512 nodes; a larger table would be mostly page faults

# Each side of the search has three bits of a state's byte.
FORWARD, BACKWARD = 0, 3
_ONE_MOVED, _TWO_MOVED, REACHED = 1, 2, 4


def fits(agents: int, nodes: int, budget: Budget) -> bool:
    return agents == 3 and nodes**3 <= min(_MAX_BYTES, budget.spare_bytes // 4)


@kernel
def expand(
    graph: Graph, states: States, far: States, table: U8, side: int, head: int, end: int
) -> tuple[int, int, int]:
    """Expand states from `head` up to `end`. Returns the new head, the far side's number for the
    newest state if it has met it too, and the ticks spent."""
    options = graph.options
    counts = graph.option_count
    nodes = len(graph.options)
    one_moved = _ONE_MOVED << side
    two_moved = _TWO_MOVED << side
    reached = REACHED << side
    reached_from_afar = REACHED << FORWARD + BACKWARD - side
    size = states.size[0]
    first = head
    stop = min(end, head + SLICE // 5)
    while head < stop and size + MOST_STEPS <= len(states.parents):
        a = states.places[head, 0]
        b = states.places[head, 1]
        c = states.places[head, 2]
        depth = states.depths[head] + 1
        for i in range(counts[a]):
            a_to = options[a, i]
            index = unsigned((a_to * nodes + b) * nodes + c)
            if table[index] & one_moved:
                continue
            table[index] |= one_moved * ((a_to != b) & (a_to != c))
            for j in range(counts[b]):
                b_to = options[b, j]
                row = (a_to * nodes + b_to) * nodes
                if table[unsigned(row + c)] & two_moved:
                    continue
                if b_to == a_to or (b_to == a and a_to == b):
                    continue
                table[unsigned(row + c)] |= two_moved * ((a_to != c) & (b_to != c))
                for k in range(counts[c]):
                    c_to = options[c, k]
                    marks = table[unsigned(row + c_to)]
                    if marks & reached or c_to in (a_to, b_to):
                        continue
                    if (c_to == a and a_to == c) or (c_to == b and b_to == c):
                        continue
                    table[unsigned(row + c_to)] = marks | reached
                    new = states.places[unsigned(size)]
                    new[0] = a_to
                    new[1] = b_to
                    new[2] = c_to
                    states.parents[unsigned(size)] = head
                    states.depths[unsigned(size)] = depth
                    size += 1
                    if marks & reached_from_afar:
                        states.size[0] = size
                        return head + 1, find(far, new), 5 * (head - first)
        head += 1
    states.size[0] = size
    return head, ABSENT, 5 * (head - first)
