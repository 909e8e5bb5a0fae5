"""One run's way up a skill's ladder: what it trains on, and when it is examined."""

import dataclasses
import time
from collections.abc import Mapping
from typing import Any

import numpy as np

from endless_hero.checks import Whole, check
from endless_hero.curricula import EpisodeResult, Scheduler
from endless_hero.suite import protocol
from endless_hero.suite.exams import TRAINING_STREAM, Examiner, PolicyMaker
from endless_hero.suite.skills import Skill


class Climb:
    """A `Scheduler` that moves up a rung whenever the policy passes that rung's exam.

    With `leaps`, the last exams go on at twice the reach for as long as they are passed. Or an
    agent that has solved a skill would reach only as far as its budget pays for in exams.
    `env_args` are for the exams' games. An episode's `task_id` is the number of its rung.
    """

    def __init__(self, skill: Skill, seed: int, leaps: bool = True, **env_args: Any) -> None:
        self.skill, self._leaps = skill, leaps
        self.seed: int = check("seed", seed, protocol.SEED)
        self._examiner = Examiner(skill, self.seed, **env_args)
        self._stages = [
            {**skill.sized(size), "task_id": rung} for rung, size in enumerate(skill.sizes)
        ]
        self._mastered = 0  # rungs
        self._due, self._mastery = protocol.EXAM_GAP, 0.0
        self._passes: list[list[int]] = []
        self._began = time.process_time()
        self.outcome: dict[str, Any] | None = None
        """Its figures, once the last exam is over."""

    @property
    def training_seed(self) -> int:
        """For a batch. Those that are seeded 0 and 1 themselves would share nearly every song."""
        stream = np.random.SeedSequence(self.seed, spawn_key=(TRAINING_STREAM,))
        return int(np.random.default_rng(stream).integers(2**62))

    @property
    def reach(self) -> int:
        return self.skill.sizes[self._mastered - 1] if self._mastered else 0

    @property
    def rung(self) -> int:
        """The one that it trains on."""
        return min(self._mastered, len(self._stages) - 1)

    def tasks(self) -> list[dict[str, Any]]:
        return self._stages

    def propose(self, step: int, rng: np.random.Generator) -> Mapping[str, Any]:
        rung = self.rung
        if rung and rng.random() < self.skill.review_share:
            rung = int(rng.integers(rung))
        return self._stages[rung]

    def record(self, result: EpisodeResult) -> None:
        """Training episodes move nothing, so it does not matter how much a learner explores."""

    def is_due(self, step: int, is_last: bool) -> bool:
        return self.outcome is None and (is_last or step >= self._due)

    def examine(self, step: int, make_policy: PolicyMaker, is_last: bool) -> None:
        """Hold the exams that are due after so many steps of training."""
        if not self.is_due(step, is_last):
            return
        if is_last:
            figures = self._finish(step, make_policy)
            seconds = round(time.process_time() - self._began, 2)
            self.outcome = {**figures, "steps": step, "seconds": seconds}
        else:
            self._go_up(step, make_policy)

    def _go_up(self, step: int, make_policy: PolicyMaker) -> None:
        while self._mastered < len(self._stages):
            mark = self._examiner.examine(make_policy, self.skill.sizes[self._mastered])
            self._mastery, self._due = mark.mastery, step + max(protocol.EXAM_GAP, mark.steps)
            if not mark.passed:
                return
            self._master(step, self._mastered)
            if mark.steps > protocol.EXAM_GAP:
                return  # or a core that has solved the skill for good would sit exams for hours

    def _master(self, step: int, rung: int) -> None:
        self._mastered = rung + 1
        self._passes.append([step, self.reach])

    def _finish(self, step: int, make_policy: PolicyMaker) -> dict[str, Any]:
        trained_on = self.skill.sizes[self.rung]
        self._go_up(step, make_policy)
        while self._leaps and 0 < self.reach < self.skill.solved_at:
            size = min(2 * self.reach, self.skill.solved_at)
            if not self._examiner.examine(make_policy, size).passed:
                break
            self._master(step, self.skill.sizes.index(size))
        last_look = self._examiner.last_look(make_policy, trained_on)
        return {"reach": self.reach, "passes": self._passes, **last_look}

    def metrics(self) -> Mapping[str, float]:
        return {"stage": self.rung, "reach": self.reach, "mastery": self._mastery}

    def state_dict(self) -> Mapping[str, Any]:
        return {
            "place": [self._mastered, self._due, self._mastery, self._examiner.exams_held],
            "passes": self._passes,
            "seconds": time.process_time() - self._began,
            "outcome": self.outcome,
        }

    def load_state_dict(self, state: Mapping[str, Any]) -> None:
        self._mastered, self._due, self._mastery, self._examiner.exams_held = state["place"]
        self._passes, self.outcome = list(state["passes"]), state["outcome"]
        self._began = time.process_time() - state["seconds"]


class TaughtClimb(Climb):
    """Another scheduler chooses the option `rung` for each episode. The exams are the same."""

    def __init__(self, skill: Skill, seed: int, teacher: Scheduler, **more: Any) -> None:
        super().__init__(skill, seed, **more)
        self._teacher, self._taught = teacher, 0

    @property
    def rung(self) -> int:
        return self._taught

    def propose(self, step: int, rng: np.random.Generator) -> Mapping[str, Any]:
        chosen = dict(self._teacher.propose(step, rng))
        self._taught = check("rung", chosen.pop("rung", None), Whole(0, len(self._stages) - 1))
        return self._stages[self._taught] | chosen

    def record(self, result: EpisodeResult) -> None:
        rung = result.options["task_id"]
        added = {k: own for k, own in result.options.items() if k not in self._stages[rung]}
        self._teacher.record(dataclasses.replace(result, options={"rung": rung, **added}))

    def _go_up(self, step: int, make_policy: PolicyMaker) -> None:
        # The teacher may have left the lower rungs behind, and a fixed delay is soon forgotten.
        wait = 0
        if self._taught > self._mastered:
            mark = self._examiner.examine(make_policy, self.skill.sizes[self._taught])
            wait = mark.steps
            if mark.passed:
                self._master(step, self._taught)
        super()._go_up(step, make_policy)
        self._due = max(self._due, step + wait)

    def state_dict(self) -> Mapping[str, Any]:
        return {**super().state_dict(), "teacher": [self._taught, self._teacher.state_dict()]}

    def load_state_dict(self, state: Mapping[str, Any]) -> None:
        super().load_state_dict(state)
        self._taught, teacher = state["teacher"]
        self._teacher.load_state_dict(teacher)


class TwinRun(Climb):
    """Trains on the first rungs of the twin, which needs no memory, and has one exam at the end."""

    def __init__(self, skill: Skill, seed: int, **env_args: Any) -> None:
        super().__init__(skill, seed, **env_args, reveal=True)

    def propose(self, step: int, rng: np.random.Generator) -> Mapping[str, Any]:
        return self._stages[rng.integers(protocol.TWIN_RUNGS)]

    def _go_up(self, step: int, make_policy: PolicyMaker) -> None:
        """There is nothing to climb."""

    def _finish(self, step: int, make_policy: PolicyMaker) -> dict[str, Any]:
        mark = self._examiner.examine(make_policy, protocol.TWIN_SIZE, rounds=1)
        return {"twin": round(mark.mastery, 4)}
