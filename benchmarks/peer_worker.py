"""Runs in a peer's own venv. For each line of seconds on standard input, prints steps a second."""

import itertools
import sys
import time
from collections.abc import Callable

import numpy as np


def memory_gym() -> Callable[[], int]:
    import gymnasium as gym

    env = gym.make("memory_gym:Endless-MortarMayhem-v0")
    env.reset(seed=0)
    env.action_space.seed(0)
    actions = itertools.cycle([env.action_space.sample() for _ in range(200)])

    def step() -> int:
        _, _, terminated, truncated, _ = env.step(next(actions))
        if terminated or truncated:
            env.reset()
        return 1

    return step


def envpool(threads: int) -> Callable[[], int]:
    import envpool

    envs = envpool.make_gymnasium("CoinrunEasy-v0", num_envs=64, num_threads=threads, seed=0)
    envs.reset()
    actions = itertools.cycle(np.random.default_rng(0).integers(0, 15, (200, 64)))
    return lambda: len(envs.step(next(actions))[1])


if __name__ == "__main__":
    answers, sys.stdout = sys.stdout, sys.stderr  # peers print greetings
    name, threads = sys.argv[1:]
    play = envpool(int(threads)) if name == "envpool" else memory_gym()
    for line in sys.stdin:
        began, steps = time.perf_counter(), 0
        while (elapsed := time.perf_counter() - began) < float(line):
            steps += play()
        print(steps / elapsed, file=answers, flush=True)
