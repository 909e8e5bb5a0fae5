"""`paced` in an endless game: each difficulty has a frontier, which exams move without limit."""

import dataclasses
import math
from collections.abc import Mapping, Sequence
from contextlib import suppress
from typing import Any

import numpy as np

from endless_hero.checks import UserError
from endless_hero.curricula.routes import difficulties_up_to, plan_route
from endless_hero.curricula.scheduler import EpisodeResult, Examinee
from endless_hero.options import OPTIONS

EXAM_SONGS = 8
EXAM_REACH = 4  # an exam ends at this many times the steps that the last one lasted
SHORTEST_GAP = 12_288  # steps of training between exams
GAP_PER_EXAM_STEP = 128  # so that exams take a small share of the time, however long they get
FIRST_MARK = 0.75  # of progress, beyond twice the guessing floor
PASS_SHARE, PASS_SLACK = 0.9, 0.15  # a frontier n is passed at a mean of 0.9 n - 0.15
# Training cannot fail, so its episodes are cut off somewhat after the agent would have failed.
# They are of unequal lengths, so that the games are not all at the same place.
OVERRUNS = 1.0, 1.15, 1.3, 1.5
FEWEST_STEPS, STEP_GRAIN = 128, 32


@dataclasses.dataclass
class Standing:
    """How far the agent has come at one difficulty."""

    rung: int = 0
    """Among the games that are easier than the real one. One past them is the real one."""
    frontier: int = 1
    """The progress that it trains for in the real game."""
    score: float = 0.0
    best: float = 0.0
    survival: int = FEWEST_STEPS
    """Steps that an exam's episode lasted."""
    length: float = FEWEST_STEPS
    """A running mean of its training episodes' steps."""
    due: int = SHORTEST_GAP


class Frontiers:
    """`named` holds the options of the game, and `target` those that the last task must name."""

    def __init__(
        self, named: Mapping[str, Any], target: Mapping[str, Any], review_share: float
    ) -> None:
        self._named, self._review_share = named, review_share
        self._games = [{**target, **game} for game in difficulties_up_to(named) or [{}]]
        self._rungs = [
            [*(game | rung for rung in plan_route({**named, **game}).rungs[:-1]), game]
            for game in self._games
        ]
        self._marks = [[_mark({**named, **rung}) for rung in rungs] for rungs in self._rungs]
        self._standings = [Standing() for _ in self._games]
        self._open = 1

    def tasks(self) -> Sequence[Mapping[str, Any]]:
        return self._games

    def _has_arrived(self, level: int) -> bool:
        return self._standings[level].rung == len(self._rungs[level]) - 1

    def _task(self, level: int, rung: int, progress: int | None, steps: int) -> dict[str, Any]:
        """A rung, which ends at this progress or after these steps, if the game does not sooner."""
        if rung < len(self._rungs[level]) - 1:
            progress = math.ceil(self._marks[level][rung])
        limits = {"max_steps": steps} | ({"target_progress": progress} if progress else {})
        return self._rungs[level][rung] | {
            name: int(min(limit, np.max(self._named.get(name, limit))))
            for name, limit in limits.items()
        }

    def propose(self, step: int, rng: np.random.Generator) -> Mapping[str, Any]:
        # Easy's episodes are the longest. With equal episodes it would take most of the steps.
        shares = np.cumsum([1 / standing.length for standing in self._standings[: self._open]])
        level = int(shares.searchsorted(rng.random() * shares[-1]))
        standing = self._standings[level]
        rung, frontier = standing.rung, standing.frontier
        if rng.random() < self._review_share:
            place = int(rng.integers(rung + frontier))
            rung, frontier = min(place, rung), 1 + max(0, place - rung)
        overrun = OVERRUNS[rng.integers(len(OVERRUNS))]
        return self._task(level, rung, frontier, round(standing.survival * overrun))

    def record(self, result: EpisodeResult) -> None:
        for game, standing in zip(self._games, self._standings, strict=True):
            if game.get("difficulty") == result.options.get("difficulty"):
                standing.length += (result.length - standing.length) / 16

    def examine(self, step: int, agent: Examinee, is_last: bool) -> None:
        standings = dict(enumerate(self._standings[: self._open]))
        due = {n: standing for n, standing in standings.items() if is_last or step >= standing.due}
        if not due:
            return
        exams = [self._task(n, due[n].rung, None, EXAM_REACH * due[n].survival) for n in due]
        for level, means in zip(due, agent.play(exams, EXAM_SONGS, step), strict=True):
            self._judge(level, means["progress"], means["length"])
        # A batch lasts as long as its longest game, so the long exams are sat together.
        longest = max(standing.survival for standing in self._standings)
        later = step + GAP_PER_EXAM_STEP * longest
        together = [standings[n].due for n in standings if n not in due and self._is_long(n)]
        for level, standing in due.items():
            standing.due = min([later, *together]) if self._is_long(level) else step + SHORTEST_GAP

    def _is_long(self, level: int) -> bool:
        return self._standings[level].best >= self._marks[level][-1]

    def _judge(self, level: int, progress: float, length: float) -> None:
        standing = self._standings[level]
        standing.survival = max(FEWEST_STEPS, STEP_GRAIN * (int(length) // STEP_GRAIN + 1))
        passed = progress >= self._marks[level][standing.rung]
        if not self._has_arrived(level):
            standing.rung += passed
            return
        standing.score, standing.best = progress, max(standing.best, progress)
        mastered = int((progress + PASS_SLACK) / PASS_SHARE)
        standing.frontier = max(standing.frontier, mastered + 1, math.ceil(self._marks[level][-1]))
        if passed:
            self._open = max(self._open, min(level + 2, len(self._games)))

    def metrics(self) -> Mapping[str, float]:
        metrics: dict[str, float] = {"stage": self._open - 1}
        for level, standing in enumerate(self._standings[: self._open]):
            name = self._games[level]["difficulty"] if len(self._games) > 1 else "target"
            on_the_way = standing.rung / len(self._rungs[level])
            metrics |= {
                f"{name}/frontier": standing.frontier if self._has_arrived(level) else on_the_way,
                f"{name}/score": standing.score,
                f"{name}/forgetting": standing.best - standing.score,
            }
        return metrics

    def state_dict(self) -> Mapping[str, Any]:
        return {"open": self._open, "standings": list(map(dataclasses.asdict, self._standings))}

    def load_state_dict(self, state: Mapping[str, Any]) -> None:
        self._open = state["open"]
        self._standings = [Standing(**standing) for standing in state["standings"]]


def _mark(named: Mapping[str, Any]) -> float:
    """The mean progress that shows that a game has been grasped, and not guessed."""
    from endless_hero.floors import guessing_floor  # which loads the compiler

    options = {name: value for name, value in named.items() if name in OPTIONS}
    with suppress(UserError):  # not every game has a floor
        return FIRST_MARK + 2 * guessing_floor(**options).get("progress", 0)
    return FIRST_MARK
