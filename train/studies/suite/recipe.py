"""How `memory-v1` trains a core. The name pins all of this file: a change is `memory-v2`.

Every setting that shapes learning is named, so that a new default changes nothing here.
"""

from collections.abc import Mapping
from typing import Any

from endless_hero.suite import protocol
from endless_hero.suite.results import Entry
from endless_hero.suite.skills import Skill
from endless_hero.train import plugins
from endless_hero.train.config.parts import cores
from endless_hero.train.jobs import climbs
from endless_hero.train.jobs.trials import Trial

LEARNER = {
    "algo": "ppo",
    "encoder": "patches",
    "width": 64,
    "last_reward": False,
    "action_bias": -0.5,
    "num_envs": 64,
    "rollout_steps": 32,
    "minibatches": 2,
    "epochs": 3,
    "optimizer": "muon",
    "learning_rate": 0.01,
    "decay_share": 0.2,
    "gamma": 0.0,
    "gae_lambda": 0.8,
    "reward_scale": 1.0,
    "clip": 0.2,
    "advantage_floor": 0.5,
    "entropy_weight": 0.0,
    "barrier_weight": 0.08,
    "value_weight": 0.5,
    "ground_truth_weight": 0.0,
    "reconstruction_weight": 0.0,
    "max_grad_norm": 0.5,
}
PICTURE_LEARNING_RATE = 0.005
# A searcher must know what it tried. To other skills and to twins, sampled strikes are only noise.
SEES_ITS_ACTIONS = ("search",)
CORE_ARGUMENTS: dict[str, dict[str, Any]] = {
    "mlp": {"frames": 1},
    "gru": {"horizon": 5},
    "lstm": {"horizon": 5},
    "transformer": {"window": 32, "layers": 2, "heads": 4, "gating": False},
    "mingru": {"layers": 2, "horizon": 8},
    "lru": {"layers": 1, "horizon": 32},
    "filter": {"window": 32, "layers": 1, "heads": 4, "channels": 8},
    "deltanet": {"layers": 1, "heads": 4, "horizon": 16},
    "tape": {
        "cells": 64,
        "eval_cells": None,
        "layers": 1,
        "heads": 4,
        "channels": 8,
        "steady": False,
    },
}
_PLAIN_TRAINING = {"training_options": {}, "credit": "action", "weight_decay": 0.0}
_NO_OTHER_EVALUATION = {"interim_episodes": 0, "interim_stages": 0, "eval_episodes": 0}


def make_entry(
    model: str,
    model_args: Mapping[str, Any],
    tier: str,
    obs_type: str,
    curriculum: str | None,
    name: str | None,
) -> Entry:
    """Unless it is named, an entrant is called by its core and by what is unusual about it."""
    model = model.lower() if model.lower() in cores() else model
    usual = plugins.default_arguments("model", model, cores(), 1) | CORE_ARGUMENTS.get(model, {})
    unusual = {key: own for key, own in model_args.items() if (key, own) not in usual.items()}
    unusual |= {"curriculum": curriculum} if curriculum else {}
    words = [model.rpartition(":")[2], *(f"{key}={own}" for key, own in unusual.items())]
    settings = {
        "model": model,
        "model_args": usual | dict(model_args),
        "curriculum": curriculum,
        **LEARNER,
        **({} if obs_type == "vector" else {"learning_rate": PICTURE_LEARNING_RATE}),
    }
    return Entry(name or " ".join(words), tier, obs_type, settings)


def make_trial(
    entry: Entry, skill: Skill, seed: int, twin: bool, where: Mapping[str, Any]
) -> Trial:
    """`where` holds the settings that change no result: the device's and wandb's."""
    steps = protocol.TWIN_STEPS if twin else protocol.TIERS[entry.tier].steps
    spaces = protocol.observing(entry.obs_type)
    climb = {"skill": skill.name, "seed": seed, "obs_type": entry.obs_type, "steps": steps}
    settings = {
        **entry.settings,
        **_PLAIN_TRAINING,
        "env": skill.env,
        "obs_type": spaces.pop("obs_type"),
        "env_args": spaces,
        "options": skill.fixed | {"reveal": twin},
        "target": dict(skill.sized(skill.sizes[0])),
        "curriculum": f"{climbs.__name__}:{climbs.make_climb.__name__}",
        "curriculum_args": climb | {"twin": twin, "curriculum": entry.settings["curriculum"]},
        "last_action": skill.name in SEES_ITS_ACTIONS and not twin,
        "steps": steps,
        "seed": seed,
        "gif": False,
        **_NO_OTHER_EVALUATION,
        **where,
    }
    point = {"skill": f"{skill.name}'s twin" if twin else skill.name}
    run_id, label = entry.run_id(skill.name, seed, twin), entry.describe_run(skill.name, seed)
    return Trial("climb", point, settings, run_id, label)
