"""TorchRL gets the steps that NumPy does. test_clients.py runs these in a process of their own."""

import gymnasium as gym
import numpy as np
import pytest
import torch
from torchrl.collectors import Collector
from torchrl.data.datasets import MinariExperienceReplay
from torchrl.envs import GymEnv, GymWrapper

from endless_hero.train import make_dataset

# A fixed song, since TorchRL's own trial resets move a seeded stream on.
SETTINGS = {"obs_type": "vector", "song_seed": 4, "song_rows": 3, "difficulty": "expert"}


def assert_plays_as_numpy(data, **settings):
    """One game's steps, from the start of an episode, with categorical actions."""
    env = gym.make("Hero-v0", **SETTINGS | settings)
    observation, _ = env.reset()
    for step in data.unbind(0):
        assert np.array_equal(step["observation"], observation)
        observation, reward, terminated, truncated, _ = env.step(step["action"].numpy())
        after = step["next"]
        assert np.array_equal(after["observation"], observation)
        outcome = (after[key].item() for key in ("reward", "terminated", "truncated"))
        assert tuple(outcome) == (reward, terminated, truncated)
        if terminated or truncated:
            observation, _ = env.reset()
    assert data["next", "done"].sum() >= 2


def collect(env, frames):
    torch.manual_seed(0)
    collector = Collector(env, frames_per_batch=frames, total_frames=frames)
    (data,) = collector
    collector.shutdown()
    return data


@pytest.mark.parametrize("action_type", ["multi_discrete", "multi_binary", "discrete"])
def test_it_collects_by_id(action_type):
    env = GymEnv("Hero-v0", categorical_action_encoding=True, action_type=action_type, **SETTINGS)
    assert_plays_as_numpy(collect(env, 70), action_type=action_type)


@pytest.mark.parametrize("env_id", ["Hero-v0", "GymHero-v0", "DuelHero-v0"])
def test_every_game_takes_its_default_encoding_and_its_frame_skip(env_id):
    env = GymEnv(env_id, obs_type="vector", frame_skip=3, max_steps=12)
    assert len(env.rollout(10)) == 4


@pytest.mark.parametrize("mode", ["disabled", "same_step"])
def test_it_collects_from_a_batch_whose_games_end_out_of_step(mode):
    envs = gym.make_vec(
        "Hero-v0", 3, autoreset_mode=mode, fixed_info=mode == "same_step", **SETTINGS
    )
    limits = [7, 9, 11]
    envs.set_options([{"max_steps": limit} for limit in limits])
    data = collect(GymWrapper(envs, categorical_action_encoding=True), 3 * 30)
    for own, limit in zip(data.unbind(0), limits, strict=True):
        assert_plays_as_numpy(own, max_steps=limit)


def test_a_same_step_batch_gives_it_the_final_figures_with_fixed_info():
    settings = {"obs_size": 32, "max_steps": 7, "difficulty": ["easy", "hard"]}
    envs = gym.make_vec("Hero-v0", 3, autoreset_mode="same_step", fixed_info=True, **settings)
    after = GymWrapper(envs).rollout(20, break_when_any_done=False)["next"]
    assert torch.equal(after["notes"] > 0, after["done"].squeeze(-1)) and after["done"].sum() == 6


def test_it_refuses_next_step_autoreset():
    with pytest.raises(RuntimeError, match="SAME_STEP or DISABLED"):
        GymWrapper(gym.make_vec("Hero-v0", 2, obs_type="vector"))


@pytest.mark.parametrize("copy", [True, False])
def test_it_keeps_each_steps_observation_only_if_the_env_copies(copy):
    envs = gym.make_vec("Hero-v0", 2, autoreset_mode="disabled", copy=copy, **SETTINGS)
    first, *_, last = GymWrapper(envs).rollout(10)["next", "observation"].unbind(1)
    assert torch.equal(first, last) != copy


def test_it_loads_a_dataset_only_if_its_actions_are_discrete(tmp_path, monkeypatch):
    monkeypatch.setenv("MINARI_DATASETS_PATH", str(tmp_path / "minari"))

    def stored_and_loaded(action_type):
        arguments = {"action_type": action_type}
        made = make_dataset("oracle", episodes=2, options={"song_rows": 3}, env_args=arguments)
        local = {"download": False, "load_from_local_minari": True, "root": tmp_path / "torchrl"}
        return made["steps"], len(MinariExperienceReplay(made["dataset"], 4, **local))

    stored, loaded = stored_and_loaded("discrete")
    assert loaded == stored
    for action_type in ("multi_discrete", "multi_binary"):
        with pytest.raises(NotImplementedError):
            stored_and_loaded(action_type)
