"""Learners, evaluation, run folders and tracking. Only what needs torch loads it."""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

from endless_hero.train.datasets import make_dataset
from endless_hero.train.folders.trust import trust
from endless_hero.train.players.evaluation import evaluate, evaluation_seed
from endless_hero.train.runs.callbacks import Callback
from endless_hero.train.settings import TrainConfig
from endless_hero.train.studies.generalization.running import generalize, generalize_runs
from endless_hero.train.studies.memory_profile import profile
from endless_hero.train.studies.suite.reporting import report_suites
from endless_hero.train.studies.suite.running import run_suite
from endless_hero.train.studies.sweeps.reporting import report
from endless_hero.train.studies.sweeps.running import sweep

if TYPE_CHECKING:
    from endless_hero.train.algorithms.ppo import Ppo
    from endless_hero.train.players.loaded import LoadedAgent

__all__ = [
    "Callback",
    "Ppo",
    "TrainConfig",
    "evaluate",
    "evaluation_seed",
    "generalize",
    "generalize_runs",
    "load_agent",
    "make_dataset",
    "profile",
    "report",
    "report_suites",
    "run_suite",
    "sweep",
    "train",
    "trust",
]


def __getattr__(name: str) -> Any:
    if name != "Ppo":
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    from endless_hero.train.algorithms.ppo import Ppo  # which loads torch

    return Ppo


def train(
    source: str | Path | None = None,
    *,
    run_dir: str | Path | None = None,
    resume: bool = False,
    auto_resume: bool = False,
    code_changed: bool = False,
    callbacks: Sequence[Callback] = (),
    **settings: Any,
) -> dict[str, Any]:
    """Train by the recipe, with a preset or a TOML file over it, and these settings over that.

    `env`, `model`, `algo` and `curriculum` each take a name, a class or an object.
    `resume` goes on with the run in `run_dir`. `auto_resume` also starts it if there is none.
    Either is refused if your own code was edited since, unless `code_changed` says it is meant.
    Returns the run's summary, which is also written to its folder.
    """
    from endless_hero.train.config.sources import read_layers
    from endless_hero.train.runs.session import run_training

    asked = read_layers(source, settings)
    how = {"resume": resume, "auto_resume": auto_resume, "code_changed": code_changed}
    return run_training(asked, run_dir, callbacks, **how)


def load_agent(
    run: str | Path, *, sample: bool = False, seed: int = 0, device: str = "cpu"
) -> "LoadedAgent":
    """The agent of a run folder, or a shipped agent by its name, as a `Policy` for your own loop.

    It takes its likeliest action, or with `sample` draws one from a stream that `seed` starts.
    After each call it offers `state`, `logits` and `values`, and `network` is its torch module.
    """
    from endless_hero.train.players.loaded import LoadedAgent

    return LoadedAgent(run, sample, seed, device)
