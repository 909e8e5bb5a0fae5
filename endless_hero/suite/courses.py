"""One teacher's run on a challenge: what the teacher is told, and how its student is tested."""

import dataclasses
import time
from collections.abc import Mapping, Sequence
from statistics import fmean
from typing import Any

import numpy as np

from endless_hero.checks import UserError, Whole, check
from endless_hero.curricula import EpisodeResult, Scheduler
from endless_hero.curricula.scheduler import Examinee, Examiner
from endless_hero.policy import Policy
from endless_hero.suite import protocol
from endless_hero.suite.challenges import Challenge, Task

SHUFFLING_STREAM = 1_002
# These would tell a teacher how hard a task is, or which one it really is.
_WITHHELD = ("task_id", "memory_bits", "memory_span", "ground_truth", "ground_truth_known")


def as_shown(challenge: Challenge, seed: int) -> list[Task]:
    """The tasks in the order of the teacher's `stages`, which is the same for every teacher."""
    rng = np.random.default_rng(np.random.SeedSequence(seed, spawn_key=(SHUFFLING_STREAM,)))
    order = rng.permutation if challenge.is_shuffled else range
    return [challenge.tasks[number] for number in order(len(challenge.tasks))]


class Course:
    """A `Scheduler` that plays what a teacher chooses. To the teacher, a task is `{"task": n}`."""

    def __init__(
        self, challenge: Challenge, seed: int, teacher: Scheduler, privileged: bool = False
    ) -> None:
        self._is_privileged = privileged
        self._challenge, self._teacher, self._tasks = challenge, teacher, as_shown(challenge, seed)
        self._stages = [{**task.options, "task_id": n} for n, task in enumerate(self._tasks)]
        self.exam_steps = 0
        """Of the teacher's own exams. The trainer takes them from the budget."""
        self._marks: list[list[float]] = []  # each test's mastery of each tested task
        self._chosen = [dict.fromkeys(challenge.labels, 0) for _ in range(protocol.TESTS)]
        self._began = time.process_time()

    def tasks(self) -> list[dict[str, Any]]:
        return self._stages

    def options(self, chosen: Any) -> Mapping[str, Any]:
        if not isinstance(chosen, Mapping) or chosen.keys() - {"task", "song_seed"}:
            raise UserError(
                f"a teacher chooses one of its stages, and may add a song_seed, so not {chosen!r}"
            )
        stage = self._stages[check("task", chosen.get("task"), Whole(0, len(self._stages) - 1))]
        return stage | {"song_seed": chosen["song_seed"]} if "song_seed" in chosen else stage

    def propose(self, step: int, rng: np.random.Generator) -> Mapping[str, Any]:
        return self.options(self._teacher.propose(step + self.exam_steps, rng))

    def record(self, result: EpisodeResult) -> None:
        number = result.options["task_id"]
        if len(self._marks) < protocol.TESTS:
            self._chosen[len(self._marks)][self._tasks[number].label] += result.length
        seed = {key: own for key, own in result.options.items() if key == "song_seed"}
        options, info = {"task": number, **seed}, _told(result.info)
        self._teacher.record(dataclasses.replace(result, options=options, info=info))

    def examine(self, step: int, agent: Any, is_last: bool) -> None:
        if isinstance(self._teacher, Examiner):
            self._teacher.examine(step + self.exam_steps, _Metered(agent, self), is_last)
        challenge, tests = self._challenge, protocol.TESTS
        due = min(tests, (step + self.exam_steps) * tests // challenge.steps)
        if due > (held := len(self._marks)):
            self._marks += [self._test(agent)] * (due - held)
            if challenge.relapse_at and held < challenge.relapse_at * tests <= due:
                agent.forget()
                if due == tests:  # or a teacher's long exam could skip the relapse
                    self._marks[-1] = self._test(agent)

    def _test(self, agent: Examinee) -> list[float]:
        played = agent.play([own.options for own in self._challenge.tested], protocol.TEST_SONGS, 0)
        pairs = zip(played, self._challenge.floors, strict=True)
        return [round(max(0.0, (own["accuracy"] - floor) / (1 - floor)), 3) for own, floor in pairs]

    def _curve(self) -> list[float]:
        if self._challenge.judged_by_worst:
            return list(map(min, self._marks))
        return [fmean(mark >= protocol.PASS_MARK for mark in own) for own in self._marks]

    @property
    def outcome(self) -> dict[str, Any]:
        """Its figures, once the last test is over."""
        curve, marks = np.round(self._curve(), 4).tolist(), np.array(self._marks)
        return {
            "mastered": curve[-1],
            "area": round(fmean(curve), 4),
            "forgetting": round(float((marks.max(axis=0) - marks[-1]).mean()), 4),
            "curve": curve,
            "marks": self._marks[-1],
            "chosen": [
                [round(100 * steps / (sum(own.values()) or 1)) for steps in own.values()]
                for own in self._chosen
            ],
            "steps": self._challenge.steps,
            "exam_steps": self.exam_steps,
            "seconds": round(time.process_time() - self._began, 2),
            **({"privileged": True} if self._is_privileged else {}),
        }

    def metrics(self) -> Mapping[str, float]:
        own = {f"teacher/{name}": value for name, value in self._teacher.metrics().items()}
        return {"mastered": [0.0, *self._curve()][-1], "exam_steps": self.exam_steps, **own}

    def state_dict(self) -> Mapping[str, Any]:
        spent = [self.exam_steps, time.process_time() - self._began]
        teacher = self._teacher.state_dict()
        return {"marks": self._marks, "chosen": self._chosen, "spent": spent, "teacher": teacher}

    def load_state_dict(self, state: Mapping[str, Any]) -> None:
        self._marks, self._chosen = list(state["marks"]), list(map(dict, state["chosen"]))
        self.exam_steps, self._began = state["spent"][0], time.process_time() - state["spent"][1]
        self._teacher.load_state_dict(state["teacher"])


def _told(info: Mapping[str, Any]) -> dict[str, Any]:
    return {key: value for key, value in info.items() if key not in _WITHHELD}


class _Metered:
    """The student as a teacher examines it: never on the test's songs, and at the budget's cost."""

    def __init__(self, agent: Examinee, course: Course) -> None:
        self._agent, self._course = agent, course

    def __call__(self, envs: Any) -> Policy:
        raise UserError(f"in {protocol.CURRICULA}, a teacher holds its exams with agent.play")

    def play(
        self, tasks: Sequence[Mapping[str, Any]], episodes: int, seed: int
    ) -> list[dict[str, float]]:
        seed = 1 + check("an exam's seed", seed, protocol.SEED)  # the tests have 0
        means = self._agent.play(list(map(self._course.options, tasks)), episodes, seed)
        self._course.exam_steps += round(episodes * sum(own["length"] for own in means))
        return list(map(_told, means))
