"""The six challenges of `curricula-v1`. The name pins all of this file."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any, ClassVar, NamedTuple

from endless_hero.options import DIFFICULTIES
from endless_hero.suite.skills import BRISK_GAME, SKILLS, floors_of

TESTED = 8  # sizes, from 1


class Task(NamedTuple):
    label: str
    """Tasks with one label share a row in the picture of a teacher's choices."""
    options: Mapping[str, Any]
    is_tested: bool = False


@dataclass(frozen=True)
class Challenge:
    """The tasks that a teacher chooses among. Those of the test set are in order of difficulty."""

    name: str
    demand: str
    env: str
    tasks: tuple[Task, ...]
    steps: int = 102_400
    is_shuffled: bool = False
    relapse_at: float | None = None
    """The share of the budget after which the student's weights are drawn anew."""
    judged_by_worst: bool = False
    unit: ClassVar[str] = "share"

    @property
    def tested(self) -> list[Task]:
        return [task for task in self.tasks if task.is_tested]

    @cached_property
    def floors(self) -> list[float]:
        """The accuracy of guessing, on each tested task."""
        return [floors_of(self.env, task.options)["accuracy"] for task in self.tested]

    @property
    def labels(self) -> list[str]:
        """The test set's, and then the others."""
        return list(dict.fromkeys(task.label for task in (*self.tested, *self.tasks)))


def _sizes(options: Callable[[int], Mapping[str, Any]], largest: int) -> tuple[Task, ...]:
    return tuple(
        Task(str(size), options(size), True) if size <= TESTED else Task("larger", options(size))
        for size in range(1, largest + 1)
    )


def _delay(steps: int) -> dict[str, Any]:
    """Unlike the skill's, its curtain shows the delay, so that one student can master many."""
    return BRISK_GAME | {"highway_steps": 24, "hidden_steps": steps, "song_rows": 32}


_riff = SKILLS["recall"].options
_IN_SIGHT = Task("trivial", _riff(6) | {"reveal": True})
# The first guess at a hidden row, and no second. Nothing can tell which lane will pay.
_COIN_TOSS = Task(
    "noise",
    BRISK_GAME
    | {"mode": "mystery", "riff_length": 1, "highway_steps": 12, "max_steps": 12, "reward_hit": 4},
)
# Single notes and fewer steps a second, so that expert is within the budget. The rewards are large
# enough that exploring costs as little accuracy as in the other challenges.
_SHORT_SONG = {"song_rows": 16, "max_chord": 1, "steps_per_second": 7, "can_fail": False}
_SHORT_SONG |= {"reward_hit": 3, "reward_wrong": -3}
_LEVELS = [Task(name, {"difficulty": name, **_SHORT_SONG}, True) for name in DIFFICULTIES]

_ALL = (
    Challenge(
        "far",
        "a space in which most tasks are out of reach",
        "BlindHero-v0",
        _sizes(_delay, 20),
    ),
    Challenge(
        "trivial",
        "a space in which most tasks teach nothing",
        "EchoHero-v0",
        (*[_IN_SIGHT] * 32, *_sizes(_riff, TESTED)),
    ),
    Challenge(
        "shuffled",
        "tasks whose order says nothing of their difficulty",
        "EchoHero-v0",
        _sizes(_riff, 24),
        is_shuffled=True,
    ),
    Challenge(
        "noise",
        "tasks that can never be learned, and pay at random",
        "EchoHero-v0",
        tuple(task for riff in _sizes(_riff, TESTED) for task in (_COIN_TOSS, _COIN_TOSS, riff)),
    ),
    Challenge(
        "relapse",
        "a student that loses its weights part-way",
        "EchoHero-v0",
        _sizes(_riff, 16),
        steps=143_360,
        relapse_at=0.5,
    ),
    Challenge(
        "keep",
        "a student that forgets, and is judged by its worst difficulty",
        "BlindHero-v0",
        tuple(_LEVELS),
        steps=163_840,
        judged_by_worst=True,
    ),
)
CHALLENGES = {challenge.name: challenge for challenge in _ALL}
"""The six challenges, by name."""
