"""Our speed as a ratio to peers', on one core, under random play, resets included.

A shared machine's speed drifts, so each short timing of ours is divided by a timing of Memory Gym
taken just before it, and the median ratio is reported.
"""

import argparse
import os
import subprocess
from collections import defaultdict
from collections.abc import Callable
from pathlib import Path
from statistics import median

from endless_hero import ENV_IDS, bench


def peer_timer(python: str, name: str) -> Callable[[float], float]:
    command = [python, str(Path(__file__).with_name("peer_worker.py")), name]
    worker = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True)

    def timer(seconds: float) -> float:
        assert worker.stdin and worker.stdout
        print(seconds, file=worker.stdin, flush=True)
        if not (answer := worker.stdout.readline()):
            raise SystemExit(f"{name} did not run; its error is above")
        return float(answer)

    timer(0.5)
    return timer


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "--memory-gym", required=True, metavar="PYTHON", help="A Python with memory-gym."
    )
    parser.add_argument(
        "--envpool", metavar="PYTHON", help="A Python with envpool (needs Debian's libqt5gui5)."
    )
    parser.add_argument("--difficulty", default="easy")
    parser.add_argument("--rounds", type=int, default=15)
    parser.add_argument("--seconds", type=float, default=0.05, help="Length of each timing.")
    args = parser.parse_args()
    if hasattr(os, "sched_setaffinity"):  # the peers inherit it
        os.sched_setaffinity(0, {min(os.sched_getaffinity(0))})

    baseline = peer_timer(args.memory_gym, "memory-gym")
    options = {"difficulty": args.difficulty}
    timers = {
        env_id: [bench.make_timer(env_id, case, options) for case in bench.CASES.values()]
        for env_id in ENV_IDS
    }
    if args.envpool:
        timers["EnvPool's Procgen (Coinrun, 64 games, 64x64x3)"] = [
            peer_timer(args.envpool, "envpool")
        ]
    pairs = defaultdict(list)
    for _ in range(args.rounds):
        for name, own in timers.items():
            for timer in own:
                pairs[name, timer].append((baseline(args.seconds), timer(args.seconds)))

    theirs = median(pair[0] for own in pairs.values() for pair in own)
    print(f"Memory Gym's Endless-MortarMayhem-v0: {theirs:,.0f} steps/s\n")
    print("| |", " | ".join(bench.CASES), "|\n|---|" + "---:|" * len(bench.CASES))
    for name, own in timers.items():
        cells = (
            f"{median(ours / base for base, ours in pairs[name, timer]):,.0f}x "
            f"({median(ours for _, ours in pairs[name, timer]) / 1000:,.0f}k)"
            for timer in own
        )
        print(f"| {name} |", " | ".join(cells), "|")
    startup = median(bench.startup_seconds("Hero-v0") for _ in range(3))
    print(f"\nImport and the first step: {startup:.2f} s")


if __name__ == "__main__":
    main()
