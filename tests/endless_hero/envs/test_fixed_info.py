"""With `fixed_info`, every info has the same numeric keys, and agrees with the usual one."""

import pickle

import gymnasium as gym
import numpy as np
import pytest
from gymnasium.vector import AutoresetMode
from play import assert_same

from endless_hero import set_options
from endless_hero.envs.info import FINAL_KEYS, info_of_game

LISTS = {"difficulty": ["hard", "easy"], "max_steps": [30, 33, 41]}
CASES = {
    "BlindHero-v0": LISTS | {"visual_level": 2},
    "GymHero-v0": {"max_steps": LISTS["max_steps"]},
    "DuelHero-v0": LISTS | {"opponents": ["eager", "silent"]},
}


def form(info):
    return {
        key: form(own) if isinstance(own, dict) else (np.shape(own), np.asarray(own).dtype)
        for key, own in info.items()
    }


def is_numeric(info):
    return all(
        is_numeric(own) if isinstance(own, dict) else np.asarray(own).dtype.kind in "bifu"
        for own in info.values()
    )


def infos_of(envs, steps=90):
    """After every reset and step of seeded random play."""
    envs.action_space.seed(0)
    yield envs.reset(seed=5)[1]
    for _ in range(steps):
        *_, terminated, truncated, info = envs.step(envs.action_space.sample())
        yield info
        ended = terminated | truncated
        if envs.metadata["autoreset_mode"] is AutoresetMode.DISABLED and ended.any():
            yield envs.reset(options={"reset_mask": ended})[1]


def assert_agree(usual, fixed, settings):
    """One game's infos."""
    for key, value in usual.items():
        if key == "final_info":
            assert_agree(value, fixed[key], settings)
        elif key == "opponent":
            assert settings["opponents"][fixed["opponent_index"]] == value
        elif isinstance(settings.get(key), list):
            assert settings[key][fixed[f"{key}_index"]] == value
        elif key != "visuals":
            assert np.array_equal(fixed[key], value), key
    assert not any(fixed[key] for key in FINAL_KEYS if usual and key not in usual)


@pytest.mark.parametrize("mode", AutoresetMode)
@pytest.mark.parametrize("env_id", CASES)
def test_a_batch_has_one_form_with_the_usual_values(env_id, mode):
    settings = CASES[env_id] | {"obs_type": "vector", "autoreset_mode": mode}
    usual, fixed = (
        list(infos_of(gym.make_vec(env_id, 3, fixed_info=own, **settings))) for own in (False, True)
    )
    assert is_numeric(fixed[0]) and all(form(info) == form(fixed[0]) for info in fixed)
    assert any("accuracy" in info.get("final_info", info) for info in usual)
    for pair in zip(usual, fixed, strict=True):
        for game in range(3):
            assert_agree(*(info_of_game(info, game) for info in pair), settings)


@pytest.mark.parametrize("env_id", CASES)
def test_single_envs_give_what_the_batch_gives(env_id):
    settings = CASES[env_id] | {"obs_type": "vector", "fixed_info": True}
    sync, batched = (
        list(infos_of(gym.make_vec(env_id, 2, kind, **settings))) for kind in ("sync", None)
    )
    assert form(sync[0]) == form(batched[0])
    for theirs, ours in zip(sync, batched, strict=True):
        assert_same(theirs, ours)


def test_the_keys_outlast_new_options_and_a_pickle():
    env = gym.make("BlindHero-v0", obs_type="vector", fixed_info=True, **LISTS)
    first = env.reset(seed=0)[1]
    set_options(env, {"difficulty": "expert", "hidden_steps": [2, 3]})
    later = pickle.loads(pickle.dumps(env.unwrapped)).reset()[1]
    assert form(later) == form(first)
    assert first["difficulty_index"] >= 0 and later["difficulty_index"] == -1


def test_fixed_info_must_be_a_flag():
    for make in gym.make, gym.make_vec:
        with pytest.raises(ValueError, match="fixed_info must be true or false"):
            make("Hero-v0", fixed_info="yes")
