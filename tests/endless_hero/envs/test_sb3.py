import warnings

import gymnasium as gym
import numpy as np
import pytest
import torch
from play import IDS, OBS_TYPES, assert_same
from sb3_contrib import RecurrentPPO
from stable_baselines3 import PPO
from stable_baselines3.common.env_checker import check_env
from stable_baselines3.common.evaluation import evaluate_policy
from stable_baselines3.common.vec_env import DummyVecEnv, VecMonitor

from endless_hero.envs.sb3 import HeroVecEnv

torch.set_num_threads(1)


@pytest.mark.parametrize("obs_type", OBS_TYPES)
@pytest.mark.parametrize("env_id", IDS)
def test_the_checker_gives_no_warning(env_id, obs_type):
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        check_env(gym.make(env_id, obs_type=obs_type))
    assert [str(warning.message) for warning in caught] == []


def test_the_adapter_equals_dummy_vec_env():
    options = {"max_steps": [30, 99], "difficulty": "expert"}
    ours, theirs = (
        HeroVecEnv("Hero-v0", 3, **options),
        DummyVecEnv([lambda: gym.make("Hero-v0", **options)] * 3),
    )
    for envs in ours, theirs:
        envs.seed(4)
        envs.set_options([{"task_id": 5}, {}, {}])
    assert_same(ours.reset(), theirs.reset())
    for actions in np.random.default_rng(0).integers(0, 2, (150, 3, 5)):
        own, other = ours.step(actions), theirs.step(actions)
        for info in own[3]:
            assert info.pop("is_success", None) == info.get("success")
        assert_same(own, other)
        assert_same(ours.reset_infos, theirs.reset_infos)


@pytest.mark.parametrize("env_id", IDS)
@pytest.mark.parametrize(
    ("algorithm", "policy"), [(PPO, "MlpPolicy"), (RecurrentPPO, "MlpLstmPolicy")]
)
def test_every_id_trains(env_id, algorithm, policy):
    env = gym.make(env_id, obs_type="vector", max_steps=30)
    model = algorithm(policy, env, n_steps=32, batch_size=32, n_epochs=1, seed=0)
    before = model.policy.action_net.weight.clone()
    after = model.learn(32).policy.action_net.weight
    assert after.isfinite().all() and not torch.equal(before, after) and model.ep_info_buffer


@pytest.mark.parametrize(
    ("algorithm", "policy"), [(PPO, "CnnPolicy"), (RecurrentPPO, "CnnLstmPolicy")]
)
def test_pixels_train_through_the_adapter(algorithm, policy):
    envs = VecMonitor(HeroVecEnv("BlindHero-v0", 2, max_steps=10))
    model = algorithm(policy, envs, n_steps=16, batch_size=32, n_epochs=1).learn(32)
    assert [episode["l"] for episode in model.ep_info_buffer] == [10, 10]


def test_ppo_learns_through_the_adapter():
    envs = VecMonitor(
        HeroVecEnv("Hero-v0", 32, obs_type="vector", difficulty="expert", can_fail=False)
    )
    model = PPO(
        "MlpPolicy",
        envs,
        n_steps=32,
        batch_size=256,
        n_epochs=4,
        gamma=0.3,
        learning_rate=3e-3,
        seed=0,
    )
    assert evaluate_policy(model.learn(40_000), envs, 32)[0] > 30  # of about 63 notes
