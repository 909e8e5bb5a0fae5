"""Train the published jobs on several seeds, and store their closing tables in results/.

Run the same command again to resume, and `make docs` to put the results in docs/results.md.
To measure a job afresh, delete its files in results/ and its folders in --runs.
"""

import argparse
import json
import time
from pathlib import Path
from typing import Any

from endless_hero import ENV_IDS
from endless_hero.train import train
from endless_hero.train.folders.run_folder import RunFolder

RESULTS = Path(__file__).with_name("results")
ENDLESS_IDS = {own["mode"]: env for env, own in ENV_IDS.items() if env.startswith("Endless")}
ENDLESS = {"source": "endless"}
SHORT = ENDLESS | {"steps": 200_000, "options": {"difficulty": "easy"}, "interim_episodes": 0}
PRESETS = "main", "blind-gru", "blind-transformer", "endless", "endless-transformer"
JOBS: dict[str, dict[str, Any]] = {
    **{name: {"source": name} for name in (*PRESETS, "far-echo", "far-blind")},
    "endless-pqn": ENDLESS | {"algo": "pqn", "steps": 4_000_000},
    "endless-quarter": ENDLESS | {"steps": 2_500_000},
    **{
        f"endless-{mode}": ENDLESS | {"env": ENDLESS_IDS[mode], "steps": 8_000_000}
        for mode in ("spotlight", "echo", "encore")
    },
    **{
        f"table-{mode}-{core}": SHORT | {"env": env, "model": core}
        for mode, env in ENDLESS_IDS.items()
        for core in ("gru", "transformer", "mlp")
    },
}


def measure(job: str, seed: int, folder: Path) -> dict[str, Any]:
    began, is_resumed = time.process_time(), folder.exists()
    unattended = {"wandb": "disabled", "device": "cpu", "gif": False, "auto_resume": True}
    summary = train(**JOBS[job], run_dir=folder, seed=seed, **unattended)
    seconds = None if is_resumed else round(time.process_time() - began)
    figure = "progress" if RunFolder(folder).config().env.startswith("Endless") else "accuracy"
    table = summary["evaluation"]
    keys = {task: f"eval/{task}/{figure}" for task in table}
    curve = [
        {"step": row["step"]} | {task: round(row[key], 4) for task, key in keys.items()}
        for row in RunFolder(folder).metrics()
        if job == "endless" and row.keys() >= set(keys.values())
    ]
    return {
        "job": job,
        "seed": seed,
        "steps": summary["steps"],
        "seconds": seconds,
        "figure": figure,
        "scores": {task: round(own["means"][figure], 4) for task, own in table.items()},
        "capped": {task: own["capped"] for task, own in table.items() if own["capped"]},
        **({"curve": curve} if curve else {}),  # for the README's plot
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("jobs", nargs="+", choices=JOBS, metavar="JOB", help=", ".join(JOBS))
    parser.add_argument("--seeds", type=int, nargs="+", default=[101, 102, 103])
    parser.add_argument("--runs", type=Path, default=Path("build/learning"), help="Their folders.")
    args = parser.parse_args()
    for seed in args.seeds:
        for job in args.jobs:
            if not (path := RESULTS / f"{job}.{seed}.json").exists():
                result = json.dumps(measure(job, seed, args.runs / f"{job}-{seed}"))
                path.write_text(f"{result}\n", encoding="utf-8")
                print(result, flush=True)


if __name__ == "__main__":
    main()
