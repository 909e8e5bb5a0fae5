"""A balance test from start to end: check, play, judge and write."""

import sys
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack
from pathlib import Path
from typing import Any

from endless_hero.checks import UserError
from endless_hero.train.balance import drift, wording
from endless_hero.train.balance.balance_file import PEOPLE, Trial, read_trial
from endless_hero.train.balance.judging import judge
from endless_hero.train.balance.people import people_scores
from endless_hero.train.balance.report_plots import PLOTS
from endless_hero.train.folders import Folder
from endless_hero.train.seeds import Purpose, derive_seed

_AGENTS = "agents"


def balance(
    source: str | Path | None = None,
    *,
    out: str | Path | None = None,
    overwrite: bool = False,
    **settings: Any,
) -> dict[str, Any]:
    """Test the versions in a TOML file, with `settings` laid over its keys, and return the report.

    With neither, it tests easy to expert. Files are written only if `out` names a folder.
    """
    trial = read_trial(None if source is None else Path(source), settings)
    saved = drift.read_saved(trial.against, trial.metric) if trial.against else None
    with ExitStack() as stack:
        folder = Folder(stack.enter_context(tempfile.TemporaryDirectory()) if out is None else out)
        _require_room(folder, overwrite)
        stack.enter_context(folder.claimed())
        report = _measure(trial, folder.path / _AGENTS)
        report["against"], report["drift"] = trial.against and str(trial.against), []
        if saved is not None:
            margin = trial.margin(trial.drift_tolerance)
            report["drift"] += drift.drift(saved, drift.cells_of(report), margin, trial.metric)
        report["passed"] = not (report["flags"] or report["drift"])
        files = [] if out is None else list(map(str, _write(report, folder)))
    return report | {"files": files}


def _require_room(folder: Folder, overwrite: bool) -> None:
    """The agents of a test that was stopped are no obstacle: they are taken up again."""
    if folder.path.is_file():
        raise UserError(f"{folder.path} is a file; name a folder for the report")
    if not overwrite and any(path.name != _AGENTS for path in folder.path.glob("[!.]*")):
        raise UserError(f"{folder.path} is not empty; name another folder, or add --overwrite")


def _measure(trial: Trial, agents: Path) -> dict[str, Any]:
    played: list[dict[str, list[Any]]] = []
    capped = 0
    for number, series in enumerate(trial.series):
        played.append({member.name: [] for member in trial.panel})
        for at, version in enumerate(series.versions):
            print(f"playing {version.name}", file=sys.stderr)
            seed = derive_seed(trial.seed, Purpose.EVALUATION, number, at)
            for member in trial.panel:
                samples = [
                    one.episodes(version, trial.episodes, seed, trial.cap)
                    for one in member.players(version, agents)
                ]
                played[-1][member.name].append(
                    [[own.figures[trial.metric] for own in sample] for sample in samples]
                )
                capped += sum(
                    own.truncated and own.figures["length"] == trial.cap
                    for sample in samples
                    for own in sample
                )
    left_out: list[dict[str, str]] = []
    if trial.replays:
        versions = [version for series in trial.series for version in series.versions]
        scores, left_out = people_scores(trial.replays, versions, trial.metric)
        cells = ([own] if own else [] for own in scores)
        for series, row in zip(trial.series, played, strict=True) if any(scores) else ():
            row[PEOPLE] = [next(cells) for _ in series.versions]
    names = "metric", "episodes", "seed", "tolerance", "drift_tolerance", "cap"
    return {
        "format": drift.REPORT_FORMAT,
        **{name: getattr(trial, name) for name in names},
        "capped": capped,
        **judge(trial, played),
        "replays_left_out": left_out,
    }


def _write(report: dict[str, Any], folder: Folder) -> Iterator[Path]:
    plots = {
        name: [f"{name}{f'-{at + 1}' * (at > 0)}.png" for at in range(len(report["series"]))]
        for name in PLOTS
        if name != PEOPLE or PEOPLE in report["players"]
    }
    yield folder.write("report.md", wording.as_markdown(report, plots))
    yield folder.write("report.csv", wording.as_csv(report))
    folder.write_json(drift.REPORT_NAME, report)
    yield folder.path / drift.REPORT_NAME
    for name, files in plots.items():
        for file, series in zip(files, report["series"], strict=True):
            yield folder.write(file, PLOTS[name](report, series))
