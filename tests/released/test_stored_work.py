"""What a release stored opens whole, and gives what that release gave."""

import dataclasses
import gzip
import json
import pickle
import shutil
from pathlib import Path

import gymnasium as gym
import minari
import numpy as np
import pytest
from trajectories import fingerprint

from endless_hero import replay
from endless_hero.play.settings import load_settings
from endless_hero.train import (
    evaluate,
    generalize_runs,
    report,
    report_suites,
    run_suite,
    sweep,
    train,
)
from endless_hero.train.config import make_config, read_source
from endless_hero.train.config.parts import cores, curricula, learners
from endless_hero.train.folders.run_folder import RunFolder
from endless_hero.train.plugins import default_arguments
from endless_hero.train.settings import SETTINGS
from endless_hero.train.studies.balance import balance


def contents(folder, pattern="[!.]*"):
    return {path: path.read_bytes() for path in Path(folder).rglob(pattern) if path.is_file()}


def metrics(folder):
    return list(map(json.loads, Path(folder, "metrics.jsonl").read_bytes().splitlines()))


def reported_reaches(folder, skill):
    (entrant,) = (row for row in report_suites([folder])["entrants"] if not row["reference"])
    return entrant["skills"][skill]["reach"]


def assert_same_rows(rows, theirs):
    """Later releases may add keys."""
    assert [{key: row[key] for key in theirs[0]} for row in rows] == theirs


@pytest.mark.stored("envs")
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


@pytest.mark.stored("envs")
def test_an_env_plays_on_from_a_state(name, expected):
    env_id, count, arguments, sequel = expected["envs"][name].values()
    env = gym.make_vec(env_id, count, **arguments) if count else gym.make(env_id, **arguments)
    env.reset(seed=0)
    env.unwrapped.set_state(dict(np.load(f"envs/{name}.npz")))
    assert fingerprint(env, steps=400) == sequel


@pytest.mark.stored("runs")
def test_a_run_scores_as_it_did_and_is_left_unchanged(name, expected):
    path, scores, before = f"runs/{name}", expected["runs"][name], contents("runs")
    assert evaluate(path, episodes=4)["means"] == scores["likeliest"]
    assert evaluate(path, episodes=4, player_args={"sample": True})["means"] == scores["sampled"]
    assert contents("runs") == before


@pytest.mark.stored("runs")
def test_a_run_resumes_as_its_release_would_have(name, expected):
    folder, next_rows = f"runs/{name}", expected["runs"][name]["next_rows"]
    stored_rows = metrics(folder)
    train(run_dir=folder, resume=True, steps=next_rows[-1]["step"])
    rows = metrics(folder)
    assert rows[: len(stored_rows)] == stored_rows
    # DQN no longer works out PPO's advantages, and `stop_at` has songs of its own.
    changed = {"dqn": "curriculum/value_error", "memory": "eval/target/"}.get(name, "time/")
    for row, theirs in zip(rows[len(stored_rows) :], next_rows, strict=True):
        theirs = {key: own for key, own in theirs.items() if not key.startswith(("time/", changed))}
        assert {key: row[key] for key in theirs} == pytest.approx(theirs, rel=1e-3, abs=1e-5)


@pytest.mark.stored("runs")
def test_a_run_takes_none_of_todays_defaults(name, expected):
    """A new setting or argument needs a migration that gives old runs their value."""
    config = RunFolder(f"runs/{name}").record()["config"]
    assert config.keys() == SETTINGS.keys() - {"recipe"}
    for part, built_in in {"algo": learners, "model": cores, "curriculum": curricula}.items():
        todays = default_arguments(part, config[part], built_in())
        assert todays.keys() <= config[f"{part}_args"].keys()


def test_a_folder_of_runs_is_reported(expected):
    assert report("runs")["finished"] == len(expected["runs"]) - 1


def test_a_settings_file_gives_all_that_it_names(expected):
    """The rest comes from today's recipe."""
    named = read_source("settings.toml")
    config = dataclasses.asdict(make_config(named))
    stored = RunFolder(next(Path("sweep/trials").iterdir())).record()["config"]
    for name, value in named.items():
        if isinstance(value, dict):
            assert value.items() <= config[name].items() & stored[name].items()
        else:
            assert value == config[name] == stored[name]


def test_a_sweep_is_reported_and_none_of_its_trials_runs_again(expected, capsys):
    before = contents("sweep/trials")
    assert_same_rows(report("sweep")["rows"], expected["sweep_rows"])
    assert_same_rows(sweep("sweep.toml", "sweep")["rows"], expected["sweep_rows"])
    assert "2 already done" in capsys.readouterr().err and contents("sweep/trials") == before


@pytest.mark.stored("stopped_sweep_rows")
def test_a_stopped_sweep_goes_on_from_its_checkpoint(expected):
    before = {path: metrics(path) for path in Path("stopped-sweep/trials").iterdir()}
    rows = sweep("stopped-sweep.toml", "stopped-sweep", workers=0)["rows"]
    assert_same_rows(rows, expected["stopped_sweep_rows"])
    assert set(Path("stopped-sweep/trials").iterdir()) == before.keys()
    assert all(metrics(path)[: len(rows)] == rows for path, rows in before.items())


def test_a_trial_that_had_not_begun_gets_the_defaults_of_its_release(expected):
    """Or one table would compare two recipes."""
    theirs = {path: RunFolder(path).record()["config"] for path in Path("sweep/trials").iterdir()}
    shutil.rmtree("sweep/trials"), shutil.rmtree("sweep/results")
    assert sweep("sweep.toml", "sweep", workers=0)["finished"] == len(theirs)
    for path, config in theirs.items():
        ours = RunFolder(path).record()["config"]
        # 0.1.0 could not score stages, which changes nothing that a run learns.
        assert ours | {"interim_stages": 0} == config | {"interim_stages": 0}


@pytest.mark.stored("stopped_sweep_rows")
def test_an_old_sweep_gains_an_arm_with_settings_that_would_now_be_refused(expected):
    if "teacher" in expected:
        pytest.skip("since 0.3.0 a sweep has today's defaults, and refuses such a setting")
    path = Path("sweep.toml")
    path.write_text(path.read_text() + '[arms.ppo]\n[arms.a2c]\nalgo = "a2c"\nepochs = 3')
    result = sweep(path, "sweep", workers=0)
    assert result["finished"] == 4 and result["failures"] == []


@pytest.mark.stored("suite")
def test_a_stopped_suite_is_reported_and_goes_on_from_its_checkpoint(expected):
    theirs = expected["suite"]
    before = {path: metrics(path) for path in Path("suite/trials").iterdir()}
    assert reported_reaches("suite", "delay") == theirs["ended"]
    resumed = run_suite(**theirs["arguments"], seeds=[101, 102], directory="suite")
    assert resumed["skills"]["delay"]["reach"] == theirs["resumed"]
    assert all(metrics(path)[: len(rows)] == rows for path, rows in before.items())
    curves = [
        [row["curriculum/reach"] for row in metrics(path)]
        for path in Path("suite/trials").iterdir()
    ]
    assert sorted(curves) == theirs["reach_curves"]


@pytest.mark.stored("suite")
def test_a_scored_policy_is_reported(expected):
    assert reported_reaches("suite-scored", "queue") == expected["suite"]["scored"]


@pytest.mark.stored("teacher")
def test_a_stopped_teacher_goes_on_from_its_checkpoint(expected):
    (path,) = Path("teacher/trials").iterdir()
    rows, resumed = (
        metrics(path),
        run_suite(**expected["teacher"]["arguments"], directory="teacher"),
    )
    # Another processor may round one task's mark the other way.
    theirs = pytest.approx(expected["teacher"]["mastered"], abs=1 / 8)
    assert resumed["challenges"]["shuffled"]["mastered"] == theirs
    assert metrics(path)[: len(rows)] == rows


@pytest.mark.stored("agent")
def test_a_shipped_agent_scores_as_it_did(expected):
    assert evaluate("agent", episodes=4)["means"] == expected["agent"]


@pytest.mark.stored("dataset_steps")
def test_a_datasets_env_repeats_its_episode(expected):
    dataset = minari.MinariDataset("datasets/a-v0/data")
    (episode,), (about,) = dataset, dataset.storage.get_episode_metadata([0])
    env = dataset.recover_environment()
    observations = [env.reset(seed=int(about["seed"]), options=about.get("options"))[0]]
    observations += [env.step(action)[0] for action in episode.actions]
    assert len(episode) == expected["dataset_steps"]
    assert np.array_equal(observations, episode.observations)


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
