"""Train the headline presets in full, and fail if one misses its figure. About 40 minutes."""

import tempfile
from pathlib import Path

from endless_hero.train import train

# The preset (None is the default run), a figure on its target task, and the least that it may be.
GOALS = (
    (None, "accuracy", 0.99),
    ("paper-ppo", "precision", 0.99),
    ("paper-fast-dqn", "precision", 0.95),
    ("blind-gru", "accuracy", 0.95),
    ("blind-pixels-expert", "accuracy", 0.97),
    ("endless", "progress", 5),
    ("endless-transformer", "progress", 3),
    ("far-echo", "progress", 12),
    ("far-blind", "progress", 12),
    ("far-mystery", "progress", 4),
)
AT_EVERY_DIFFICULTY = None, "endless", "endless-transformer"


def main(scratch: Path) -> None:
    missed = []
    for preset, figure, least in GOALS:
        name = preset or "the default run"
        summary = train(preset, run_dir=scratch / name, gif=False, wandb="disabled")
        tasks = summary["evaluation"] if preset in AT_EVERY_DIFFICULTY else [summary["target"]]
        score = min(summary["evaluation"][task]["means"][figure] for task in tasks)
        print(f"{name}: {figure} {score:.3f} after {summary['training_seconds']:.0f} s", flush=True)
        missed += [name] * (score < least)
    if missed:
        raise SystemExit(f"below their figures: {', '.join(missed)}")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        main(Path(folder))
