"""Train the agents that ship with the package, score them, and store them in train/shipped_agents.

Run `make docs` afterwards, as the table in docs/agents.md is made from their cards.
"""

import argparse
import contextlib
import shlex
from pathlib import Path

from endless_hero.cli import main as endless_hero
from endless_hero.envs.registry import is_duel_id
from endless_hero.options import DIFFICULTIES
from endless_hero.train import evaluate
from endless_hero.train.config.parts import AGENTS_FOLDER
from endless_hero.train.figures import headline_figure
from endless_hero.train.folders.run_folder import RunFolder
from endless_hero.train.folders.shipped import ShippedAgent

# With no evaluations during training, the recipe does not stop early.
MIXED = '--option "difficulty=[easy,medium,hard,expert]" --target difficulty=hard'
MIXED += " --interim-episodes 0"
# An agent that strikes early also attacks early: just before its rival's multiplier rises.
ON_TIME = "--training-option hit_window_ms=0"
# Each agent's runs, by the names of their folders. The last one is shipped.
RUNS = {
    "hero-agent": {"hero": "main"},
    "blind-agent": {
        "blind": f"memory --env BlindHero-v0 --model lru --curriculum none --steps 4e5 {MIXED}"
    },
    "spotlight-agent": {
        "spotlight": f"memory --env SpotlightHero-v0 --model lru --steps 8e5 {MIXED}"
    },
    "endless-agent": {"endless": "endless"},
    "echo-agent": {"echo": "memory --env EchoHero-v0"},
    "duel-agent": {
        "dark": "memory --env BlindHero-v0 --model filter --curriculum none --steps 3e5 "
        f'--option "hidden_steps=[0,4,8,12,16,20,22]" {ON_TIME} {MIXED}',
        "duel": "memory --env DuelHero-v0 --init-from dark --steps 2.5e5 --action-bias 3 "
        f"--learning-rate 0.002 --barrier-weight 0.01 {ON_TIME} {MIXED}",
    },
}
SEED, EPISODES = 101, 100
OTHER_SEEDS = {"endless-agent": 104}  # the first of its published ones
# None of these changes what a run learns.
UNATTENDED = "--auto-resume --device cpu --wandb disabled --no-gif --eval-episodes 0"


def ship(name: str) -> None:
    commands = []
    for folder, arguments in RUNS[name].items():
        seed = OTHER_SEEDS.get(name, SEED)
        commands.append(f"endless-hero train {arguments} --seed {seed} --run-dir {folder}")
        if endless_hero(shlex.split(f"{commands[-1]} {UNATTENDED}")[1:]):
            raise SystemExit(f"{name} was not trained")
    run = RunFolder(folder)
    task = run.config().task
    figure = "success" if is_duel_id(task.env) else headline_figure([task])
    scores = {
        level: evaluate(run.path, options={"difficulty": level}, episodes=EPISODES)["means"][figure]
        for level in DIFFICULTIES
    }
    card = {"commands": commands, "figure": figure, "episodes": EPISODES, "scores": scores}
    ShippedAgent(AGENTS_FOLDER / name).store(run, card)
    print(name, figure, scores)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", metavar="NAME", help=f"Default: {', '.join(RUNS)}.")
    parser.add_argument(
        "--runs",
        type=Path,
        default=Path("build/agents"),
        help="Where the runs are kept. Those that are there already are taken up again.",
    )
    args = parser.parse_args()
    if unknown := set(args.names) - RUNS.keys():
        parser.error(f"there is no agent {', '.join(unknown)}")
    args.runs.mkdir(parents=True, exist_ok=True)
    with contextlib.chdir(args.runs):
        for name in args.names or RUNS:
            ship(name)


if __name__ == "__main__":
    main()
