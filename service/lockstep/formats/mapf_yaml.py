"""The YAML of libMultiRobotPlanning and its kin: a map with obstacles, and named agents."""

import numpy as np

from lockstep.errors import OverLimit, quoted
from lockstep.formats.placing import Entry, check_enough, place_agents
from lockstep.formats.text import clean, whole_number
from lockstep.formats.yaml_tree import Node, read_tree
from lockstep.problem import MAX_ID_LENGTH, Agent, Cell, GhostProblem, Mask
from lockstep.settings import Settings


def read_yaml(text: str, agent_count: int | None, limits: Settings) -> GhostProblem:
    root = _fields(read_tree(clean(text)), "the file", required=("map", "agents"))
    walls = _read_map(root["map"], limits)
    agents = _items(root["agents"], "agents")
    check_enough(len(agents), agent_count, root["agents"].line)
    agents = agents[:agent_count]
    if len(agents) > limits.max_agents:
        cause = f"over the limit of {limits.max_agents:,} agents: ask for fewer"
        raise OverLimit(f"line {agents[limits.max_agents].line}: {cause}")
    entries = [Entry(node.line, _read_agent(node, index)) for index, node in enumerate(agents)]
    return place_agents(walls, entries)


def _read_map(node: Node, limits: Settings) -> Mask:
    fields = _fields(node, "the map", required=("dimensions",), optional="obstacles")
    sizes = fields["dimensions"]
    rows, cols = _cell(sizes, "dimensions")
    if min(rows, cols) < 1:
        raise sizes.error("dimensions must be 1 or more")
    try:
        limits.check_map_size(rows, cols)
    except OverLimit as error:
        raise OverLimit(f"line {sizes.line}: {error.detail}") from None
    walls = np.zeros((rows, cols), np.bool_)
    for obstacle in _items(fields.get("obstacles", Node(node.line, None)), "obstacles"):
        row, col = _cell(obstacle, "an obstacle")
        if not (0 <= row < rows and 0 <= col < cols):
            raise obstacle.error(f"the obstacle [{col}, {row}] is off the map of [{cols}, {rows}]")
        walls[row, col] = True
    return walls


def _read_agent(node: Node, index: int) -> Agent:
    fields = _fields(node, f"agent {index}", required=("start", "goal"), optional="name")
    name = (fields["name"].value if "name" in fields else None) or str(index)
    if not isinstance(name, str) or len(name) > MAX_ID_LENGTH:
        raise fields["name"].error(f"a name must be text of up to {MAX_ID_LENGTH} characters")
    return Agent(name, _cell(fields["start"], "a start"), _cell(fields["goal"], "a goal"))


def _fields(
    node: Node, what: str, required: tuple[str, ...], optional: str = ""
) -> dict[str, Node]:
    if not isinstance(node.value, dict):
        raise node.error(f"{what} must have the keys {' and '.join(required)}")
    for key, child in node.value.items():
        # An empty extra, such as `dynamic_obstacles: {}`, cannot change the problem.
        if key not in (*required, optional) and child.value:
            known = ", ".join(filter(None, (*required, optional)))
            raise child.error(f"{what} has the unknown key {quoted(key)}: expected {known}")
    for key in required:
        if key not in node.value:
            raise node.error(f"{what} has no `{key}`; is the file cut short?")
    return node.value


def _items(node: Node, what: str) -> list[Node]:
    if not isinstance(node.value, list | None):
        raise node.error(f"{what} must be a list")
    return node.value or []


def _cell(node: Node, what: str) -> Cell:
    if isinstance(node.value, list) and len(node.value) == 2:
        x, y = (whole_number(n.value) if isinstance(n.value, str) else None for n in node.value)
        if x is not None and y is not None:
            return Cell(y, x)
    raise node.error(f"{what} must be two whole numbers, [x, y]")
