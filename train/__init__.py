"""Learners, evaluation, run folders and tracking. Only what needs torch loads it."""

from pathlib import Path
from typing import TYPE_CHECKING, Any

from endless_hero.moved import forward
from endless_hero.train.datasets import make_dataset
from endless_hero.train.players.evaluation import evaluate, evaluation_seed
from endless_hero.train.settings import TrainConfig
from endless_hero.train.studies.generalization.running import generalize, generalize_runs
from endless_hero.train.studies.memory_profile import profile
from endless_hero.train.studies.suite.reporting import report_suites
from endless_hero.train.studies.suite.running import run_suite
from endless_hero.train.studies.sweeps.reporting import report
from endless_hero.train.studies.sweeps.running import sweep

if TYPE_CHECKING:
    from endless_hero.train.players.loaded import LoadedAgent

__all__ = [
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
]
__getattr__ = forward(__name__)


def train(
    source: str | Path | None = None,
    *,
    run_dir: str | Path | None = None,
    resume: bool = False,
    auto_resume: bool = False,
    **settings: Any,
) -> dict[str, Any]:
    """Train from a preset's name or a TOML file, with `TrainConfig`'s settings laid over it.

    `resume` goes on with the run in `run_dir`. `auto_resume` also starts it if there is none.
    Returns the run's summary, which is also written to its folder.
    """
    from endless_hero.train.runs.session import run_training
    from endless_hero.train.runs.starting import default_source

    if isinstance(settings.get("init_from"), Path):
        settings["init_from"] = str(settings["init_from"])
    source = default_source(settings, run_dir) if source is None else source
    return run_training(source, settings, run_dir, resume, auto_resume)


def load_agent(
    run: str | Path, *, sample: bool = False, seed: int = 0, device: str = "cpu"
) -> "LoadedAgent":
    """The agent of a run folder, or a shipped agent by its name, as a `Policy` for your own loop.

    It takes its likeliest action, or with `sample` draws one from a stream that `seed` starts.
    After each call it offers `state`, `logits` and `values`, and `network` is its torch module.
    """
    from endless_hero.train.players.loaded import LoadedAgent

    return LoadedAgent(run, sample, seed, device)
