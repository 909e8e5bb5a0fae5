"""Timing the engine under random play, resets included."""

import itertools
import statistics
import subprocess
import sys
import time
from collections.abc import Callable, Iterator, Mapping
from typing import Any, NamedTuple

import gymnasium as gym

ACTIONS_PREPARED = 200
STEPS_PER_ROUND = 50
WARM_UP_ROUNDS = 4  # long enough for games to fall out of step, so that resets are spread out


class Case(NamedTuple):
    games: int | None  # None goes through gym.make, a number through gym.make_vec
    obs_type: str


CASES = {
    "gym.make, 84x84x3": Case(None, "rgb"),
    "gym.make_vec, 64 games, 84x84x3": Case(64, "rgb"),
    "gym.make_vec, 1,024 games, vector": Case(1_024, "vector"),
}


def make_timer(
    env_id: str,
    case: Case,
    options: Mapping[str, Any],
    clock: Callable[[], float] = time.perf_counter,
) -> Callable[[float], float]:
    """A function that plays for about so many seconds, and returns game-steps a second."""
    env: Any
    if case.games is None:
        env = gym.make(env_id, obs_type=case.obs_type, **options)
    else:
        env = gym.make_vec(env_id, case.games, obs_type=case.obs_type, **options)
    env.reset(seed=0)
    env.action_space.seed(0)
    # Drawn beforehand, as sampling an action takes longer than stepping.
    actions = itertools.cycle([env.action_space.sample() for _ in range(ACTIONS_PREPARED)])

    def play() -> Iterator[None]:
        # The last step's arrays stay alive between rounds, as they do in a training loop.
        while True:
            for action in itertools.islice(actions, STEPS_PER_ROUND):
                _observation, _, terminated, truncated, _info = env.step(action)
                if case.games is None and (terminated or truncated):
                    env.reset()
            yield

    rounds = play()

    def timer(seconds: float) -> float:
        began, steps = clock(), 0
        while (elapsed := clock() - began) < seconds or not steps:
            next(rounds)
            steps += STEPS_PER_ROUND
        return steps * (case.games or 1) / elapsed

    for _ in range(WARM_UP_ROUNDS):
        next(rounds)
    return timer


def measure(
    env_id: str, options: Mapping[str, Any], seconds: float, rounds: int = 10
) -> dict[str, float]:
    """The median steps a second of each case. Cases take turns, to share the machine's moods."""
    timers = {name: make_timer(env_id, case, options) for name, case in CASES.items()}
    rates = [
        {name: timer(seconds / rounds) for name, timer in timers.items()} for _ in range(rounds)
    ]
    return {name: statistics.median(own[name] for own in rates) for name in timers}


def startup_seconds(env_id: str) -> float:
    """A fresh Python's time to import, make the env and take one step, once compiled."""
    program = (
        "import sys, gymnasium, endless_hero; env = gymnasium.make(sys.argv[1]); "
        "env.reset(); env.step(env.action_space.sample())"
    )
    began = time.perf_counter()
    subprocess.run([sys.executable, "-c", program, env_id], check=True)
    return time.perf_counter() - began
