"""What has changed since a saved report."""

import math
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

from endless_hero.checks import Number, Text, UserError, check
from endless_hero.storage.formats import Format
from endless_hero.train.studies.balance.medians import Estimate
from endless_hero.train.studies.balance.reporting import score_text
from endless_hero.train.studies.balance.spikes import Margin

REPORT_FORMAT = Format()
REPORT_NAME = "report.json"
_SCORE = Number(-math.inf, math.inf)

Cells = dict[tuple[str, str, str], Estimate]


def read_saved(path: Path, metric: str) -> Cells:
    path = path / REPORT_NAME if path.is_dir() else path
    if not path.is_file():
        raise UserError(f"against: there is no saved report at {path}")
    saved = REPORT_FORMAT.read(path, ("metric", "series"))
    if saved["metric"] != metric:
        raise UserError(f"against: {path} measures {saved['metric']!r}, not {metric!r}")
    try:
        return cells_of(saved)
    except (KeyError, TypeError, AttributeError, UserError) as error:
        raise UserError(f"{path} is damaged: {error!r}") from None


def cells_of(report: Mapping[str, Any]) -> Cells:
    """People are left out: a new replay is no change in the game."""
    return {
        (check("name", series["name"], Text()), check("name", version["name"], Text()), player): (
            _estimate(cell)
        )
        for series in report["series"]
        for version in series["versions"]
        for player, cell in version["scores"].items()
        if report["players"][player]["kind"] != "people"
    }


def _estimate(cell: Mapping[str, Any]) -> Estimate:
    low = -math.inf if cell["low"] is None else cell["low"]
    high = math.inf if cell["high"] is None else cell["high"]
    return Estimate(*(check("a score", own, _SCORE) for own in (cell["median"], low, high)))


def drift(saved: Cells, now: Cells, margin: Margin, metric: str) -> Iterator[dict[str, Any]]:
    """Scores whose intervals lie more than the margin apart, and those that only one report has."""
    for key in saved | now:
        series, version, player = key
        if key not in saved or key not in now:
            change = "is not in the saved report" if key in now else "is only in the saved report"
        else:
            before, after = saved[key], now[key]
            apart = max(after.low - before.high, before.low - after.high)
            if apart <= margin.of({player: [before, after]}):
                continue
            old, new = (score_text(metric, own.median) for own in (before, after))
            change = f"went from {old} to {new}"
        text = f"{player} on {version} {change}."
        yield {"series": series, "version": version, "player": player, "text": text}
