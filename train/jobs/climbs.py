"""A suite's trial: a training run whose curriculum examines it, and holds its result."""

import math
from collections.abc import Mapping
from typing import Any

from endless_hero.checks import Number, UserError, check
from endless_hero.curricula import SCHEDULERS, Ladder, Scheduler, Uniform
from endless_hero.suite import protocol
from endless_hero.suite.climbs import Climb, TaughtClimb, TwinRun
from endless_hero.suite.courses import Course, as_shown
from endless_hero.suite.skills import find_skill
from endless_hero.suite.suites import CURRICULA
from endless_hero.train import plugins
from endless_hero.train.runs.callbacks import Callback


def _direct(test_set: list[Any], share: float = 0.0) -> Scheduler:
    """Evenly on the hardest `share` of the test set, which is at least its hardest task."""
    count = math.ceil(check("share", share, Number(0, 1)) * len(test_set))
    return Uniform(test_set[-max(1, count) :])


def _hand_written(test_set: list[Any], promote_at: float = 0.7, review: float = 0.3) -> Scheduler:
    """The test set in order. It goes down again from a score that is no better than guessing."""
    return Ladder(test_set, "accuracy", promote_at, 0.3, patience=64, review_share=review)


# They are told which tasks are tested and how hard those are, which no teacher is.
BASELINES = {"direct": _direct, "hand-written": _hand_written}
TEACHERS: dict[str, Any] = SCHEDULERS | BASELINES


def make_teacher(
    name: str, option: str, count: int, offered: Mapping[str, Any], **args: Any
) -> Any:
    """One that chooses an option's value below `count`. It gets what it takes of `offered`."""
    takes = plugins.argument_names("curriculum", name, SCHEDULERS)
    if given := args.keys() & {"stages", "ranges"}:
        raise UserError(f"the suite gives a curriculum its tasks, so it takes no {given.pop()}")
    if "ranges" in takes and "stages" not in takes:
        args["ranges"] = {option: [0, count - 1, 1]}
    elif "stages" in takes or plugins.takes_any_argument("curriculum", name, SCHEDULERS):
        args["stages"] = [{option: number} for number in range(count)]
    else:
        raise UserError(f"the curriculum {name} must take its tasks as `stages` or `ranges`")
    taken = {key: value for key, value in offered.items() if key in takes}
    return plugins.build("curriculum", name, SCHEDULERS, **taken | args)


def make_climb(
    skill: str,
    seed: int,
    obs_type: str,
    steps: int,
    twin: bool = False,
    curriculum: str | None = None,
    arguments: Mapping[str, Any] | None = None,
    rewards: str = "now",
    leaps: bool = False,
) -> Climb:
    """Run folders name this function as their curriculum. Those of `memory-v1` have no leaps."""
    chosen, spaces = find_skill(skill).paid(rewards), protocol.observing(obs_type)
    if twin or curriculum is None:
        return (TwinRun if twin else Climb)(chosen, seed, leaps=leaps, **spaces)
    offered = {"metric": chosen.figure, "steps": steps}
    teacher = make_teacher(curriculum, "rung", len(chosen.sizes), offered, **arguments or {})
    return TaughtClimb(chosen, seed, teacher, leaps=leaps, **spaces)


def make_course(challenge: str, seed: int, curriculum: str, arguments: Mapping[str, Any]) -> Course:
    """And those of the curricula suite name this one."""
    (chosen,) = CURRICULA.choose([challenge])
    if privileged := curriculum in BASELINES:
        shown = as_shown(chosen, seed)
        test_set = [{"task": shown.index(task)} for task in chosen.tested]
        teacher = plugins.build("curriculum", curriculum, BASELINES, test_set, **arguments)
    else:
        offered = {"steps": chosen.steps}
        teacher = make_teacher(curriculum, "task", len(chosen.tasks), offered, **arguments)
    return Course(chosen, seed, teacher, privileged)


class ClimbResult(Callback):
    def on_end(self, trainer: Any) -> None:
        from endless_hero.models.core import count_reals

        self.figures = dict(trainer.scheduler.outcome)
        if (core := getattr(trainer.agent, "core", None)) is not None:  # DQN's network has none
            core.train()  # it may have more room in exams
            self.figures["parameters"] = count_reals(core.parameters())
            self.figures["state_size"] = count_reals(core.initial_state(1))
