"""The verdict on a plan's file, whoever wrote it."""

import math
import re
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import replace
from typing import Any, NamedTuple

from lockstep.errors import InputError, InvalidFile
from lockstep.formats.kinds import is_json_object
from lockstep.formats.placing import place_agents
from lockstep.formats.plans import Plan, read_plan
from lockstep.formats.plans.planviz import TWO_READINGS
from lockstep.formats.strict_json import read_json_file
from lockstep.formats.text import File
from lockstep.model.maps import Map
from lockstep.model.problems import Problem
from lockstep.model.verdicts import GivenPath, Verdict
from lockstep.schemas.base import load
from lockstep.schemas.plan import PlanSchema
from lockstep.settings import Settings

Verify = Callable[[Problem, Sequence[GivenPath]], Verdict]

_OUR_KEY = re.compile(r'"(paths|status)"\s{0,99}:')
_SWAPPED = "; the plan is legal with its rows and columns swapped"


class Checked(NamedTuple):
    problem: Problem
    paths: Sequence[GivenPath]
    verdict: Verdict
    warnings: Sequence[str] = ()


def _is_our_plan(file: File) -> bool:
    return is_json_object(file) and bool(_OUR_KEY.search(file.text))


def plan_in(asked: dict[str, Any]) -> File | Sequence[GivenPath]:
    """From what PlanSchema has read."""
    return File(asked["plan"]) if "plan" in asked else asked["paths"]


def check_plan(
    subject: Problem | Map, plan: File | Sequence[GivenPath], verify: Verify, limits: Settings
) -> Checked:
    """On a map with no agents, their ends are those that another solver's plan gives."""
    if isinstance(plan, File):
        if not _is_our_plan(plan):
            return _check_readings(subject, read_plan(plan, limits), verify)
        document = {"paths": read_json_file(plan, limits).get("paths")}
        plan = list(load(PlanSchema(only=["paths"]), document, limits)["paths"])
    if isinstance(subject, Map):
        raise InvalidFile("the map has no agents: give its scenario too")
    return Checked(subject, plan, verify(subject, plan))


def _check_readings(subject: Problem | Map, readings: list[Plan], verify: Verify) -> Checked:
    def hint() -> str:
        with suppress(InputError):
            return _SWAPPED * _check(subject, readings[0].swapped(), verify).verdict.valid
        return ""

    try:
        choices = [_check(subject, plan, verify) for plan in readings]
    except InputError as error:
        raise type(error)(error.detail + hint()) from None
    checked = max(choices, key=_legal_steps)
    if len(choices) > 1 and sum(each.verdict.valid for each in choices) != 1:
        taken = "above" if checked is choices[0] else "below"
        checked = checked._replace(warnings=[TWO_READINGS.format(taken)])
    if not (violation := checked.verdict.violation):
        return checked
    violation = replace(violation, detail=violation.detail + hint())
    return checked._replace(verdict=replace(checked.verdict, violation=violation))


def _check(subject: Problem | Map, plan: Plan, verify: Verify) -> Checked:
    if isinstance(subject, Map):
        subject = place_agents(subject.walls, plan.agents_on(subject.walls))
    paths = plan.paths_for(subject)
    return Checked(subject, paths, verify(subject, paths))


def _legal_steps(checked: Checked) -> float:
    return checked.verdict.violation.step if checked.verdict.violation else math.inf
