"""Steps to 95% on spotlight, from fresh weights and from those of a run on blind.

Each seed trains its own source. The cold run and the warm one differ in `init_from` alone.
"""

import argparse
import dataclasses
import json
import tempfile
from pathlib import Path
from typing import Any

from endless_hero.options import DIFFICULTIES
from endless_hero.train import evaluate, train
from endless_hero.train.folders.run_folder import RunFolder

SPOTLIGHT = {"env": "SpotlightHero-v0", "stop_at": 0.95, "interim_steps": 8_192, "steps": 1_000_000}
SCORING_SEED = 1_000_000


def measure(model: str, difficulty: str, seed: int, folder: Path) -> dict[str, Any]:
    shared = {"model": model, "options": {"difficulty": difficulty}, "seed": seed}
    shared |= {"eval_episodes": 0, "wandb": "disabled", "device": "cpu"}
    blind = folder / "blind"
    arms = {"blind": {"env": "BlindHero-v0"}, "cold": SPOTLIGHT}
    arms["warm"] = SPOTLIGHT | {"init_from": blind}
    steps = {
        name: train("memory", run_dir=folder / name, **shared, **own)["steps"]
        for name, own in arms.items()
    }
    cold, warm = (RunFolder(folder / name).config() for name in ("cold", "warm"))
    assert cold == dataclasses.replace(warm, init_from=None)
    # On songs that did not decide when to stop. The source's is where the warm run began.
    scores = {
        name: evaluate(folder / name, SPOTLIGHT["env"], seed=SCORING_SEED + seed) for name in arms
    }
    accuracy = {name: round(own["means"]["accuracy"], 4) for name, own in scores.items()}
    return {"seed": seed, "steps": steps, "accuracy_on_spotlight": accuracy}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--model", default="gru")
    parser.add_argument("--difficulty", default="easy", choices=DIFFICULTIES)
    parser.add_argument("--seeds", type=int, nargs="+", default=[101, 102, 103])
    args = parser.parse_args()
    for seed in args.seeds:
        with tempfile.TemporaryDirectory() as folder:
            print(json.dumps(measure(args.model, args.difficulty, seed, Path(folder))), flush=True)


if __name__ == "__main__":
    main()
