import dataclasses

import numpy as np
import pytest
from toys import SMALL, Masher

from endless_hero.modes.registry import REGISTERED
from endless_hero.train import evaluate, profile, train
from endless_hero.train.players.trained import AgentPolicy


def test_each_game_plays_a_fixed_share_so_quick_failures_do_not_dominate():
    class HalfMashes:
        """Even games fail in under 40 steps. Odd ones stay silent for over 200."""

        def __call__(self, observations, starts):
            return np.tile([[1], [0]], (len(starts) // 2, 5))

    result = evaluate(HalfMashes(), options={"density": 1.0}, obs_type="vector", episodes=256)
    assert result["means"]["length"] > 217 / 2 and 12.5 <= result["means"]["misses"] < 13


def test_endless_episodes_are_capped_and_counted():
    oracle, silent = (
        evaluate(bot, "Endless-Hero-v0", episodes=3, cap=300) for bot in ("oracle", "silent")
    )
    assert (oracle["cap"], oracle["capped"], oracle["means"]["length"]) == (300, 3, 300)
    assert (silent["cap"], silent["capped"]) == (300, 0)
    assert evaluate("oracle", episodes=1, cap=5)["cap"] is None
    assert (
        evaluate("random", "toys:Counter-v0", env_args={"length": -1}, episodes=2, cap=9)["capped"]
        == 2
    )


def test_a_seed_fixes_the_songs_and_the_players_luck():
    means = [evaluate("random", episodes=4, seed=seed)["means"] for seed in (0, 0, 1)]
    assert means[0] == means[1] != means[2]


def test_a_users_policy_may_be_a_function_a_class_or_a_name():
    players = (lambda observations, starts: np.ones((len(starts), 5))), Masher, "toys:Masher"
    first, *others = (evaluate(player, episodes=2)["means"] for player in players)
    assert first["wrong"] > 20 and others == [first, first]


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    extras = {
        "model": "toys:RunningSum",
        "model_args": {"decay": 0.5},
        "last_reward": True,
        "ground_truth_weight": 1.0,
    }
    return train(run_dir=tmp_path_factory.mktemp("run"), **SMALL, **extras)


def test_a_run_plays_its_curriculums_target_and_is_labelled_if_privileged(run):
    result = evaluate(run["run_dir"], episodes=2)
    assert result == run["evaluation"]["expert"] and result["privileged"]
    assert (
        evaluate(run["run_dir"], "EchoHero-v0", options={"difficulty": "easy"}, episodes=2)[
            "means"
        ]["notes"]
        == 3
    )
    with pytest.raises(ValueError, match="trained on other spaces"):
        evaluate(run["run_dir"], obs_type="rgb")


def test_a_run_trained_on_fixed_songs_is_scored_on_others(tmp_path):
    summary = train(run_dir=tmp_path, **SMALL | {"options": {"song_seed": [1, 2], "song_rows": 2}})
    assert summary["evaluation"]["easy"]["options"] == {"song_rows": 2, "difficulty": "easy"}
    assert evaluate(tmp_path, options={"song_seed": 1}, episodes=1)["options"]["song_seed"] == 1


def test_a_run_is_given_its_rewards(run, monkeypatch):
    seen = []
    monkeypatch.setattr(
        AgentPolicy, "observe_rewards", lambda policy, rewards: seen.append(rewards.sum())
    )
    result = evaluate(run["run_dir"], episodes=1, player_args={"sample": True})
    assert sum(seen) == result["means"]["return"] != 0


@pytest.mark.draws
def test_the_profile_of_a_limited_reader_falls_where_its_memory_ends(tmp_path):
    plot = tmp_path / "profile.png"
    result = profile(
        "reader",
        player_args={"memory_steps": 23},
        delays=[25, 4, 24],
        riff_lengths=[2, 3],
        episodes=2,
        plot=plot,
    )
    blind, echo = (sweep["points"] for sweep in result["sweeps"])
    assert [(point["memory_span"], point["player"]["accuracy"]) for point in blind + echo] == [
        (3, 1),
        (23, 1),
        (24, 0),
        (23, 1),
        (31, 0),
    ]
    assert all(point["twin"]["accuracy"] == 1 for point in blind + echo)
    assert blind[0]["floor"] == pytest.approx(3 / 7, abs=1e-6) and echo[1][
        "memory_bits"
    ] == pytest.approx(3 * np.log2(3))
    assert plot.read_bytes().startswith(b"\x89PNG")
    with pytest.raises(ValueError, match="exists"):
        profile("reader", plot=plot)


def test_the_guessers_interval_holds_the_floor():
    (point,) = profile("guesser", delays=[8], riff_lengths=[], episodes=24)["sweeps"][0]["points"]
    assert (
        point["player"]["low"]
        < point["floor"]
        < point["player"]["high"]
        < point["player"]["low"] + 0.08
    )


def test_a_run_has_a_profile_but_may_not_set_what_it_sweeps(run):
    assert profile(run["run_dir"], delays=[4], riff_lengths=[], episodes=2)["options"] == {
        "song_rows": 2,
        "difficulty": "expert",
    }
    with pytest.raises(ValueError, match="sets the option hidden_steps itself"):
        profile(run["run_dir"], options={"hidden_steps": 3})


def test_a_profile_covers_every_size_and_marks_where_blinds_picture_changes(monkeypatch):
    sized = {name: mode for name, mode in REGISTERED.items() if mode.size}
    for name, mode in sized.items():
        size = mode.size._replace(values=mode.size.values[1:2])
        monkeypatch.setitem(REGISTERED, name, dataclasses.replace(mode, size=size))
    sweeps = profile("oracle", obs_type="vector", episodes=2)["sweeps"]
    assert [own["option"] for own in sweeps] == [mode.size.option for mode in sized.values()]
    assert [own["boundary"] for own in sweeps] == [21] + [None] * (len(sized) - 1)
    assert all(own["points"][0]["floor"] < own["points"][0]["player"]["accuracy"] for own in sweeps)
    steady = profile("oracle", options={"curtain_steps": 2}, sizes={"blind": [30]}, episodes=2)
    assert [own["boundary"] for own in steady["sweeps"]] == [None]
