"""The engine's speed, and the wait for a cold first step, beside those of another release.

Each release runs in a process of its own. They take turns, and are timed in processor time.
"""

import argparse
import os
import subprocess
import sys
import tempfile
from statistics import median

TIMER = """
import functools, sys, time
from endless_hero import ENV_IDS
from endless_hero.envs.timing import Case, make_timer
timer = functools.cache(lambda env, case: make_timer(env, case, {}, time.process_time))
print(*ENV_IDS, flush=True)
for line in sys.stdin:
    env, games, obs_type, copy = line.split()
    print(timer(env, Case(int(games) or None, obs_type, copy == "copy"))(0.01), flush=True)
"""
COLD = """
import sys, time, gymnasium, endless_hero
env = gymnasium.make(sys.argv[1], obs_type=sys.argv[2])
env.reset()
env.step(env.action_space.sample())
print(time.process_time())
"""
CASES = ("0 rgb copy", "64 rgb copy", "64 rgb reuse", "1024 vector copy")


def start(python: str, *words: str, **variables: str) -> subprocess.Popen[str]:
    # The other release must import its own code, and not this folder's.
    command = [python, *["-I"] * (python != sys.executable), "-c", *words]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    return subprocess.Popen(command, env=os.environ | variables, text=True, **pipes)


def compare_speed(pythons: list[str], rounds: int) -> None:
    workers = [start(python, TIMER) for python in pythons]
    ids, _ = (worker.stdout.readline().split() for worker in workers)

    def ratio(request: str) -> float:
        rates = []
        for worker in workers:
            print(request, file=worker.stdin, flush=True)
            rates.append(float(worker.stdout.readline()))
        return rates[1] / rates[0]

    print("Steps a second, ours over theirs:", *CASES, sep=" | ")
    for env_id in ids:
        ratios = (median(ratio(f"{env_id} {case}") for _ in range(rounds)) for case in CASES)
        print(env_id, *(f"{own:.2f}" for own in ratios), sep=" | ", flush=True)


def compare_cold_start(pythons: list[str], env_id: str) -> None:
    for obs_type in "rgb", "vector":
        seconds = []
        for python in pythons:
            with tempfile.TemporaryDirectory() as cache:
                process = start(python, COLD, env_id, obs_type, NUMBA_CACHE_DIR=cache)
                seconds.append(float(process.communicate()[0]))
        theirs, ours = seconds
        print(f"Cold {env_id}, {obs_type}: {ours:.1f} s over {theirs:.1f} s = {ours / theirs:.2f}")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("python", help="A Python that has the other release installed.")
    parser.add_argument("--rounds", type=int, default=21)
    parser.add_argument("--cold", metavar="ID", help="Time this id's first step instead.")
    args = parser.parse_args()
    if args.cold:
        compare_cold_start([args.python, sys.executable], args.cold)
    else:
        if hasattr(os, "sched_setaffinity"):
            os.sched_setaffinity(0, sorted(os.sched_getaffinity(0))[-1:])
        compare_speed([args.python, sys.executable], args.rounds)
