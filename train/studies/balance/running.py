"""A balance test from start to end: check, play, judge and write."""

import itertools
import sys
import tempfile
from contextlib import ExitStack
from pathlib import Path
from typing import Any

from endless_hero.train.folders.folder import Folder
from endless_hero.train.jobs.runner import IN_THIS_PROCESS, Runner
from endless_hero.train.jobs.trial_folder import TrialFolder
from endless_hero.train.seeds import Purpose, derive_seed
from endless_hero.train.studies.balance import drift
from endless_hero.train.studies.balance.balance_file import PEOPLE, BalanceTest, read_test
from endless_hero.train.studies.balance.judging import judge
from endless_hero.train.studies.balance.people import people_scores
from endless_hero.train.studies.balance.reporting import report_balance

_AGENTS = "agents"


def balance(
    source: str | Path | None = None,
    *,
    out: str | Path | None = None,
    overwrite: bool = False,
    workers: int | None = IN_THIS_PROCESS,
    ray: str | None = None,
    **settings: Any,
) -> dict[str, Any]:
    """Test the versions in a TOML file, with `settings` laid over its keys, and return the report.

    With neither, it tests easy to expert. Files are written only if `out` names a folder.
    Agents train in this process, unless `workers` or `ray` is given as for `sweep`.
    """
    test = read_test(None if source is None else Path(source), settings)
    saved = drift.read_saved(test.against, test.metric) if test.against else None
    with ExitStack() as stack:
        folder = Folder(stack.enter_context(tempfile.TemporaryDirectory()) if out is None else out)
        # The agents of a test that was stopped are no obstacle: they are taken up again.
        complaint = "is not empty; name another folder, or add --overwrite"
        if folder.path.is_file():
            complaint = "is a file; name a folder for the report"
        folder.require_room(complaint, mark="*" * overwrite, beside=_AGENTS)
        runner = stack.enter_context(Runner(workers, ray))
        stack.enter_context(folder.claimed())
        agents = TrialFolder(folder.path / _AGENTS, runs_in="")
        pairs = itertools.product(test.panel, test.versions)
        if trials := [own for member, version in pairs for own in member.trials(version, agents)]:
            runner.run(trials, agents)
        report = drift.REPORT_FORMAT.stamp(_measure(test, agents))
        report["against"], report["drift"] = test.against and str(test.against), []
        if saved is not None:
            margin = test.margin(test.drift_tolerance)
            report["drift"] += drift.drift(saved, drift.cells_of(report), margin, test.metric)
        report["passed"] = not (report["flags"] or report["drift"])
    if out is None:
        return report | {"files": []}
    written = report_balance(report, folder.path, overwrite)
    written["files"].append(str(folder.write_json(drift.REPORT_NAME, drift.REPORT_FORMAT, report)))
    return report | written


def _measure(test: BalanceTest, agents: TrialFolder) -> dict[str, Any]:
    played: list[dict[str, list[Any]]] = []
    capped = 0
    for number, series in enumerate(test.series):
        played.append({member.name: [] for member in test.panel})
        for at, version in enumerate(series.versions):
            print(f"playing {version.name}", file=sys.stderr)
            seed = derive_seed(test.seed, Purpose.EVALUATION, number, at)
            for member in test.panel:
                samples = [
                    one.episodes(version, test.episodes, seed, test.cap)
                    for one in member.players(version, agents)
                ]
                played[-1][member.name].append(
                    [[own.figures[test.metric] for own in sample] for sample in samples]
                )
                capped += sum(
                    own.truncated and own.figures["length"] == test.cap
                    for sample in samples
                    for own in sample
                )
    left_out: list[dict[str, str]] = []
    if test.replays:
        scores, left_out = people_scores(test.replays, test.versions, test.metric)
        cells = ([own] if own else [] for own in scores)
        for series, row in zip(test.series, played, strict=True) if any(scores) else ():
            row[PEOPLE] = [next(cells) for _ in series.versions]
    names = "metric", "episodes", "seed", "tolerance", "drift_tolerance", "cap"
    return {
        **{name: getattr(test, name) for name in names},
        "capped": capped,
        **judge(test, played),
        "replays_left_out": left_out,
    }
