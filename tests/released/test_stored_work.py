"""What a release stored opens whole, and gives what that release gave."""

import dataclasses
import gzip
import json
import pickle
from pathlib import Path

import gymnasium as gym
import numpy as np
import pytest
from trajectories import fingerprint

from endless_hero import replay
from endless_hero.models.agent import Agent
from endless_hero.play.settings import load_settings
from endless_hero.train import evaluate, generalize_runs, report, sweep, train
from endless_hero.train.config import make_config
from endless_hero.train.folders.run_folder import RunFolder
from endless_hero.train.studies.balance import balance

ENVS = ["single", "batch", "song", "duel", "paper"]
RUNS = ["gru", "transformer", "lstm-pixels", "dqn", "rainbow", "duel", "stopped"]


def contents(folder, pattern="[!.]*"):
    return {path: path.read_bytes() for path in Path(folder).rglob(pattern) if path.is_file()}


@pytest.mark.parametrize("name", ENVS)
def test_a_pickled_env_plays_on(name, expected):
    env = pickle.loads(gzip.decompress(Path(f"envs/{name}.pickle.gz").read_bytes()))
    assert fingerprint(env, steps=400) == expected["envs"][name]["sequel"]


def test_a_run_that_was_pickled_as_a_duels_opponent_plays_on():
    """The run `gru`, sampling, 40 steps into two duels. The sum is the one that the release got."""
    path = Path(__file__).parent / "0.1.0" / "envs" / "duel-with-a-run.pickle.gz"
    env = pickle.loads(gzip.decompress(path.read_bytes()))
    presses = 0
    for _ in range(100):
        env.step(np.zeros_like(env.action_space.sample()))
        presses += env.batch.rival_presses.sum()
    assert presses == 9_315


@pytest.mark.parametrize("name", ENVS)
def test_an_env_plays_on_from_a_state(name, expected):
    env_id, count, arguments, sequel = expected["envs"][name].values()
    env = gym.make_vec(env_id, count, **arguments) if count else gym.make(env_id, **arguments)
    env.reset(seed=0)
    env.unwrapped.set_state(dict(np.load(f"envs/{name}.npz")))
    assert fingerprint(env, steps=400) == sequel


@pytest.mark.parametrize("name", RUNS)
def test_a_run_scores_as_it_did_and_is_left_unchanged(name, expected):
    path, scores, before = f"runs/{name}", expected["runs"][name], contents("runs")
    assert evaluate(path, episodes=4)["means"] == scores["likeliest"]
    assert evaluate(path, episodes=4, player_args={"sample": True})["means"] == scores["sampled"]
    assert contents("runs") == before


@pytest.mark.parametrize("name", RUNS)
def test_a_run_resumes_as_its_release_would_have(name, expected):
    folder, next_rows = RunFolder(f"runs/{name}"), expected["runs"][name]["next_rows"]
    stored_rows = folder.metrics()
    train(run_dir=folder.path, resume=True, steps=next_rows[-1]["step"])
    rows = folder.metrics()
    assert rows[: len(stored_rows)] == stored_rows
    for row, theirs in zip(rows[len(stored_rows) :], next_rows, strict=True):
        theirs = {key: value for key, value in theirs.items() if not key.startswith("time/")}
        assert {key: row[key] for key in theirs} == pytest.approx(theirs, rel=1e-3, abs=1e-5)


@pytest.mark.parametrize("name", RUNS)
def test_a_run_takes_none_of_todays_defaults(name, expected):
    """A new setting or argument needs a migration that gives old runs their value."""
    config = RunFolder(f"runs/{name}").record()["config"]
    assert config == dataclasses.asdict(make_config(config))


def test_a_folder_of_runs_is_reported(expected):
    assert report("runs")["finished"] == len(RUNS) - 1


def test_a_settings_file_trains_what_it_did(expected, monkeypatch):
    # At this file's width of 8, the release gave the policy's head to Muon, which was a fault.
    monkeypatch.setattr(Agent, "heads_and_noise", lambda agent: [])
    trials = json.loads(Path("sweep/sweep.json").read_bytes())["trials"]
    stored = RunFolder(Path("sweep/trials", trials[0]["id"]))
    train("settings.toml", run_dir="again")
    assert RunFolder("again").metrics()[-1]["learner/value_loss"] == pytest.approx(
        stored.metrics()[-1]["learner/value_loss"], rel=1e-3
    )


def test_a_sweep_is_reported_and_none_of_its_trials_runs_again(expected, capsys):
    before = contents("sweep/trials")
    assert report("sweep")["rows"] == expected["sweep_rows"]
    assert sweep("sweep.toml", "sweep")["rows"] == expected["sweep_rows"]
    assert "2 already done" in capsys.readouterr().err and contents("sweep/trials") == before


def test_a_balance_test_keeps_its_agents_and_finds_no_drift(expected):
    saved, before = (
        json.loads(Path("balance/report.json").read_bytes()),
        contents("balance", "*.pt"),
    )
    again = balance("balance.toml", out="balance", overwrite=True, against="balance/report.json")
    assert again["series"] == saved["series"] and again["drift"] == []
    assert contents("balance", "*.pt") == before


def test_a_test_of_generalisation_is_repeated_in_its_folder(expected):
    saved = json.loads(Path("generalization/generalization.json").read_bytes())
    again = generalize_runs(["runs/lstm-pixels"], "generalization", episodes=1)
    assert again["players"] == saved["players"]


def test_a_replay_scores_as_it_did(expected):
    assert replay.score(replay.load("replay.json"))["score"] == expected["replay_score"] > 0


def test_play_settings_keep_their_bindings(expected):
    settings = load_settings(Path("play-settings.json"))
    assert (settings.keys["green"], settings.buttons["red"]) == ("q", "pad 9")
    assert settings.latency_ms == 35
