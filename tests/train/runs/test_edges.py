"""Nothing that only shows a run can end it, and the caller's state is left as it was."""

import io
import os
import random
import sys

import numpy as np
import pytest
import torch
from runs import outcome, signal_at
from toys import SMALL

from endless_hero.train import evaluate, train
from endless_hero.train.errors import TrainingInterrupted
from endless_hero.train.folders.run_folder import RunFolder
from endless_hero.train.runs import dashboard, progress, summary

ENDLESS = SMALL | {"options": {}, "curriculum_args": {}, "action_bias": -20.0, "eval_episodes": 1}


class ClosedTerminal(io.StringIO):
    def isatty(self):
        return True

    def write(self, text):
        raise OSError(5, "Input/output error")


def test_a_run_finishes_though_its_terminal_has_closed(tmp_path, monkeypatch):
    monkeypatch.setattr(sys, "stderr", ClosedTerminal())
    monkeypatch.setattr(progress, "LOG_LINE_SECONDS", 0)
    assert train(run_dir=tmp_path, **SMALL)["steps"] == RunFolder(tmp_path).summary()["steps"]


def test_a_run_finishes_though_its_plot_and_its_videos_fail(tmp_path, monkeypatch, capsys):
    for module, name in (dashboard, "learning_curve"), (dashboard, "film"), (summary, "frames"):
        monkeypatch.setattr(module, name, lambda *_, **__: 1 / 0)
    result = train(run_dir=tmp_path, **SMALL | {"gif": True})
    assert (result["steps"], result["curve"], result["gif"]) == (640, None, None)
    messages = capsys.readouterr().err
    assert all(f"{name} failed" in messages for name in ("the plot", "the GIF", "a promotion"))


def test_the_callers_random_streams_gpus_and_variables_are_untouched(tmp_path, monkeypatch):
    def state():
        streams = (
            random.getstate(),
            np.random.get_state()[1].tolist(),
            torch.get_rng_state().tolist(),
        )
        return streams, dict(os.environ), torch.get_num_threads(), torch.is_grad_enabled()

    monkeypatch.setattr(torch.cuda, "manual_seed_all", lambda _: pytest.fail("reseeded the GPUs"))
    with torch.no_grad():
        before = state()
        train(run_dir=tmp_path, **SMALL, threads=2)
        assert state() == before


@pytest.mark.parametrize("algo", ["ppo", "pqn"])
def test_a_stopped_endless_run_can_be_played_resumed_and_extended(algo, tmp_path, monkeypatch):
    monkeypatch.setattr("endless_hero.curricula.frontiers.SHORTEST_GAP", 128)
    train("endless", run_dir=tmp_path / "whole", **ENDLESS, algo=algo)
    with monkeypatch.context() as patch, pytest.raises(TrainingInterrupted):
        signal_at(320, patch=patch.setattr)
        train("endless", run_dir=tmp_path / "broken", **ENDLESS, algo=algo)
    assert evaluate(tmp_path / "broken", episodes=1)["env"] == "Endless-BlindHero-v0"
    train(run_dir=tmp_path / "broken", resume=True)
    assert outcome(tmp_path / "broken") == outcome(tmp_path / "whole")
    longer = train(run_dir=tmp_path / "broken", resume=True, steps=1_280)
    assert longer["steps"] == 1_280 and "easy/frontier" in longer["curriculum"]
    assert RunFolder(tmp_path / "broken").metrics()[10]["learner/learning_rate"] > 0
