"""A driver finds the first observation of each episode, however the env resets itself."""

from types import SimpleNamespace

import gymnasium as gym
import numpy as np
import pytest
from gymnasium.vector import AutoresetMode, SyncVectorEnv
from stable_baselines3.common.vec_env import DummyVecEnv, VecMonitor, VecNormalize

from endless_hero import Driver
from endless_hero.envs.sb3 import HeroVecEnv


class Clock(gym.Env):
    """Shows the steps that its episode has had, and pays as much."""

    observation_space = gym.spaces.Dict({"age": gym.spaces.Discrete(9)})
    action_space = gym.spaces.Discrete(2)

    def __init__(self, length, truncates=False):
        self.length, self.truncates = length, truncates

    def reset(self, *, seed=None, options=None):
        self.age = 0
        return {"age": 0}, {}

    def step(self, action):
        assert action in self.action_space
        self.age += 1
        over = self.age == self.length
        return {"age": self.age}, self.age, over and not self.truncates, over and self.truncates, {}


class Checker:
    def __init__(self):
        self.starts, self.rewards, self.actions = 0, [], []

    def __call__(self, observations, starts):
        assert starts.tolist() == (observations["age"] == 0).tolist()
        self.starts += starts.sum()
        return np.ones(len(starts), int)

    def observe_rewards(self, rewards):
        self.rewards.append(rewards.tolist())

    def observe_actions(self, actions):
        self.actions.append(actions.tolist())


def clocks(mode):
    makers = [lambda: Clock(1), lambda: Clock(2), lambda: Clock(3, truncates=True)]
    return SyncVectorEnv(makers, autoreset_mode=mode)


@pytest.mark.parametrize("mode", AutoresetMode)
def test_starts_are_the_first_observations_in_every_autoreset_mode(mode):
    envs = clocks(mode)
    driver = Driver(policy := Checker(), envs)
    observations, _ = envs.reset()
    for _ in range(12):
        observations, rewards, terminated, truncated, _ = envs.step(driver.act(observations))
        driver.observe(rewards, terminated, truncated)
        if mode is AutoresetMode.DISABLED:
            observations, _ = envs.reset(options={"reset_mask": terminated | truncated})
    assert policy.starts == (6 + 4 + 3 if mode is AutoresetMode.NEXT_STEP else 12 + 6 + 4)


@pytest.mark.parametrize("wrap", [lambda envs: envs, VecMonitor, VecNormalize])
@pytest.mark.parametrize("batched", [False, True])
def test_episodes_start_where_they_start_under_stable_baselines(batched, wrap):
    game, seen = {"obs_type": "vector", "max_steps": 5}, []
    makers = [lambda: gym.make("Hero-v0", **game)] * 2
    envs = wrap(HeroVecEnv("Hero-v0", 2, **game) if batched else DummyVecEnv(makers))
    driver = Driver(lambda _, starts: seen.append(starts[0]) or np.zeros((2, 5), int), envs)
    observations = envs.reset()
    for _ in range(13):
        observations, rewards, dones, _ = envs.step(driver.act(observations))
        driver.observe(rewards, dones, False)
    assert np.flatnonzero(seen).tolist() == [0, 5, 10]


@pytest.mark.parametrize(
    "env",
    [SimpleNamespace(), SimpleNamespace(num_envs=1, metadata={"autoreset_mode": "SameStep"})],
)
def test_an_env_that_is_not_gymnasiums_is_not_taken_to_reset_late(env):
    driver = Driver(None, env)
    driver.observe(0, True, False)
    assert driver.starts.all()


def test_a_foreign_vector_env_must_say_when_it_resets():
    with pytest.raises(ValueError, match="autoreset_mode"):
        Driver(None, SimpleNamespace(num_envs=2, metadata={}))


def test_a_single_env_is_a_batch_of_one_to_the_policy():
    env = Clock(2)
    driver = Driver(policy := Checker(), env)
    for _ in range(2):
        observation, _ = env.reset()
        for _ in range(2):
            assert driver.act(observation) == 1
            observation, reward, terminated, truncated, _ = env.step(0)
            driver.observe(reward, terminated, truncated, actions=0)
    assert (policy.starts, policy.rewards, policy.actions) == (2, [[1], [2]] * 2, [[0]] * 4)


def test_a_single_env_under_gymnasiums_autoreset_starts_a_step_late():
    env = gym.wrappers.Autoreset(Clock(2))
    driver = Driver(policy := Checker(), env)
    observation, _ = env.reset()
    for _ in range(7):
        observation, *outcome, _ = env.step(driver.act(observation))
        driver.observe(*outcome)
    assert policy.starts == 3


@pytest.mark.parametrize("mask", [None, np.array([True, False, True])])
def test_a_reset_out_of_turn_takes_the_place_of_one_that_was_due(mask):
    envs = clocks(AutoresetMode.NEXT_STEP)
    driver = Driver(policy := Checker(), envs)
    observations, _ = envs.reset()
    for step in range(3):
        observations, *outcome, _ = envs.step(driver.act(observations))
        driver.observe(*outcome)
        if step == 0:
            observations, _ = envs.reset(options=None if mask is None else {"reset_mask": mask})
            driver.restart(mask)
    assert policy.starts == (6 if mask is None else 5)


def test_a_loop_that_forgets_to_observe_is_told():
    driver = Driver(Checker(), Clock(2))
    driver.act({"age": 0})
    with pytest.raises(ValueError, match="call observe"):
        driver.act({"age": 1})
