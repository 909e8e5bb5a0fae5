"""Gymnasium's own conventions and vector wrappers, around our envs."""

import gymnasium as gym
import numpy as np
import pytest
import torch
from gymnasium.wrappers import vector as wrappers

from endless_hero.duel import parallel_env


@pytest.mark.parametrize("make", [gym.make, gym.make_vec])
@pytest.mark.parametrize("env_id", ["Hero-v0", "GymHero-v0", "DuelHero-v0"])
def test_an_unknown_argument_is_pythons_type_error_and_still_a_value_error(env_id, make):
    words = "unexpected keyword argument 'frameskip': unknown option 'frameskip'"
    with pytest.raises(TypeError, match=words) as raised:
        make(env_id, frameskip=1)
    assert isinstance(raised.value, ValueError)


def test_the_pettingzoo_env_refuses_an_unknown_argument_alike():
    with pytest.raises(TypeError, match=r"unexpected keyword .* mean 'difficulty'"):
        parallel_env(dificulty="hard")


@pytest.mark.parametrize("mode", ["next_step", "same_step"])
@pytest.mark.parametrize("options", [{"difficulty": ["easy", "hard"]}, {"visual_level": 3}])
def test_numpy_to_torch_converts_all_of_a_fixed_info(options, mode):
    settings = {"obs_type": "vector", "fixed_info": True, "max_steps": 3, "autoreset_mode": mode}
    envs = wrappers.NumpyToTorch(gym.make_vec("Hero-v0", 2, **settings, **options))
    envs.reset(seed=0)
    for _ in range(3):
        *_, truncated, info = envs.step(torch.zeros(2, 5))
    assert truncated.all() and torch.is_tensor(info["song_seed"])
    assert info.get("final_info", info)["notes"].min() > 0


@pytest.mark.parametrize(
    "wrap",
    [
        lambda envs: wrappers.DtypeObservation(envs, np.uint8),
        lambda envs: wrappers.ReshapeObservation(envs, (32, 32, 3)),
        lambda envs: wrappers.DtypeObservation(wrappers.RecordEpisodeStatistics(envs), np.uint8),
        lambda envs: wrappers.VectorizeTransformObservation(
            envs, gym.wrappers.TransformObservation, func=np.invert, observation_space=None
        ),
    ],
)
def test_wrappers_that_write_back_are_refused_reused_pictures(wrap):
    assert wrap(gym.make_vec("Hero-v0", 2, obs_size=32)).reset(seed=0)[0].shape == (2, 32, 32, 3)
    with pytest.raises(ValueError, match="read-only"):
        wrap(gym.make_vec("Hero-v0", 2, obs_size=32, copy=False)).reset(seed=0)


def test_other_wrappers_leave_reused_pictures_read_only_and_so_quick():
    envs = wrappers.RecordEpisodeStatistics(gym.make_vec("Hero-v0", 2, copy=False))
    assert not envs.reset()[0].flags.writeable
