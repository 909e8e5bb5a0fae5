"""What tells the suites apart: their tasks, their tiers, and how a run is scored."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

from endless_hero.checks import Choice, Number, Text, UserError, Whole, check
from endless_hero.suite import protocol
from endless_hero.suite.challenges import CHALLENGES
from endless_hero.suite.protocol import Tier, doublings
from endless_hero.suite.skills import SKILLS

Figures = dict[str, Any]
_COUNT, _MASTERY, _SHARE = Whole(0, 10**12), Number(-100, 1), Number(0, 1)


@dataclass(frozen=True, eq=False)
class Suite:
    name: str
    noun: str
    """What it calls one of its tasks."""
    tasks: Mapping[str, Any]
    tiers: Mapping[str, Tier]
    figure: str
    """The one that a run is judged by."""
    worth: Callable[[str, Any], float]
    """What that figure counts for, on a task. The score is the mean of these."""
    scoring: str
    """The same, in words."""
    nothing: Figures
    """What a run that failed counts as."""
    check_figures: Callable[[Figures], None]
    checker: str
    fault_key: str
    tuned_on: tuple[str, ...] = ()
    most_candidates: int = 1

    def check_tier(self, name: str) -> str:
        return check("tier", name, Choice(tuple(self.tiers)))

    def choose(self, names: Sequence[str] | str | None) -> list[Any]:
        """Tasks in the suite's order. None is all of them."""
        listed = [names] if isinstance(names, str) else self.tasks if names is None else names
        chosen = {check(self.noun, name, Choice(tuple(self.tasks))) for name in listed}
        if not chosen:
            raise UserError(f"{self.noun}s must name at least one of {', '.join(self.tasks)}")
        return [task for name, task in self.tasks.items() if name in chosen]


def _check_climb(figures: Figures) -> None:
    if "twin" in figures:
        check("twin", figures["twin"], _MASTERY)
        return
    check("reach", figures["reach"], _COUNT)
    check("carry", figures["carry"], _MASTERY)
    check("seconds", figures["seconds"], Number(0, 10**12))
    for name in "steps", "parameters", "state_size", "span":
        check(name, figures.get(name) or 0, _COUNT)
    for step, size in figures["passes"]:
        check("a pass's step", step, _COUNT), check("a pass's size", size, _COUNT)
    for lane in figures["unstruck"]:
        check("a lane", lane, Text())


def _check_course(figures: Figures) -> None:
    for name in "mastered", "area", "forgetting":
        check(name, figures[name], _SHARE)
    for name in "steps", "exam_steps", "seconds":
        check(name, figures[name], Number(0, 10**12))
    chosen = (own / 100 for row in figures["chosen"] for own in row)
    for share in *figures["curve"], *figures.get("marks", ()), *chosen:
        check("a share", share, _SHARE)


MEMORY = Suite(
    protocol.NAME,
    "skill",
    SKILLS,
    protocol.TIERS,
    "reach",
    lambda skill, reach: min(1.0, doublings(reach) / doublings(SKILLS[skill].full_marks)),
    "the mean of log(1 + reach), as a share of that at each skill's full marks",
    {"reach": 0, "passes": [], "carry": 0.0, "unstruck": [], "steps": 0, "seconds": 0.0},
    _check_climb,
    "check_core",
    "core_fault",
    tuned_on=("delay", "recall", "hold", "bind"),
    most_candidates=4,
)
_ALL_CHALLENGES = sum(challenge.steps for challenge in CHALLENGES.values())
CURRICULA = Suite(
    protocol.CURRICULA,
    "challenge",
    CHALLENGES,
    {name: Tier(_ALL_CHALLENGES, protocol.TIERS[name].seeds) for name in ("quick", "standard")},
    "mastered",
    lambda challenge, share: share,
    "the mean over the challenges",
    dict.fromkeys(("mastered", "area", "forgetting", "steps", "exam_steps", "seconds"), 0)
    | {"curve": [], "chosen": []},
    _check_course,
    "check_scheduler",
    "teacher_fault",
    tuned_on=("far", "trivial", "noise"),
    most_candidates=3,
)
# Release 0.2.0's, whose folders still open.
MEMORY_V1 = replace(
    MEMORY,
    name="memory-v1",
    tiers={
        "quick": Tier(81_920, (101,)),
        "standard": Tier(204_800, protocol.FIVE_SEEDS),
        "long": Tier(2_048_000, protocol.FIVE_SEEDS),
    },
    worth=lambda skill, reach: doublings(reach),
    scoring="the mean of log2(1 + reach)",
    tuned_on=(),
)
SUITES = {suite.name: suite for suite in (MEMORY, CURRICULA, MEMORY_V1)}


def find_suite(name: Any, where: object = "it") -> Suite:
    if not isinstance(name, str) or name not in SUITES:
        raise UserError(f"{where} is of the suite {name!r}; this release has {', '.join(SUITES)}")
    return SUITES[name]
