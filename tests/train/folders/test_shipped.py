"""The agents that come with the package work by their names."""

import itertools
import json
import shutil
from pathlib import Path

import numpy as np
import pytest
from toys import SMALL

from endless_hero import replay
from endless_hero.cli import main
from endless_hero.cli.play import _default_env
from endless_hero.play.setup import Setup
from endless_hero.train import evaluate, load_agent, train
from endless_hero.train.config.parts import AGENTS_FOLDER, agents
from endless_hero.train.folders.run_folder import RunFolder
from endless_hero.train.folders.shipped import require_run
from endless_hero.train.players.player import Player
from endless_hero.train.players.rival import Rival


@pytest.fixture(autouse=True)
def empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.mark.parametrize("name", agents())
def test_each_is_small_and_scores_as_its_card_says(name):
    agent = require_run(name)
    card = agent.card()
    assert sum(path.stat().st_size for path in agent.path.iterdir()) < 1_000_000
    result = evaluate(name, options={"difficulty": "easy"}, episodes=card["episodes"])
    assert result["means"][card["figure"]] == pytest.approx(card["scores"]["easy"], 0.02, 0.02)
    assert not result["privileged"]


@pytest.mark.parametrize("name", ["hero-agent", "blind-agent", "spotlight-agent", "echo-agent"])
def test_each_keeps_up_with_a_game_at_the_rate_of_hand_play(name):
    env, options = Setup.of(_default_env(name), {}, seed=3).drawn()
    rival = Rival(Player(name))
    own = rival.own_options(options)
    actions = bytes(itertools.islice(rival.actions(env, own, 3), 5_000))
    assert (options["steps_per_second"], rival.label) == (60, name)
    assert replay.score(replay.Replay(env, own, 3, actions, name))["accuracy"] > 0.95


def test_the_commands_take_their_names_and_write_nothing_into_the_package(capsys):
    before = sorted(AGENTS_FOLDER.rglob("*"))
    assert main(["watch", "blind-agent", "--gif", "a.gif", "--seconds", "0.2"]) == 0
    sizes = ["--sweep", "blind", "4", "--episodes", "2", "--option", "song_rows=2"]
    assert main(["profile", "blind-agent", *sizes]) == 0
    assert Path("a.gif").exists() and Path("profile.png").exists()
    capsys.readouterr()
    assert main(["duel", "duel-agent", "blind-agent", "random", "--games", "2", "--json"]) == 0
    assert json.loads(capsys.readouterr().out)["standings"][-1]["player"] == "random"
    assert sorted(AGENTS_FOLDER.rglob("*")) == before


@pytest.mark.parametrize("command", ["eval", "watch", "play", "duel", "train"])
def test_help_lists_them(command, capsys, monkeypatch):
    monkeypatch.setenv("COLUMNS", "1000")
    with pytest.raises(SystemExit):
        main([command, "--help"])
    assert ", ".join(agents()) in capsys.readouterr().out


def test_a_users_run_of_the_same_name_comes_first_but_no_other_folder_does():
    Path("hero-agent").mkdir()
    assert Player("hero-agent").run.path == agents()["hero-agent"]
    train(run_dir="hero-agent", **SMALL | {"steps": 64})
    assert Player("hero-agent").run.path == Path("hero-agent")


def test_an_opponents_name_is_not_taken_for_a_path_that_has_moved():
    duel = {"env": "DuelHero-v0", "env_args": {"opponents": "duel-agent"}, "steps": 64}
    train(run_dir="runs/mine", **SMALL | duel | {"eval_episodes": 0, "curriculum_args": {}})
    Path("runs/duel-agent").mkdir()
    assert RunFolder("runs/mine").config().env_args["opponents"] == "duel-agent"


@pytest.mark.parametrize(
    ("arrays", "message"),
    [
        ({"format": 1, "value.weight": np.array([len], object)}, "damaged: Object arrays"),
        ({"format": 99}, "has format 99"),
        ({}, "damaged"),
    ],
)
def test_weights_that_hold_objects_or_a_newer_format_are_refused(arrays, message):
    shutil.copytree(agents()["blind-agent"], "copy")
    np.savez("copy/weights.npz", **arrays)
    with pytest.raises(ValueError, match=message):
        load_agent("copy")
