"""Train each published job on several seeds, as a user would type it, and score it afresh.

The time is the processor's, for the whole call of `train`, its evaluations included. The score is
on 100 episodes of the target that neither training nor those evaluations have seen. In an
endless game it is `progress`, and a preset that climbs the difficulties is scored at each. The
records have fewer episodes, with a cap that lets each reach its aim.
"""

import argparse
import json
import tempfile
import time
from pathlib import Path
from typing import Any

from endless_hero.models import CORES
from endless_hero.options import DIFFICULTIES
from endless_hero.train import evaluate, train

BLIND = {"source": "memory", "env": "BlindHero-v0"}
PRESETS = (
    "main",
    "endless",
    "endless-gru",
    "endless-transformer",
    "blind-gru",
    "blind-lstm",
    "blind-transformer",
    "blind-pixels",
    "paper-ppo",
    "far-echo",
    "far-blind",
    "far-mystery",
    "far-looks",
)
JOBS: dict[str, dict[str, Any]] = {
    **{
        f"{difficulty}-{core}": BLIND | {"model": core, "options": {"difficulty": difficulty}}
        for difficulty in ("easy", "expert")
        for core in CORES
    },
    **{
        f"{difficulty}-1000": BLIND
        | {"model": "filter", "options": {"difficulty": difficulty, "hidden_steps": 1_000}}
        for difficulty in ("easy", "expert")
    },
    "pixels": {"source": "blind-pixels-expert"},
    "popgym": {"source": "repeat-previous"},
    "echo": {"source": "memory", "env": "EchoHero-v0"},
    "mystery": {"source": "memory", "env": "MysteryHero-v0"},
    "spotlight": {"source": "memory", "env": "SpotlightHero-v0"},
    **{name: {"source": name} for name in PRESETS},
}
CLIMBERS = "main", "endless", "endless-gru", "endless-transformer"
SCORING_SEED = 1_000_000
LONG_SCORING: dict[str, dict[str, Any]] = {
    "far-echo": {"episodes": 4, "cap": 50_000},
    "far-blind": {"episodes": 16},
    "far-mystery": {"episodes": 16},
}


def measure(job: str, seed: int) -> dict[str, Any]:
    with tempfile.TemporaryDirectory() as folder:
        began = time.process_time()
        summary = train(**JOBS[job], run_dir=folder, seed=seed, wandb="disabled", device="cpu")
        seconds = time.process_time() - began
        tasks = [{"difficulty": name} for name in DIFFICULTIES] if job in CLIMBERS else [{}]
        scoring = LONG_SCORING.get(job, {}) | {"seed": SCORING_SEED + seed}
        results = [evaluate(folder, options=own, **scoring) for own in tasks]
    is_endless = results[0]["env"].startswith("Endless")
    name = "progress" if is_endless else "precision" if "paper" in job else "accuracy"
    scores = [round(own["means"].get(name, own["means"]["return"]), 4) for own in results]
    score = scores if job in CLIMBERS else scores[0]
    figures = {"score": score, "seconds": round(seconds, 1), "steps": summary["steps"]}
    figures |= {"capped": sum(own["capped"] for own in results)}
    return {"job": job, "seed": seed, **figures, "collapse": summary["collapse"]}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("jobs", nargs="+", choices=JOBS, metavar="JOB", help=", ".join(JOBS))
    parser.add_argument("--seeds", type=int, nargs="+", default=[101, 102, 103, 104, 105])
    parser.add_argument("--out", type=Path, help="Add results to this file; skip those it has.")
    args = parser.parse_args()
    lines = args.out.read_text().splitlines() if args.out and args.out.exists() else []
    done = {(result["job"], result["seed"]) for result in map(json.loads, lines)}
    for job in args.jobs:
        for seed in args.seeds:
            if (job, seed) not in done:
                print(line := json.dumps(measure(job, seed)), flush=True)
                if args.out:
                    with args.out.open("a") as file:
                        print(line, file=file)


if __name__ == "__main__":
    main()
