"""Ways to play that many tests share."""

import random

import gymnasium as gym
import numpy as np

import endless_hero
from endless_hero.bots import BOTS
from endless_hero.modes.registry import REGISTERED
from endless_hero.options import DIFFICULTIES
from endless_hero.simulation.episode_plans import resolve

IDS = list(endless_hero.ENV_IDS)
STANDARD_IDS = [name for name in IDS if not endless_hero.ENV_IDS[name]["endless"]]
ENDLESS_IDS = [name for name in IDS if name not in STANDARD_IDS]
MEMORY_IDS = [name for name in IDS if REGISTERED[endless_hero.ENV_IDS[name]["mode"]].floor]
OBS_TYPES = ["rgb", "grayscale", "vector"]
LANE_BITS = np.float32([1, 2, 4, 8, 16])


def make(env_id="Hero-v0", **kwargs):
    return gym.make(env_id, **{"obs_type": "vector", "action_type": "discrete", **kwargs}).unwrapped


def due_lanes(info):
    return int(info["ground_truth"].dot(LANE_BITS))


def sloppy(info, rng, slips=0.1):
    """The oracle's action, with some silences and stray strikes."""
    roll = rng.random()
    if roll < slips / 2:
        return 0
    return rng.choice([1, 2, 4, 8, 16, rng.randrange(32)]) if roll < slips else due_lanes(info)


def play_out(env, choose=lambda step, info: due_lanes(info), seed=0, options=None):
    """One episode as (observation, reward, terminated, truncated, info), indexed by time."""
    observation, info = env.reset(seed=seed, options=options)
    steps = [(observation, 0.0, False, False, info)]
    while not any(steps[-1][2:4]):
        steps.append(env.step(choose(len(steps), steps[-1][4])))
    return steps


def scripted(strikes):
    """Strike lanes at given steps, and otherwise nothing."""
    return lambda step, info: strikes.get(step, 0)


def due_rows(env_id, seed=0, **options):
    """Each due step's lanes, under the oracle's play."""
    steps = play_out(make(env_id, **options), seed=seed)
    return {time + 1: due_lanes(step[4]) for time, step in enumerate(steps) if due_lanes(step[4])}


def bot_episode(bot, env_id, seed=0, bot_args=None, **kwargs):
    """A bot's episode as (observation, info), indexed by time."""
    env = gym.make(env_id, **{"obs_type": "vector", **kwargs}).unwrapped
    env.action_space.seed(seed)
    policy = BOTS[bot](env, **(bot_args or {}))
    steps, over = [env.reset(seed=seed)], False
    while not over:
        (action,) = policy(steps[-1][0][None], np.array([len(steps) == 1]))
        observation, _, terminated, truncated, info = env.step(action)
        steps.append((observation, info))
        over = terminated or truncated
    return steps


def random_options(seed):
    """Any playable options. The seed goes round the ids."""
    rng = random.Random(seed)
    choices = {
        "difficulty": list(DIFFICULTIES),
        "lanes": [1, 2, 3, 4, 5],
        "bpm": [60, 97.5, 133, 200, 310, 600],
        "density": [0.01, 0.3, 1.0],
        "max_chord": [1, 2, 3, 5],
        "song_rows": [1, 5, 16, 17, 40],
        "steps_per_second": [7, 20, 30, 60],
        "highway_steps": [4, 11, 24, 37, 72],
        "hit_window_ms": [0, 50, 120, 400],
        "hidden_steps": [0, 1, 5, 21, 90],
        "riff_length": [1, 2, 6],
        "hold_steps": [1, 9, 40],
        "pairs": [1, 4, 9],
        "rebinding": [0.0, 0.6, 1.0],
        "changes": [1, 3],
        "moves": ["shift", "swap"],
        "questions": [1, 3],
        "light_size": [2, 3, 9],
        "light_distance": [3, 8, 15],
        "pass_accuracy": [0.0, 0.5, 1.0],
        "reveal": [True],
        "can_fail": [False],
        "target_progress": [1, 3],
        "reward_hit": [2.5],
        "reward_miss": [-0.25],
        "reward_wrong": [-3.0],
        "reward_step": [-0.125],
        "reward_success": [64.0],
    }
    while True:
        options = {
            name: rng.choice(values) for name, values in choices.items() if rng.random() < 0.35
        }
        options |= {
            **endless_hero.ENV_IDS[IDS[seed % len(IDS)]],
            "max_steps": rng.randint(200, 600),
        }
        try:
            resolve(options)
        except ValueError:
            continue
        return options


def assert_same(left, right):
    """Equal in value all the way down through tuples, dicts and arrays."""
    if not is_plainly_same(left, right):  # numpy's check is ten times slower, and says why
        np.testing.assert_equal(left, right)


def is_plainly_same(left, right):
    if type(left) is not type(right):
        return False
    if isinstance(left, dict):
        return left.keys() == right.keys() and all(is_plainly_same(left[k], right[k]) for k in left)
    if isinstance(left, list | tuple):
        return len(left) == len(right) and all(map(is_plainly_same, left, right))
    if isinstance(left, np.ndarray):
        return left.dtype != object and left.shape == right.shape and (left == right).all()
    return isinstance(left, int | float | str | np.generic) and left == right
