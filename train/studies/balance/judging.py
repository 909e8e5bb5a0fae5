"""From the panel's scores to the report's document."""

import math
from collections.abc import Collection, Iterator, Mapping, Sequence
from typing import Any

import numpy as np

from endless_hero.songs import Song
from endless_hero.train.studies.balance import people
from endless_hero.train.studies.balance.balance_file import PEOPLE, BalanceTest
from endless_hero.train.studies.balance.chance import Lead, lead_of_skill
from endless_hero.train.studies.balance.medians import REPORT_ERROR, estimate
from endless_hero.train.studies.balance.reporting import flag_text
from endless_hero.train.studies.balance.spikes import Curves, find_spikes
from endless_hero.train.studies.balance.versions import Series

# For each player, for each version of a series, its samples: one for each training seed.
Samples = Mapping[str, Sequence[Sequence[Sequence[float]]]]
_SKILLED = ("scripted", "agent", "given")


def judge(test: BalanceTest, played: Sequence[Samples]) -> dict[str, Any]:
    players: dict[str, dict[str, Any]] = {
        own.name: {"kind": own.kind, "privileged": own.privileged} for own in test.panel
    }
    if PEOPLE in played[0]:
        players[PEOPLE] = {"kind": PEOPLE, "privileged": False}
    kinds = {name: own["kind"] for name, own in players.items()}
    intervals = sum(len(cell) for samples in played for row in samples.values() for cell in row)
    report: dict[str, Any] = {"players": players, "series": [], "flags": [], "closest": []}
    medians: dict[str, list[float]] = {name: [] for name in players}
    for series, samples in zip(test.series, played, strict=True):
        curves = {
            name: [estimate(cell, REPORT_ERROR / intervals) for cell in row]
            for name, row in samples.items()
        }
        for name, curve in curves.items():
            medians[name] += [own.median for own in curve]
        sides = [_of_kinds(samples, kinds, own) for own in (_SKILLED, ["random"], [PEOPLE])]
        leads = []
        for at in range(len(series.versions)):
            skilled, random, theirs = ({name: own[name][at] for name in own} for own in sides)
            leads.append(lead_of_skill(skilled, random, theirs, len(test.versions)))
        found = [*_spike_flags(test, series, curves, kinds), *_luck_flags(test, leads)]
        for at, flag in sorted(found, key=lambda own: own[0]):
            flag = {"series": series.name, "version": series.versions[at].name, **flag}
            report["flags"].append(flag | {"text": flag_text(flag, test.metric)})
        versions = [
            {
                "name": version.name,
                "options": {name: _plain(value) for name, value in version.options.items()},
                "scores": {name: _cell(curves, samples, name, at) for name in curves},
                "lead": leads[at]._asdict(),
            }
            for at, version in enumerate(series.versions)
        ]
        report["series"].append({"name": series.name, "versions": versions})
    if PEOPLE in players:
        report["closest"] = people.likeness(_of_kinds(medians, kinds, _SKILLED), medians[PEOPLE])
    return report


def _of_kinds(
    by_player: Mapping[str, Any], kinds: Mapping[str, str], wanted: Collection[str]
) -> dict[str, Any]:
    return {name: own for name, own in by_player.items() if kinds[name] in wanted}


def _spike_flags(
    test: BalanceTest, series: Series, curves: Curves, kinds: Mapping[str, str]
) -> Iterator[tuple[int, dict[str, Any]]]:
    """Kind by kind, or the wide intervals of one would hide a cliff that another shows."""
    for kind in (*_SKILLED, PEOPLE):
        if own := _of_kinds(curves, kinds, [kind]):
            for spike in find_spikes(own, test.margin(test.tolerance), series.either_order):
                curve = curves[spike.player]
                flag = {
                    "kind": spike.kind,
                    "player": spike.player,
                    "score": curve[spike.version].median,
                    "against": series.versions[spike.other].name,
                    "its_score": curve[spike.other].median,
                }
                yield spike.version, flag


def _luck_flags(test: BalanceTest, leads: Sequence[Lead]) -> Iterator[tuple[int, dict[str, Any]]]:
    tolerance, full_score, unit = test.margin(test.tolerance)
    margin = tolerance * (full_score or max(unit, *(lead.score for lead in leads)))
    for at, lead in enumerate(leads):
        if lead.is_luck(margin):
            yield at, {"kind": "chance", **lead._asdict()}


def _plain(value: Any) -> Any:
    if isinstance(value, tuple):
        return list(map(_plain, value))
    return str(value.path) if isinstance(value, Song) else value


def _cell(curves: Curves, samples: Samples, name: str, at: int) -> dict[str, Any]:
    own, scores = curves[name][at], [score for sample in samples[name][at] for score in sample]
    cell = {key: value if math.isfinite(value) else None for key, value in own._asdict().items()}
    cell |= {"mean": float(np.mean(scores)) if scores else None, "episodes": len(scores)}
    if PEOPLE in curves:
        ends = curves["random"][at].median, curves[PEOPLE][at].median
        cell["normalised"] = people.normalised(own.median, *ends)
    return cell
