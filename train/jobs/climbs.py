"""A suite's trial: a training run whose curriculum is a climb, and whose result is its outcome."""

from typing import Any

from endless_hero.checks import UserError
from endless_hero.curricula import SCHEDULERS
from endless_hero.suite import protocol
from endless_hero.suite.climbs import Climb, TaughtClimb, TwinRun
from endless_hero.suite.skills import find_skill
from endless_hero.train import plugins
from endless_hero.train.runs.callbacks import Callback


def make_climb(
    skill: str,
    seed: int,
    obs_type: str,
    steps: int,
    twin: bool = False,
    curriculum: str | None = None,
) -> Climb:
    """Run folders name this function as their curriculum."""
    chosen, spaces = find_skill(skill), protocol.observing(obs_type)
    if twin or curriculum is None:
        return (TwinRun if twin else Climb)(chosen, seed, **spaces)
    takes, top = plugins.argument_names("curriculum", curriculum, SCHEDULERS), len(chosen.sizes) - 1
    if "ranges" in takes:
        arguments: dict[str, Any] = {"ranges": {"rung": [0, top, 1]}}
    elif "stages" in takes:
        arguments = {"stages": [{"rung": rung} for rung in range(top + 1)]}
    else:
        raise UserError(f"the curriculum {curriculum} must take the rungs as `stages` or `ranges`")
    offered = {"metric": chosen.figure, "steps": steps}
    arguments |= {name: value for name, value in offered.items() if name in takes}
    teacher = plugins.build("curriculum", curriculum, SCHEDULERS, **arguments)
    return TaughtClimb(chosen, seed, teacher, **spaces)


class ClimbResult(Callback):
    def on_end(self, trainer: Any) -> None:
        from endless_hero.models.core import count_reals

        core = trainer.agent.core.train()  # a core may have more room in exams
        self.figures = trainer.scheduler.outcome | {
            "parameters": count_reals(core.parameters()),
            "state_size": count_reals(core.initial_state(1)),
        }
