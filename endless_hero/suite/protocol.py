"""The suites' budgets and exams. Their names pin these: any change gets a new name."""

import math
from collections.abc import Iterable
from typing import Any, NamedTuple

from endless_hero.checks import UserError, Whole, check

NAME = "memory-v2"
"""The memory suite's name, which every result carries."""
CURRICULA = "curricula-v1"


class Tier(NamedTuple):
    steps: int
    """Of each climb."""
    seeds: tuple[int, ...]


FIVE_SEEDS = (101, 102, 103, 104, 105)  # the recipe was chosen on seeds below 100
TUNING_SEED = 900_001
TIERS = {
    "quick": Tier(122_880, FIVE_SEEDS[:1]),
    "standard": Tier(122_880, FIVE_SEEDS),
    "long": Tier(1_228_800, FIVE_SEEDS),
}
"""Each tier's budget and seeds."""

SEED, MOST_SEEDS = Whole(0, 2**63 - 1), 10_000
PICTURE_SIDE = 32  # enough for a highway of four rows

PASS_MARK = 0.9  # of the way from the guessing floor to flawless
EXAM_GAMES, EXAM_ROUNDS = 64, 3
EXAM_GAP = 6_144  # training steps between exams, or as many as the last round took if more
TWIN_STEPS, TWIN_RUNGS, TWIN_SIZE = 32_768, 8, 16  # it trains on the first rungs, and is examined
SOLVED = 256  # a skill that is mastered at this size, or at its ladder's top, is solved
MOST_PARAMETERS = 36_000  # in a core; the built-in ones all have more than half as many
TESTS, TEST_SONGS = 10, 32  # of a teacher's student, at even times, with so many songs a task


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
    """A reach on the scale of `score`, where each doubling is worth the same."""
    return math.log2(1 + reach)
