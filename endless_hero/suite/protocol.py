"""The budgets and the scoring of `memory-v1`. The name pins them: a change is `memory-v2`."""

import math
from collections.abc import Iterable
from statistics import fmean
from typing import Any, NamedTuple

from endless_hero.checks import Choice, UserError, Whole, check

NAME = "memory-v1"
"""The protocol's name, which every result carries."""


class Tier(NamedTuple):
    steps: int
    """Of each climb."""
    seeds: tuple[int, ...]


_FIVE_SEEDS = (101, 102, 103, 104, 105)  # the recipe was tuned on seeds below 100
TIERS = {
    "quick": Tier(81_920, _FIVE_SEEDS[:1]),
    "standard": Tier(204_800, _FIVE_SEEDS),
    "long": Tier(2_048_000, _FIVE_SEEDS),
}
"""Each tier's budget and seeds."""

SEED, MOST_SEEDS = Whole(0, 2**63 - 1), 10_000
PICTURE_SIDE = 32  # enough for a highway of four rows

PASS_MARK = 0.9  # of the way from the guessing floor to flawless
EXAM_GAMES, EXAM_ROUNDS = 64, 3
EXAM_GAP = 6_144  # training steps between exams, or as many as the last round took if more
TWIN_STEPS, TWIN_RUNGS, TWIN_SIZE = 32_768, 8, 16  # it trains on the first rungs, and is examined


def find_tier(name: str) -> Tier:
    return TIERS[check("tier", name, Choice(tuple(TIERS)))]


def check_seeds(seeds: Any) -> list[int]:
    if not (isinstance(seeds, Iterable) and 0 < len(seeds := list(seeds)) <= MOST_SEEDS):
        raise UserError(f"seeds must be a list of 1 to {MOST_SEEDS:,} whole numbers, not {seeds!r}")
    checked = [check("a seed", seed, SEED) for seed in seeds]
    if len(set(checked)) < len(checked):
        raise UserError("seeds lists a seed twice, and must be different whole numbers")
    return checked


def observing(obs_type: str) -> dict[str, Any]:
    """The env's arguments for a kind of observation."""
    return {"obs_type": obs_type} | ({} if obs_type == "vector" else {"obs_size": PICTURE_SIDE})


def doublings(reach: float) -> float:
    """A reach on the scale of `score`, where twice as far is worth the same in every skill."""
    return math.log2(1 + reach)


def score_of(reaches_by_skill: Iterable[Iterable[float]]) -> float:
    return fmean(fmean(map(doublings, reaches)) for reaches in reaches_by_skill)
