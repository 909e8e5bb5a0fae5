"""JAX gets the steps that NumPy does. test_clients.py runs these in a process of their own."""

import gymnasium as gym
import jax
import numpy as np
import pytest

from endless_hero import set_options
from endless_hero.envs.jax import HeroJaxEnv

GAMES, STEPS = 3, 60
ENDINGS = {"max_steps": [27, 35], "difficulty": "expert"}


def scan(envs, seed, actions):
    def step(_, action):
        return None, envs.step(action)

    return jax.jit(lambda seed: (envs.reset(seed), jax.lax.scan(step, None, actions)[1]))(seed)


@pytest.mark.parametrize(
    ("env_id", "keys", "settings"),
    [
        ("BlindHero-v0", [], {"obs_size": 32}),
        ("BlindHero-v0", ["accuracy", "ground_truth", "final_obs"], {"obs_size": 32}),
        ("Hero-v0", ["hits"], {"obs_type": "vector", "autoreset_mode": "next_step"}),
        ("DuelHero-v0", ["rival_score"], {"obs_type": "vector", "action_type": "discrete"}),
    ],
)
def test_a_jitted_scan_equals_the_numpy_steps(env_id, keys, settings):
    settings = {"autoreset_mode": "same_step", **settings, **ENDINGS}
    numpy_envs = gym.make_vec(env_id, GAMES, fixed_info=True, **settings)
    numpy_envs.action_space.seed(0)
    actions = np.array([numpy_envs.action_space.sample() for _ in range(STEPS)])
    (first, _), scanned = scan(HeroJaxEnv(env_id, GAMES, keys, **settings), 7, actions)
    *outcomes, infos = jax.tree.map(np.asarray, scanned)

    assert np.array_equal(first, numpy_envs.reset(seed=7)[0])
    for step, action in enumerate(actions):
        *outcome, info = numpy_envs.step(action)
        for got, expected in zip(outcomes, outcome, strict=True):
            assert np.array_equal(got[step], expected)
        for got, expected in (infos, info), (infos.get("final_info", {}), info.get("final_info")):
            for key in got.keys() - {"final_info"}:
                assert np.array_equal(got[key][step], expected[key].astype(got[key].dtype))
    assert infos.keys() - {"final_info"} == set(keys)
    assert ("final_info" in infos) == (bool(keys) and settings["autoreset_mode"] == "same_step")
    assert outcomes[1].any() and (outcomes[2] | outcomes[3]).sum() >= GAMES


def test_steps_whose_results_are_unused_still_happen_before_new_options():
    envs = HeroJaxEnv("Hero-v0", 2, obs_type="vector", max_steps=5)
    envs.reset(2**40)
    silence = np.zeros((2, 5), int)
    three_steps = jax.jit(lambda: [envs.step(silence) for _ in range(3)] and None)
    three_steps(), three_steps()
    set_options(envs, {"max_steps": 1})
    assert [bool(envs.step(silence)[3].all()) for _ in range(5)] == [0, 0, 0, 1, 1]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"info_keys": ["acuracy"]}, "did you mean 'accuracy'"),
        ({"info_keys": ["song_seed"]}, "jax_enable_x64"),
        ({"autoreset_mode": "disabled"}, "same_step or next_step"),
    ],
)
def test_bad_arguments_are_refused(arguments, message):
    with pytest.raises(ValueError, match=message):
        HeroJaxEnv("Hero-v0", obs_type="vector", **arguments)


def test_other_envs_and_bad_actions_are_refused():
    envs = HeroJaxEnv("Hero-v0", 2, obs_type="vector")
    with pytest.raises(ValueError, match=r"must have shape \(2, 5\)"):
        jax.jit(envs.step)(np.zeros(5))
    with pytest.raises(Exception, match="the action of game 0 must be"):
        jax.block_until_ready(envs.step(np.full((2, 5), 2)))
