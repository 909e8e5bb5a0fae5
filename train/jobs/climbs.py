"""A suite's trial: a training run whose curriculum is a climb, and whose result is its outcome."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from endless_hero.checks import UserError
from endless_hero.curricula import SCHEDULERS
from endless_hero.suite import protocol
from endless_hero.suite.climbs import Climb, TaughtClimb, TwinRun
from endless_hero.suite.skills import find_skill
from endless_hero.train import plugins
from endless_hero.train.folders.run_folder import RunFolder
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


def run_climb(settings: Mapping[str, Any], path: Path) -> dict[str, Any]:
    """Train, or go on training, and give the run's figures."""
    import torch

    from endless_hero.models import CORES
    from endless_hero.models.core import count_reals
    from endless_hero.train.hardware.torch_state import OwnTorchState
    from endless_hero.train.runs.session import run_training

    class KeepOutcome(Callback):
        def on_end(self, trainer: Any) -> None:
            outcome.update(trainer.scheduler.outcome)

    outcome: dict[str, Any] = {}
    run_training(
        settings, path, auto_resume=True, videos=False, callbacks=[KeepOutcome()], code_changed=True
    )
    config = RunFolder(path).config()
    with OwnTorchState(config.threads, torch.device("cpu")).in_use():
        core = plugins.build("model", config.model, CORES, config.width, **config.model_args)
    return outcome | {
        "parameters": count_reals(core.parameters()),
        "state_size": count_reals(core.initial_state(1)),
    }
