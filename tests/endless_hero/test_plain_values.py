"""Values as Hydra, NumPy and torch make them count as the plain ones."""

import json
from collections import UserDict, UserList, deque
from fractions import Fraction

import gymnasium as gym
import numpy as np
import pytest
import torch

import endless_hero
from endless_hero.checks import plain
from endless_hero.curricula import Ladder, Learnability
from endless_hero.train import evaluate, train


def as_hydra(value):
    """Like OmegaConf's containers, these are no subclasses of dict and list."""
    if isinstance(value, dict):
        return UserDict({key: as_hydra(item) for key, item in value.items()})
    return UserList(map(as_hydra, value)) if isinstance(value, list) else value


def as_numpy(value):
    if isinstance(value, dict):
        return {np.str_(key): as_numpy(item) for key, item in value.items()}
    return np.array(value) if isinstance(value, list) else np.array(value)[()]


forms = pytest.mark.parametrize("form", [as_hydra, as_numpy])


def test_containers_and_numbers_become_pythons_own_at_any_depth():
    inner = deque([np.int8(1), np.array(2.5), torch.tensor([3]), Fraction(1, 4), np.longdouble(1)])
    value = UserDict(a=UserList([{"b": inner}]), c=(np.True_, np.str_("text"), range(2), None))
    expected = {"a": [{"b": [1, 2.5, [3], 0.25, 1.0]}], "c": (True, "text", [0, 1], None)}
    assert repr(plain(value)) == repr(expected)


def test_classes_and_other_objects_are_left_alone():
    for value in np.ndarray, object(), b"bytes":
        assert plain(value) is value


def test_a_range_too_long_to_list_is_refused_by_its_key():
    with pytest.raises(ValueError, match="a list for song_seed must hold"):
        gym.make("Hero-v0", song_seed=range(10**30))


@forms
def test_a_vector_env_takes_them_as_options_and_seeds(form):
    def drawn(form):
        envs = gym.make_vec("Hero-v0", 8, **form({"obs_type": "vector", "lanes": [3, 4]}))
        options = form({"difficulty": ["easy", "hard"]})
        first = envs.reset(seed=form([*range(8, 0, -1)]), options=options)[1]
        endless_hero.set_options(envs, form([{"task_id": game} for game in range(8)]))
        return first["difficulty"].tolist(), first["lanes"].tolist(), [*envs.reset()[1]["task_id"]]

    assert drawn(form) == drawn(lambda value: value)


@forms
def test_a_duel_takes_them_as_opponents(form):
    envs = gym.make_vec("DuelHero-v0", 2, obs_type="vector", opponents=form(["eager", "silent"]))
    assert envs.batch.names == ["eager", "silent"]


@forms
def test_a_curriculum_takes_them(form):
    stages, ranges = [{"bpm": [75, 80]}, {"bpm": 100}], {"bpm": [75, 150]}
    assert json.dumps(Ladder(stages=form(stages)).tasks()) == json.dumps(stages)
    assert Learnability(ranges=form(ranges)).tasks() == Learnability(ranges=ranges).tasks()


@forms
def test_an_evaluation_takes_them(form):
    arguments = {"options": {"song_rows": [2, 3]}, "episodes": 2, "seed": 1}
    ours, plainly = evaluate("oracle", **form(arguments)), evaluate("oracle", **arguments)
    assert json.dumps(ours) == json.dumps(plainly)


@forms
def test_a_run_stores_them_as_plain_values(form, tmp_path):
    settings = {
        "options": {"song_rows": [2, 3]},
        "curriculum_args": {"stages": [{"bpm": 75}, {"bpm": 100}]},
        "steps": 64,
        "num_envs": 4,
        "width": 8,
        "eval_episodes": 0,
        "interim_episodes": 0,
        "obs_type": "vector",
        "gif": False,
        "wandb": "disabled",
    }
    train(run_dir=tmp_path / "given", **form(settings))
    train(run_dir=tmp_path / "plain", **settings)
    given, plainly = (
        json.loads((tmp_path / name / "run.json").read_bytes())["config"]
        for name in ("given", "plain")
    )
    assert given == plainly
