"""The memory suite's seven skills. Its name pins all of this file."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from typing import Any

from endless_hero.checks import Choice, check
from endless_hero.envs.registry import id_presets
from endless_hero.suite.protocol import SOLVED

REWARDS = Choice(("now", "late"))

# The game without its waiting: a short highway, and a row on every step. A strike is on time or
# wrong, so no one can probe, and no mistake cuts an episode short.
BRISK_GAME = {
    "lanes": 2,
    "max_chord": 1,
    "density": 1.0,
    "bpm": 600,
    "highway_steps": 4,
    "hit_window_ms": 0,
    "can_fail": False,
    "reward_wrong": -1.0,
}


def ladder(bottom: int, top: int) -> tuple[int, ...]:
    """Every size up to 8, and then four rungs to each doubling: 10, 12, 14, 16, 20, 24..."""
    rungs = {1, 2, 3} | {first << doublings for first in range(4, 8) for doublings in range(16)}
    return tuple(sorted(size for size in rungs if bottom <= size <= top))


def floors_of(env: str, options: Mapping[str, Any]) -> dict[str, float]:
    from endless_hero.floors import guessing_floor  # it loads the compiler, which help must not

    return guessing_floor(**{**(id_presets(env) or {}), **options})


@dataclass(frozen=True)
class Skill:
    """One kind of memory: a game, the ladder of its sizes, and the figure that is judged."""

    name: str
    demand: str
    unit: str
    env: str
    figure: str
    """The key of the final info that is judged. It counts only what needs memory."""
    sizes: tuple[int, ...]
    sized: Callable[[int], Mapping[str, Any]]
    """The options that grow with the size."""
    changed: Mapping[str, Any] = field(default_factory=dict)
    """Where it differs from the brisk game."""
    review_share: float = 0.0
    """Of training episodes, which are drawn from the rungs below the present one."""
    full_marks: int = SOLVED
    """The reach at which it adds all that it can to the score."""

    @property
    def solved_at(self) -> int:
        return min(SOLVED, self.sizes[-1])

    def paid(self, rewards: str) -> "Skill":
        """The same skill, with each reward paid `now`, or all of them `late`, at the end."""
        if check("rewards", rewards, REWARDS) == "now":
            return self
        # A searcher has nothing to remember but its verdicts, so those cannot wait.
        pay_at = "end_with_verdicts" if self.name == "search" else "end"
        return replace(self, changed={**self.changed, "pay_at": pay_at})

    @property
    def fixed(self) -> dict[str, Any]:
        return {**BRISK_GAME, **self.changed}

    def options(self, size: int) -> dict[str, Any]:
        """All the reset options of this skill's `env` at a size."""
        return {**self.fixed, **self.sized(size)}

    def floor(self, size: int) -> float:
        """What guessing scores on the figure."""
        return floors_of(self.env, self.options(size))[self.figure]


_ALL = (
    Skill(
        "delay",
        "replay what it saw a fixed time ago",
        "steps",
        "BlindHero-v0",
        "accuracy",
        ladder(1, 1_024),
        lambda steps: {"hidden_steps": steps, "song_rows": max(16, 2 * steps)},
        {"curtain_steps": 1},
    ),
    Skill(
        "queue",
        "play rows in order, after waits that it cannot predict",
        "rows",
        "BlindHero-v0",
        "accuracy",
        ladder(1, 256),
        lambda rows: {"jitter": 2 * rows - 1, "song_rows": 2 * rows + 2},
        {"curtain_steps": 1, "hidden_steps": 1, "bpm": 300},  # jitter needs room between rows
        full_marks=64,
    ),
    Skill(
        "recall",
        "repeat a riff whose length and pauses it cannot predict",
        "rows",
        "EchoHero-v0",
        "accuracy",
        ladder(1, 256),
        lambda rows: {"riff_length": rows, "jitter": rows},
        review_share=0.25,
        full_marks=64,
    ),
    Skill(
        "search",
        "remember its own trials",
        "rows",
        "MysteryHero-v0",
        "success",
        ladder(3, 64),
        lambda rows: {"riff_length": rows},
        # Replaying a found row pays nothing, so it is the error that is priced.
        {"reward_wrong": 0.0, "reward_miss": -1.0},
        full_marks=16,
    ),
    Skill(
        "hold",
        "keep one row through a long stretch of other play",
        "steps",
        "EncoreHero-v0",
        "success",
        ladder(1, 8_192),
        lambda steps: {"hold_steps": steps},
        {"reward_wrong": -0.3},  # one question is too little to learn from if guessing never pays
        review_share=0.5,
    ),
    Skill(
        "bind",
        "recall what was paired with a cue, and replace it when it is paired anew",
        "pairs",
        "CueHero-v0",
        "accuracy",
        ladder(1, 256),
        lambda pairs: {"pairs": pairs},
        {"rebinding": 0.25},
        full_marks=16,
    ),
    Skill(
        "track",
        "follow a hidden state through a chain of changes",
        "changes",
        "CapoHero-v0",
        "accuracy",
        ladder(1, 8_192),
        lambda changes: {"changes": changes},
        {"moves": "shift", "questions": 2},
        review_share=0.25,
    ),
)
SKILLS = {skill.name: skill for skill in _ALL}
"""The seven skills, by name."""


def find_skill(name: str) -> Skill:
    return SKILLS[check("skill", name, Choice(tuple(SKILLS)))]
