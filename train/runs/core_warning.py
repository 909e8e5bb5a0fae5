"""Telling a user, as a run begins, that their own core is faulty."""

import functools
import sys

from endless_hero.checks import UserError
from endless_hero.models import CORES, check_core
from endless_hero.train import plugins
from endless_hero.train.settings import TrainConfig


def warn_of_a_faulty_core(config: TrainConfig) -> str | None:
    """Returns the fault. The run goes on, as the fault may be meant: a core with dropout, say."""
    if config.model.lower() in CORES:
        return None
    build = functools.partial(plugins.build, "model", config.model, CORES)
    try:
        check_core(build, config.width, **config.model_args)
    except UserError as fault:
        print(f"warning: {config.model} fails check_core: {fault}", file=sys.stderr)
        return str(fault)
    return None
