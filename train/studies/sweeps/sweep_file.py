"""From a sweep's TOML file to its list of trials."""

import itertools
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from endless_hero.checks import (
    Choice,
    List,
    Number,
    Table,
    Text,
    UserError,
    Whole,
    check,
    check_table,
)
from endless_hero.storage.formats import Format
from endless_hero.storage.toml_files import blaming, read_toml
from endless_hero.suite.protocol import SEED, check_seeds
from endless_hero.train.config import check_settings, lay_over, read_source_beside
from endless_hero.train.folders.named_paths import named_values
from endless_hero.train.jobs.runner import MAX_TRIALS
from endless_hero.train.jobs.trials import EVAL_SETTINGS, Trial
from endless_hero.train.studies.sweeps.axes import (
    as_settings,
    crossed_arms,
    grid_points,
    random_points,
    read_axes,
)

SWEEP_FILE_FORMAT = Format()
_KEYS: dict[str, Any] = {
    **dict.fromkeys(("train", "eval", "axes", "arms", "arm_sets"), Table()),
    "seeds": List(),
    "search": Choice(("grid", "random")),
    "points": Whole(1, MAX_TRIALS),
    "search_seed": SEED,
    "metric": Text(),
    "threshold": Number(-1_000_000_000, 1_000_000_000),
}


@dataclass(frozen=True)
class Sweep:
    trials: list[Trial]
    metric: str | None
    threshold: float | None
    presets: tuple[str, ...] = ()  # that its trials are laid over


def read_sweep(path: Path) -> Sweep:
    document = read_toml(path, SWEEP_FILE_FORMAT)
    with blaming(path):
        plain = check_table("key", document, _KEYS)
        if (plain.get("search") == "random") != ("points" in plain):
            raise UserError('search = "random" and points, the number to draw, go together')
        trials = list(itertools.islice(_trials(plain, path.parent), MAX_TRIALS + 1))
        if len(trials) > MAX_TRIALS:
            raise UserError(f"axes, arms and seeds make more than {MAX_TRIALS:,} trials, the limit")
        # A random search over lists can draw a point twice.
        unique = {(trial.id, repr(trial.point)): trial for trial in trials}
    presets = tuple(named_values(document, ["preset"]))
    return Sweep(list(unique.values()), plain.get("metric"), plain.get("threshold"), presets)


def _trials(document: Mapping[str, Any], folder: Path) -> Iterator[Trial]:
    if ("train" in document) == ("eval" in document):
        raise UserError("a sweep needs either a [train] table or an [eval] table")
    kind = "train" if "train" in document else "eval"
    with blaming(kind):
        base = _laid_over({}, document[kind], kind, folder)
    seeds = check_seeds(document.get("seeds", [base.get("seed", 0)]))
    shared_axes = read_axes("axes", document.get("axes", {}))
    for choice, tables in crossed_arms(document):
        own, axes = base, shared_axes
        for key, table in tables.items():
            axes = axes | read_axes(f"{key}.axes", table.pop("axes", {}))
            with blaming(key):
                own = _laid_over(own, table, kind, folder)
        in_an_arm = any("seed" in table for table in tables.values())
        if "seed" in axes or in_an_arm or ("seed" in base and "seeds" in document):
            raise UserError("seed: list a sweep's seeds in `seeds`, at the top of the file")
        for name in choice.keys() & axes.keys():
            raise UserError(f"{name} names both an axis and a set of arms: rename the set")
        points = grid_points(axes) if "points" not in document else None
        for point in points or random_points(
            axes, document["points"], document.get("search_seed", 0)
        ):
            with blaming("axes"):
                settings = _laid_over(own, as_settings(point), kind, folder)
            for seed in seeds:
                yield Trial(kind, choice | point, settings | {"seed": seed})


def _laid_over(
    base: Mapping[str, Any], table: Mapping[str, Any], kind: str, folder: Path
) -> dict[str, Any]:
    if kind == "eval":
        return lay_over(base, check_table("setting", table, EVAL_SETTINGS))
    table = dict(table)
    if "preset" in table:
        preset = read_source_beside(folder, check("preset", table.pop("preset"), Text()))
        base = lay_over(preset, base)  # what the sweep itself says outranks any preset
    return lay_over(base, check_settings(table))
