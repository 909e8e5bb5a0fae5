"""The batched engine's rate through JAX and through TorchRL, beside its rate from NumPy.

All play the same prepared random actions. NumPy has its default, next-step autoreset, and TorchRL
resets games itself. Timings alternate, and count the processor time of all threads.
"""

import argparse
import functools
import time
from collections.abc import Callable
from typing import Any

import gymnasium as gym
import jax
import numpy as np
import torch
from torchrl.envs import GymWrapper

from endless_hero.cli.output import print_table
from endless_hero.envs.jax import HeroJaxEnv

ENV_ID, STEPS = "BlindHero-v0", 100
CASES = {
    "64 games, 84x84x3": (64, "rgb"),
    "64 games, vector": (64, "vector"),
    "1,024 games, vector": (1_024, "vector"),
    "4,096 games, vector": (4_096, "vector"),
}

Run = Callable[[], Any]  # takes `STEPS` steps


def numpy_loop(actions: np.ndarray, **settings: Any) -> Run:
    envs = gym.make_vec(ENV_ID, **settings)
    envs.reset(seed=0)

    def run() -> None:
        for action in actions:
            envs.step(action)

    return run


def jax_scan(actions: np.ndarray, **settings: Any) -> Run:
    envs = HeroJaxEnv(ENV_ID, **settings)
    # Observations are carried, as they are where a policy reads them.
    scan = jax.jit(
        lambda first, all_actions: jax.lax.scan(
            lambda _, own: envs.step(own)[:2], first, all_actions
        )
    )
    given = envs.reset(0)[0], jax.numpy.asarray(actions)
    return lambda: jax.block_until_ready(scan(*given))


def torchrl_loop(actions: np.ndarray, **settings: Any) -> Run:
    envs = gym.make_vec(ENV_ID, autoreset_mode="disabled", **settings)
    env, tensors = GymWrapper(envs, categorical_action_encoding=True), torch.as_tensor(actions)
    env.set_seed(0)
    data = env.reset()

    def run() -> None:
        nonlocal data
        for action in tensors:
            _, data = env.step_and_maybe_reset(data.set("action", action))

    return run


WAYS: dict[str, Callable[..., Run]] = {
    "NumPy": numpy_loop,
    "JAX, next-step": functools.partial(jax_scan, autoreset_mode="next_step"),
    "JAX, same-step": jax_scan,
    "TorchRL": torchrl_loop,
}


def rate(run: Run, games: int) -> float:
    began = time.process_time()
    run()
    return games * STEPS / (time.process_time() - began)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=int, default=5)
    rounds, rows = parser.parse_args().rounds, []
    torch.set_num_threads(1)
    for name, (games, obs_type) in CASES.items():
        actions = np.random.default_rng(0).integers(2, size=(STEPS, games, 5))
        runs = [way(actions, num_envs=games, obs_type=obs_type) for way in WAYS.values()]
        # The first round compiles, and is left out.
        rates = np.array([[rate(run, games) for run in runs] for _ in range(1 + rounds)])[1:].T
        cells = (
            f"{np.median(own / rates[0]):.2f}x ({np.median(own) / 1e3:,.0f}k)" for own in rates
        )
        rows.append([name, *cells])
    print_table(["", *WAYS], rows)


if __name__ == "__main__":
    main()
