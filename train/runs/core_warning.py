"""Telling a user, as a run begins, that their own core is faulty."""

import functools
import sys

from endless_hero.checks import UserError
from endless_hero.models import CORES, check_core
from endless_hero.train import plugins
from endless_hero.train.settings import TrainConfig


def core_fault(config: TrainConfig) -> str | None:
    """Why the run's core fails `check_core`, if it does."""
    if config.model.lower() in CORES:
        return None
    build = functools.partial(plugins.build, "model", config.model, CORES)
    try:
        check_core(build, config.width, **config.model_args)
    except UserError as fault:
        return str(fault)
    return None


def warn_of_a_faulty_core(config: TrainConfig, refuse_leaks: bool = False) -> str | None:
    """Returns the fault. It may be meant, as dropout is, but a study refuses a leak."""
    if not (fault := core_fault(config)):
        return None
    if refuse_leaks and fault.startswith(("the core leaks", "the core sees the future")):
        raise UserError(
            f"{config.model} fails check_core: {fault}. Mend it, or add --allow-faulty-core to "
            "run it with a mark in every report"
        )
    print(f"warning: {config.model} fails check_core: {fault}", file=sys.stderr)
    return fault
