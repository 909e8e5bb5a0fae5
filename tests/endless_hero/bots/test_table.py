"""The bots play alike on every kind of env that holds our games in this process."""

import gymnasium as gym
import numpy as np
import pytest
from gymnasium.vector import AutoresetMode

from endless_hero import Driver
from endless_hero.bots import BOTS, Reader
from endless_hero.bots.scripted import Scripted

SETTINGS = {"obs_type": "vector", "song_rows": 4, "difficulty": ["easy", "expert"]}


def rewards_by_step(env, bot, steps=150):
    driver, rewards = Driver(bot(env), env), []
    observations, _ = env.reset(seed=3)
    for _ in range(steps):
        actions = driver.act(observations)
        assert env.action_space.contains(actions)
        observations, *outcome, _ = env.step(actions)
        driver.observe(*outcome)
        rewards.append(np.ravel(outcome[0]))
    return np.array(rewards)


@pytest.mark.parametrize("mode", [AutoresetMode.NEXT_STEP, AutoresetMode.SAME_STEP])
@pytest.mark.parametrize("name", ["oracle", "reader", "silent"])
def test_a_sync_env_is_played_as_the_batched_one_is(name, mode):
    batched = gym.make_vec("BlindHero-v0", 3, autoreset_mode=mode, **SETTINGS)
    sync = gym.make_vec("BlindHero-v0", 3, "sync", {"autoreset_mode": mode}, **SETTINGS)
    rewards = rewards_by_step(batched, BOTS[name])
    assert np.array_equal(rewards, rewards_by_step(sync, BOTS[name]))
    assert rewards.min() == 0 and (rewards.sum() > 12) == (name != "silent")


@pytest.mark.parametrize("action_type", ["discrete", "multi_binary"])
@pytest.mark.parametrize("name", [*BOTS, "scripted"])
def test_a_single_env_is_played_as_a_batch_of_one_is(name, action_type):
    env_id = "DuelHero-v0" if name in ("eager", "patient") else "BlindHero-v0"
    settings, bot = SETTINGS | {"action_type": action_type}, BOTS.get(name, Scripted)
    settings |= {"opponents": "silent"} if "Duel" in env_id else {}
    single = gym.wrappers.Autoreset(gym.make(env_id, **settings))
    batch = gym.make_vec(env_id, 1, **settings)
    single.action_space.seed(0), batch.action_space.seed(0)
    rewards = rewards_by_step(single, bot)
    assert rewards.any() == (name != "silent")
    # Gymnasium samples a batch's space in another way than a game's.
    assert name == "random" or np.array_equal(rewards, rewards_by_step(batch, bot))


def test_games_in_other_processes_and_other_peoples_envs_are_refused():
    workers = gym.vector.AsyncVectorEnv.__new__(gym.vector.AsyncVectorEnv)
    workers.num_envs, workers.closed = 2, True
    for env in workers, gym.make("CartPole-v1"), gym.make_vec("CartPole-v1", 2, "sync"):
        with pytest.raises(ValueError, match=r"reader plays only .* single, Sync and batched"):
            Reader(env)


def test_the_reader_learns_a_mystery_from_what_was_really_struck():
    settings = {"obs_type": "vector", "action_type": "discrete", "can_fail": False}
    envs = gym.make_vec("Endless-MysteryHero-v0", 8, **settings)
    driver, rng = Driver(Reader(envs), envs), np.random.default_rng(0)
    observations, _ = envs.reset(seed=0)
    for step in range(900):
        if step == 600:
            disturbed = envs.batch.games["progress"].copy()
        actions = driver.act(observations)
        if step < 600:
            actions = np.where(rng.random(8) < 0.3, rng.choice([0, 0, 1, 2, 4, 3], 8), actions)
        observations, *outcome, info = envs.step(actions)
        driver.observe(*outcome, actions=actions)
    assert (info["progress"] > disturbed).all()
