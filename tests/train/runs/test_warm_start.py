"""`init_from`: a run that starts from another's weights."""

import shutil
from pathlib import Path

import gymnasium as gym
import numpy as np
import pytest
import torch
from runs import outcome, signal_at
from toys import SMALL

from endless_hero.train import evaluate, load_agent, sweep, train
from endless_hero.train.errors import TrainingInterrupted
from endless_hero.train.folders.run_folder import RunFolder
from endless_hero.train.folders.shipped import require_run
from endless_hero.train.hardware.ranks import Ranks
from endless_hero.train.jobs.inputs import inputs_of
from endless_hero.train.jobs.parcels import pack, run_with_parcels, write_files
from endless_hero.train.jobs.trials import Trial
from endless_hero.train.runs.session import open_trainer
from endless_hero.train.runs.trainer import Trainer
from endless_hero.train.runs.warm_start import WarmStart, new_config

COLD = SMALL | {"steps": 64, "eval_episodes": 0, "interim_episodes": 0}
COLD |= {"curriculum": "none", "curriculum_args": {}}
WARM = {name: own for name, own in COLD.items() if name not in ("obs_type", "width")}
WARM |= {"init_from": "source"}


@pytest.fixture(autouse=True)
def empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def first_weights(run):
    return torch.load(RunFolder(run).checkpoints()[0], weights_only=True)["agent"]


def test_it_starts_from_the_weights_takes_their_network_and_records_them():
    network = {"model": "filter", "model_args": {"window": 3}, "last_action": True}
    train(run_dir="source", env="BlindHero-v0", **COLD | network)
    train(run_dir="next", **WARM | {"init_from": Path("source"), "seed": 1})
    source, run = RunFolder("source"), RunFolder("next")
    torch.testing.assert_close(first_weights("next"), source.weights, rtol=0, atol=0)
    config, origin = run.config(), run.record()["origin"]
    assert (config.env, config.width, config.model_args["window"]) == ("BlindHero-v0", 16, 3)
    assert (config.init_from, origin["id"], origin["steps"]) == (
        "source",
        source.record()["id"],
        64,
    )
    # The mean observation moves by a hundredth of the way, and is not replaced.
    assert (run.weights["encoder.mean"] - source.weights["encoder.mean"]).abs().max() < 0.02


def test_what_is_asked_outranks_the_source_and_the_source_the_recipe():
    config = new_config({"init_from": "hero-agent", "env": "EchoHero-v0"})
    assert (config.env, config.obs_type, config.last_action) == ("EchoHero-v0", "rgb", True)
    assert config.model_args == require_run("hero-agent").config().model_args


def test_privilege_is_inherited_along_a_chain():
    train(run_dir="source", ground_truth_weight=1.0, **COLD)
    train(run_dir="second", **WARM)
    assert train(run_dir="third", **WARM | {"init_from": "second"})["privileged"]
    assert evaluate("third", episodes=1)["privileged"] and load_agent("third").privileged
    origin = RunFolder("third").record()["origin"]
    assert origin["init_from"] == "source"
    assert origin["origin"]["id"] == RunFolder("source").record()["id"]


@pytest.mark.parametrize("learner", [{}, {"algo": "dqn", "algo_args": {"warm_up_steps": 0}}])
def test_it_resumes_exactly_once_the_source_is_gone(learner, monkeypatch):
    train(run_dir="source", **COLD | learner)
    settings = WARM | {"steps": 192, "auto_resume": True}
    train(run_dir="unbroken", **settings)
    with monkeypatch.context() as patch, pytest.raises(TrainingInterrupted):
        signal_at(64, patch=patch.setattr)
        train(run_dir="stopped", **settings)
    with monkeypatch.context() as patch, pytest.raises(ZeroDivisionError):
        patch.setattr(Trainer, "iterate", lambda _: 1 / 0)
        train(run_dir="crashed at once", **settings)
    shutil.rmtree("source")
    for name in "stopped", "crashed at once":
        train(run_dir=name, **settings)
        assert outcome(name) == outcome("unbroken")
        assert RunFolder(name).record()["origin"] == RunFolder("unbroken").record()["origin"]


def presses(actions):
    """As a flag for each lane."""
    return actions[:, :5] if actions.ndim == 2 else actions[:, None] >> np.arange(5) & 1


@pytest.mark.parametrize(
    "network",
    [
        {"last_action": True},
        {"last_action": True, "env_args": {"action_type": "discrete"}},
        {"obs_type": "rgb", "env_args": {"obs_size": 48}},
        {"algo": "rainbow"},
        {"algo": "dqn", "env_args": {"action_type": "discrete"}},
    ],
    ids=["buttons", "discrete", "pictures", "rainbow", "discrete dqn"],
)
def test_an_agent_enters_a_duel_and_leaves_it_playing_the_lanes_as_it_did(network):
    train(run_dir="source", **COLD | ({} if "algo" in network else {"action_bias": 0.0}) | network)
    added = {} if "algo" in network else {"last_reward": True, "reconstruction_weight": 1.0}
    for run, source, env in ("duel", "source", "DuelHero-v0"), ("solo", "duel", "Hero-v0"):
        train(run_dir=run, **WARM | added | {"init_from": source, "env": env})
        RunFolder(run).checkpoints()[-1].unlink()  # which leaves that of step 0

    def played(run):
        agent = load_agent(run)
        extra = {"opponents": "silent"} if run == "duel" else {}
        envs = gym.make_vec(
            agent.env_id, 4, **agent.env_args | extra | {"song_rows": 8, "difficulty": "easy"}
        )
        (observations, _), lanes = envs.reset(seed=0), []
        for step in range(20):
            actions = agent(observations, [step == 0] * 4)
            agent.observe_actions(np.ones_like(actions))
            agent.observe_rewards(np.ones(4))
            lanes.append((presses(actions).tolist(), agent.values.tolist()))
            observations, *_ = envs.step(np.zeros_like(actions))
        return lanes

    source = played("source")
    for run in "duel", "solo":
        lanes, values = zip(*played(run), strict=True)
        assert list(lanes) == [own for own, _ in source]
        assert np.array(values) == pytest.approx(np.array([own for _, own in source]), abs=1e-3)


def test_a_shipped_agent_goes_on_in_the_papers_game_with_fewer_lanes():
    train(
        run_dir="paper", **WARM | {"init_from": "blind-agent", "env": "GymHero-v0", "options": {}}
    )
    old = require_run("blind-agent").weights["policy.layer.weight"]
    assert torch.equal(first_weights("paper")["policy.layer.weight"], old[[0, 1, 2, 5, 6, 7]])


def test_dqn_gives_its_target_the_weights_and_explores_by_its_own_schedule():
    train(run_dir="source", algo="dqn", algo_args={"warm_up_steps": 0}, **COLD | {"steps": 128})
    source, config = RunFolder("source").weights, new_config(WARM)
    with open_trainer(config, Ranks(), WarmStart.read(config)) as trainer:
        assert torch.equal(trainer.learner.target.by_action.weight, source["by_action.weight"])
        assert source["epsilon"] < trainer.agent.epsilon == 1


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"width": 32}, "has shape .* with width=64"),
        ({"model": "gru"}, "only one of the two networks has core.* with model=lru"),
        ({"obs_type": "rgb"}, "with obs_type=vector"),
        ({"obs_type": "rgb", "env": "DuelHero-v0"}, "with obs_type=vector"),
        ({"env_args": {"action_type": "discrete"}}, "with action_type=multi_discrete"),
        ({"algo": "dqn"}, "ppo trained it, and dqn has another kind of network"),
        ({"env": "CartPole-v1", "options": {}}, "has shape .* trained on BlindHero-v0$"),
        ({"init_from": "blind-agnet"}, "init_from: .*did you mean 'blind-agent'"),
    ],
)
def test_weights_that_cannot_fit_are_refused_before_a_folder_is_made(settings, message):
    with pytest.raises(ValueError, match=message):
        train(run_dir="run", **WARM | {"init_from": "blind-agent"} | settings)
    assert not Path("run").exists()


def test_a_sweeps_trials_run_again_when_their_source_has_trained_further(sweep_file, capsys):
    train(run_dir="source", **COLD | {"width": 8})
    path = sweep_file(rest='init_from = "source"')
    for steps in None, None, 128:
        if steps:
            train(run_dir="source", resume=True, steps=steps)
        sweep(path, "out", workers=0)
    said = capsys.readouterr().err
    assert (said.count("1 already done"), said.count("its files have changed")) == (1, 1)
    (trial,) = Path("out/trials").iterdir()
    assert RunFolder(trial).record()["origin"]["steps"] == 128


@pytest.mark.parametrize("source", ["source", "blind-agent"])
def test_the_source_travels_with_a_trial_but_its_own_source_does_not(source):
    train(run_dir="first", **COLD)
    train(run_dir="source", **WARM | {"init_from": "first"})
    trial = Trial("train", {}, WARM | {"init_from": source})
    source_id = require_run(source).record()["id"]
    (parcel,) = map(pack, inputs_of(trial.settings)[0])
    for name in "first", "source":
        shutil.rmtree(name)
    result, files = run_with_parcels(trial, Path("home"), parcel)
    write_files(Path("home"), files)
    record = RunFolder("home").record()
    assert "error" not in result
    assert (record["config"]["init_from"], record["origin"]["id"]) == (source, source_id)
