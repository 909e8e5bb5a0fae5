"""A run that is stopped in any way resumes as if it had not been."""

import functools
import itertools
import json
import os
import random
import signal
import socket
import subprocess
import sys

import pytest
import torch
from processes import start_command
from runs import as_toml, die_at_sync, outcome, signal_at
from toys import CHILD_ENV, CORES, SMALL

from endless_hero.curricula import SCHEDULERS
from endless_hero.train import train
from endless_hero.train.algorithms import LEARNERS
from endless_hero.train.algorithms.dqn import Dqn
from endless_hero.train.errors import TrainingInterrupted
from endless_hero.train.folders.run_folder import RunFolder
from endless_hero.train.runs import session
from endless_hero.train.runs.tracking import Tracker


@pytest.fixture(autouse=True)
def no_plot_or_closing_table(monkeypatch):
    monkeypatch.setattr(session, "summarise", lambda *_: {})
    monkeypatch.setattr(Tracker, "log_summary", lambda *_: None)


@pytest.mark.parametrize("name", SCHEDULERS)
def test_a_run_with_any_scheduler_resumes_exactly(name, tmp_path, monkeypatch):
    args = {"adr": {"window": 1, "widen_at": 0.0, "narrow_at": -1}, "plr": {"capacity": 4}}
    settings = SMALL | {"curriculum": name, "curriculum_args": args.get(name, {})}
    train(run_dir=tmp_path / "whole", **settings, interim_steps=128)
    signal_at(320, patch=monkeypatch.setattr)
    with pytest.raises(TrainingInterrupted):
        train(run_dir=tmp_path / "broken", **settings, interim_steps=128)
    train(run_dir=tmp_path / "broken", resume=True)
    assert outcome(tmp_path / "broken") == outcome(tmp_path / "whole")


@pytest.mark.parametrize("algo", LEARNERS)
def test_every_learner_resumes_exactly(algo, tmp_path, monkeypatch):
    args = {"replay_size": 200, "warm_up_steps": 100, "batch_size": 8, "target_updates": 5}
    settings = SMALL | {"algo": algo, "algo_args": args if issubclass(LEARNERS[algo], Dqn) else {}}
    train(run_dir=tmp_path / "whole", **settings)
    signal_at(320, patch=monkeypatch.setattr)
    with pytest.raises(TrainingInterrupted):
        train(run_dir=tmp_path / "broken", **settings)
    train(run_dir=tmp_path / "broken", resume=True)
    assert outcome(tmp_path / "broken") == outcome(tmp_path / "whole")


def test_interim_evaluations_score_the_target_and_leave_training_as_it_was(tmp_path):
    more = {
        "interim_steps": 256,
        "interim_tasks": {
            "long": {"song_rows": 5, "reward_step": 1, "reward_hit": 0, "reward_wrong": 0}
        },
    }
    settings = SMALL | {"target": {"bpm": 600, "can_fail": False}}
    train(run_dir=tmp_path / "with", **settings, **more)
    train(run_dir=tmp_path / "without", **settings | {"interim_episodes": 0})
    weights, rows, _ = outcome(tmp_path / "with")
    assert weights == outcome(tmp_path / "without")[0]
    lengths = {
        row["step"]: (row["eval/target/length"], row["eval/long/return"])
        for row in rows
        if "eval/target/length" in row
    }
    assert lengths == dict.fromkeys(
        (256, 512, 640), (26, 29)
    )  # the highway, a step a row, a window


@pytest.mark.parametrize(
    ("core", "number"), list(zip(CORES, itertools.cycle([signal.SIGINT, signal.SIGTERM])))
)
def test_a_signal_saves_first_and_the_resumed_run_equals_an_unbroken_one(
    core, number, tmp_path, monkeypatch
):
    model, args = CORES[core]
    settings = SMALL | {
        "model": model,
        "model_args": args,
        "last_action": True,
        "last_reward": True,
    }
    settings |= {
        "env": "SpotlightHero-v0",
        "ground_truth_weight": 1.0,
        "options": {"song_rows": [1, 3]},
    }
    settings |= {"eval_episodes": 0, "interim_stages": 0}  # neither depends on the core
    settings["optimizer"] = "muon" if number == signal.SIGINT else "adam"
    train(run_dir=tmp_path / "whole", **settings)
    signal_at(320, number, patch=monkeypatch.setattr)
    with pytest.raises(TrainingInterrupted, match="saved at step 320"):
        train(run_dir=tmp_path / "broken", **settings)
    train(run_dir=tmp_path / "broken", resume=True)
    assert outcome(tmp_path / "broken") == outcome(tmp_path / "whole")
    assert outcome(tmp_path / "whole")[1][-1]["curriculum/stage"] > 0


def test_a_run_killed_at_random_moments_ends_like_an_unbroken_one(tmp_path):
    """One command both starts and resumes it, as a requeued job's must."""
    settings, rng = SMALL | {"steps": 64 * 20, "checkpoint_seconds": 0.0}, random.Random(0)
    train(run_dir=tmp_path / "whole", **settings)
    killed, toml = tmp_path / "killed", as_toml(tmp_path / "run.toml", settings)
    moments = [functools.partial(signal_at, 128, signal.SIGKILL)]
    moments += [functools.partial(die_at_sync, rng.randrange(5, 12)) for _ in range(3)]
    # Before its record, and before its first checkpoint.
    for moment in [functools.partial(die_at_sync, count) for count in (1, 4)] + moments:
        process = start_command("train", toml, "--run-dir", killed, "--auto-resume", prepare=moment)
        process.join()
        assert process.exitcode == -signal.SIGKILL
    with (killed / "metrics.jsonl").open("a") as metrics:
        metrics.write('{"step": 99, "a row cut sho')
    train(toml, run_dir=killed, auto_resume=True)
    assert outcome(killed) == outcome(tmp_path / "whole")
    assert [row["step"] for row in outcome(killed)[1]] == list(range(64, 64 * 21, 64))


def test_a_live_run_holds_its_folder_and_exits_143_on_sigterm(tmp_path):
    toml, folder = (
        as_toml(tmp_path / "run.toml", SMALL | {"steps": 10**9}),
        RunFolder(tmp_path / "run"),
    )
    os.mkfifo(log := tmp_path / "log")
    process = start_command("train", toml, "--run-dir", folder.path, log=log)
    with log.open() as messages:
        assert any(line.startswith("step 64") for line in messages)
        with pytest.raises(ValueError, match="in use by a run that is still going"):
            train(run_dir=folder.path, resume=True)
        process.terminate()
        process.join()
        assert "--resume" in messages.read() and process.exitcode == 143
    assert folder.last_checkpoint()["step"] == folder.metrics()[-1]["step"]


def test_two_ranks_share_one_curriculum_and_one_log_and_resume_exactly(tmp_path):
    torchrun = ["-m", "torch.distributed.run", "--nproc-per-node=2", "--rdzv-backend=c10d"]
    torchrun += ["--rdzv-endpoint=127.0.0.1:0", "--local-addr=127.0.0.1"]
    settings = SMALL | {
        "model": "toys:Witness",
        "model_args": {"folder": str(tmp_path)},
        "checkpoint_seconds": 0.0,
    }

    words = ["train", as_toml(tmp_path / "run.toml", settings), "--run-dir", tmp_path / "run"]
    words += ["--auto-resume", "--json"]
    command = [sys.executable, *torchrun, "-m", "endless_hero", *words]
    assert json.loads(subprocess.check_output(command, env=CHILD_ENV))["steps"] == 640
    whole, folder = outcome(tmp_path / "run"), RunFolder(tmp_path / "run")
    assert [row["step"] for row in whole[1]] == [128, 256, 384, 512, 640]
    assert (
        sum(row["episodes"] for row in whole[1]) >= 2 * 4 * 2
        and whole[1][-1]["curriculum/stage"] > 0
    )
    songs = [
        rank["collector"]["games"]["game.rules.song_seed"]
        for rank in folder.last_checkpoint()["ranks"]
    ]
    assert len(torch.cat(songs).unique()) == 8
    weights = [(tmp_path / f"rank-{rank}.txt").read_text() for rank in (0, 1)]
    assert weights[0] == weights[1] and len(set(weights[0].split())) > 5

    folder.checkpoints()[-1].unlink()
    with socket.create_server(("127.0.0.1", 0)) as free:
        group = {"MASTER_ADDR": "127.0.0.1", "MASTER_PORT": str(free.getsockname()[1])}
    group |= {"WORLD_SIZE": "2", "TORCHELASTIC_RUN_ID": "as torchrun sets them"}
    for process in [start_command(*words, RANK=rank, LOCAL_RANK=rank, **group) for rank in "01"]:
        process.join()
        assert process.exitcode == 0
    assert outcome(tmp_path / "run") == whole
    with pytest.raises(ValueError, match="trained on 2 ranks"):
        train(run_dir=tmp_path / "run", resume=True, model="toys:Witness")
