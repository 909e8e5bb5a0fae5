"""The study of curricula: direct training, the best hand-written ladder and `paced`.

Direct training and the ladder each get the same number of tuning runs, on a seed of their own.
`paced` gets none: it keeps its defaults, and borrows the ladder's learner. Run the same command
again to resume.
"""

import argparse
import itertools
import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from statistics import fmean, median_high
from typing import Any

from endless_hero.train.config import check_settings, lay_over, read_source
from endless_hero.train.jobs.runner import Runner
from endless_hero.train.jobs.trial_folder import TrialFolder
from endless_hero.train.jobs.trials import Trial
from endless_hero.train.reports.tables import markdown_table
from endless_hero.train.studies.sweeps.results import steps_to_reach

Settings = dict[str, Any]
THRESHOLD, TUNING_SEED = 0.95, 2
DIRECT_BUDGET = 5  # times the median steps of `paced`
LEARNER = {
    "obs_type": "vector",
    "model": "gru",
    "width": 64,
    "num_envs": 64,
    "rollout_steps": 32,
    "epochs": 1,
    "gamma": 0.0,
    "training_options": {"can_fail": False},
}
MEASURING = {
    "stop_at": THRESHOLD,
    "decay_share": 0.0,  # so that the steps to arrive do not depend on the budget
    "interim_steps": 20_000,
    "interim_episodes": 64,
    "interim_stages": 0,
    "eval_episodes": 1,
    "gif": False,
    "wandb": "disabled",
    "device": "cpu",
}


@dataclass(frozen=True)
class Target:
    shared: Settings
    size: dict[str, int]
    """The option that a ladder raises, at the target's value."""
    figure: str
    steps: int
    """The budget of a tuning run, and half that of a curriculum's final run."""
    direct: list[Settings]
    ladders: list[Settings]
    finalists: int = 1
    """So many of the best ladders run on all seeds, and the table gives the better."""


def cross(*choices: Iterable[Settings]) -> list[Settings]:
    return [merge(*parts) for parts in itertools.product(*choices)]


def merge(*parts: Settings) -> Settings:
    merged: Settings = {}
    for part in parts:
        for name, value in part.items():
            merged[name] = merged.get(name, {}) | value if isinstance(value, dict) else value
    return merged


def ladder(option: str, values: Iterable[int], at: float, window: int, review: float) -> Settings:
    arguments = {"promote_at": at, "window": window, "review_share": review, "demote_at": -1.0}
    arguments["stall_episodes"] = 5_000
    return {"curriculum_args": arguments | {"stages": [{option: value} for value in values]}}


def horizon(steps: int) -> Settings:
    return {"model_args": {"horizon": steps}}


RATES = [{"learning_rate": 6e-3}, {"learning_rate": 1e-2}]
QUESTIONS = {"barrier_weight": 0.03, "training_options": {"reward_wrong": -0.3}}
SHORT_SONGS = {"training_options": {"song_rows": [12, 14, 16, 18, 20]}}
SHORT_LEARNER = {"learning_rate": 5e-3, "barrier_weight": 0.08}
TARGETS = {
    "capo": Target(
        merge(
            LEARNER,
            QUESTIONS,
            horizon(8),
            {"env": "CapoHero-v0", "last_action": True},
            {"options": {"lanes": 2, "questions": 1, "bpm": 200, "highway_steps": 6}},
        ),
        {"changes": 6},
        "success",
        500_000,
        cross(
            RATES, [horizon(8), horizon(32), horizon(32) | {"num_envs": 128, "rollout_steps": 48}]
        ),
        cross(
            RATES,
            [
                ladder("changes", range(1, 7), 0.75, 64, 0.2),
                ladder("changes", [1, 2, 4, 6], 0.8, 64, 0.2),
                ladder("changes", range(1, 7), 0.7, 128, 0.4),
            ],
        ),
    ),
    "encore": Target(
        merge(
            LEARNER,
            QUESTIONS,
            horizon(256),
            {"env": "EncoreHero-v0", "rollout_steps": 64},
            {"options": {"bpm": 200, "highway_steps": 6}},
        ),
        {"hold_steps": 192},
        "success",
        500_000,
        # Direct training needs gradients that span the stretch, so it may have long rollouts.
        cross(
            RATES,
            [
                {},
                {"rollout_steps": 256, "num_envs": 32},
                {"rollout_steps": 600, "num_envs": 32} | horizon(1_024),
            ],
        ),
        cross(
            RATES,
            [
                ladder("hold_steps", [4, 8, 16, 32, 64, 128, 192], 0.8, 128, 0.5),
                ladder("hold_steps", [4, 12, 48, 192], 0.8, 48, 0.5),
                ladder("hold_steps", [4, 8, 16, 32, 64, 128, 192], 0.8, 32, 0.2),
            ],
        ),
        finalists=2,  # the quickest on the tuning seed often fails on others
    ),
    "blind": Target(
        merge(
            LEARNER,
            SHORT_SONGS,
            horizon(12),
            {"env": "BlindHero-v0", "options": {"bpm": 150}, "barrier_weight": 0.08},
        ),
        {"hidden_steps": 20},
        "accuracy",
        700_000,
        cross(RATES, [horizon(12), horizon(32), horizon(32) | {"barrier_weight": 0.15}]),
        cross(
            RATES,
            [
                ladder("hidden_steps", range(2, 21, 2), 0.5, 16, 0.0),
                ladder("hidden_steps", range(4, 21, 4), 0.5, 16, 0.0),
                ladder("hidden_steps", [2, 5, 8, 11, 14, 17, 20], 0.4, 16, 0.0),
            ],
        ),
    ),
    # Its two arms are the best of eight each, from sweeps/tuning.toml.
    "short": Target(
        read_source(Path(__file__).with_name("study_learner.toml")) | SHORT_LEARNER,
        {"hidden_steps": 12},
        "accuracy",
        400_000,
        [horizon(30)],
        [horizon(10) | ladder("hidden_steps", [3, 6, 9, 12], 0.5, 8, 0.0)],
    ),
}


class Study:
    def __init__(self, runner: Runner, folder: TrialFolder, name: str) -> None:
        self._runner, self._folder, self._name, self.target = runner, folder, name, TARGETS[name]

    def run(self, arm: str, runs: Sequence[Settings], steps: int) -> list[dict[str, Any]]:
        target = self.target
        base = merge(target.shared, MEASURING, {"steps": steps, "stop_figure": target.figure})
        base["target"] = target.size
        if arm == "none":
            base = merge(base, {"options": target.size})
        trials = [
            Trial(
                "train",
                {"target": self._name, "curriculum": arm},
                check_settings(lay_over(base, own | {"curriculum": arm})),
            )
            for own in runs
        ]
        self._runner.run(trials, self._folder)
        results = [self._folder.result(trial.id) for trial in trials]
        if errors := [result["error"] for result in results if "error" in result]:
            raise SystemExit(errors[0])
        return results

    def arrival(self, result: dict[str, Any]) -> float:
        return steps_to_reach(result, self.target.figure, THRESHOLD) or math.inf

    def late_score(self, result: dict[str, Any]) -> float:
        return fmean(row[self.target.figure] for row in result["curve"][-5:])

    def tune(self, arm: str, choices: list[Settings]) -> list[Settings]:
        """Best first: the soonest to arrive, and then those that got furthest."""
        if len(choices) == 1:
            return choices
        results = self.run(arm, cross(choices, [{"seed": TUNING_SEED}]), self.target.steps)
        ranks = [(self.arrival(result), -self.late_score(result)) for result in results]
        for choice, (steps, score) in zip(choices, ranks, strict=True):
            print(f"tuning {self._name}, {arm}: {thousands(steps)}, {-score:.2f}: {choice}")
        return [choices[place] for place in sorted(range(len(ranks)), key=ranks.__getitem__)]

    def row(self, seeds: Sequence[int]) -> list[str]:
        target, each_seed = self.target, [{"seed": seed} for seed in seeds]

        def measure(arm: str, settings: Settings, steps: int) -> tuple[float, str]:
            results = self.run(arm, cross([settings], each_seed), steps)
            arrivals = [self.arrival(result) for result in results]
            middle = median_high(arrivals)
            cell = f"{thousands(middle)} ({', '.join(map(thousands, arrivals))})"
            if math.inf in arrivals:
                best = max(self.late_score(own) for own in results if self.arrival(own) > steps)
                cell += f"; at most {best:.0%} after {thousands(steps)}"
            return middle, cell

        ladders = self.tune("ladder", target.ladders)[: target.finalists]
        learner = {name: own for name, own in ladders[0].items() if name != "curriculum_args"}
        by_ladder, ladder_cell = min(measure("ladder", own, 2 * target.steps) for own in ladders)
        paced, paced_cell = measure("paced", learner, 2 * target.steps)
        budget = int(DIRECT_BUDGET * min(paced, 2 * target.steps))
        direct, direct_cell = measure("none", self.tune("none", target.direct)[0], budget)
        saving = f"{direct / paced:.1f}" if direct < math.inf else f"over {budget / paced:.0f}"
        return [
            self._name,
            direct_cell,
            ladder_cell,
            paced_cell,
            saving,
            f"{paced / by_ladder:.2f}",
        ]


def thousands(steps: float) -> str:
    return f"{steps / 1000:,.0f}k" if steps < math.inf else "never"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--targets", nargs="+", choices=TARGETS, default=list(TARGETS))
    parser.add_argument("--seeds", type=int, nargs="+", default=[101, 102, 103, 104, 105])
    parser.add_argument("--dir", default="sweeps/curricula-study")
    parser.add_argument("--workers", type=int, help="Default: one for each core.")
    args = parser.parse_args()
    folder = TrialFolder(args.dir)
    with Runner(args.workers, ray=None) as runner, folder.claimed():
        rows = [Study(runner, folder, name).row(args.seeds) for name in args.targets]
    header = "target", "direct", "best ladder", "paced", "direct / paced", "paced / ladder"
    print(markdown_table(header, rows))


if __name__ == "__main__":
    main()
