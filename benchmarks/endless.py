"""Endless means endless: the oracle plays one episode, and its late steps cost what early ones did.

The machine's speed drifts, so the late game and a new one are timed in turns.
"""

import argparse
import resource
import time
from statistics import median
from typing import Any

import gymnasium as gym

from endless_hero import ENV_IDS

STRETCH = 2_000


class Game:
    def __init__(self, env_id: str, obs_type: str) -> None:
        self.env: Any = gym.make(env_id, obs_type=obs_type)
        _, self.info = self.env.reset(seed=0)
        self.steps = 0

    def play(self, steps: int) -> float:
        """Microseconds a step."""
        began = time.perf_counter()
        for _ in range(steps):
            _, _, terminated, truncated, self.info = self.env.step(self.info["ground_truth"])
            if terminated or truncated:
                raise SystemExit(f"the oracle's episode ended: {self.info}")
        self.steps += steps
        return (time.perf_counter() - began) / steps * 1e6


def peak_kib() -> int:
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "--env", nargs="+", default=[name for name in ENV_IDS if name.startswith("Endless")]
    )
    parser.add_argument("--obs-type", default="rgb")
    parser.add_argument(
        "--progress", type=int, default=1_000, help="Play at least to this progress..."
    )
    parser.add_argument("--steps", type=int, default=0, help="...and at least this many steps.")
    args = parser.parse_args()
    print(
        "| id | steps | progress | µs a step, early | late | ratio | peak memory grew by |\n|---|"
        + "---:|" * 6
    )
    for env_id in args.env:
        game = Game(env_id, args.obs_type)
        game.play(STRETCH)
        before = peak_kib()
        while game.info["progress"] <= args.progress or game.steps < args.steps:
            game.play(STRETCH)
        row = f"| {env_id} | {game.steps:,} | {game.info['progress']:,} |"
        growth = peak_kib() - before
        pairs = [(Game(env_id, args.obs_type).play(STRETCH), game.play(STRETCH)) for _ in range(31)]
        early, late = map(median, zip(*pairs, strict=True))
        ratio = median(late / early for early, late in pairs)
        print(row, f"{early:.1f} | {late:.1f} | {ratio:.2f} | {growth} KiB |", flush=True)


if __name__ == "__main__":
    main()
