"""Tianshou holds pandas back, so the dev extra leaves it out. Install it to run this."""

from functools import partial

import gymnasium as gym
import pytest

import endless_hero  # noqa: F401

tianshou = pytest.importorskip("tianshou")


@pytest.mark.parametrize("fixed_info", [True, False])
def test_a_list_of_difficulties_needs_the_fixed_info(fixed_info):
    settings = {"obs_type": "vector", "action_type": "discrete", "difficulty": ["easy", "hard"]}
    make = partial(gym.make, "Hero-v0", max_steps=7, fixed_info=fixed_info, **settings)
    envs = tianshou.env.DummyVectorEnv([make] * 3)
    policy = tianshou.algorithm.algorithm_base.RandomActionPolicy(envs.action_space[0])
    buffer = tianshou.data.VectorReplayBuffer(90, 3)
    tianshou.data.Collector(policy, envs, buffer).collect(n_step=90, reset_before_collect=True)
    assert buffer.hasnull() != fixed_info  # its trainers refuse a buffer with gaps
