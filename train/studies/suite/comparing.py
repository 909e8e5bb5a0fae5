"""From entrants' runs to the figures of a report, as plain values."""

import statistics
from collections import defaultdict
from collections.abc import Sequence
from typing import Any

import numpy as np

from endless_hero.checks import printable
from endless_hero.suite import protocol
from endless_hero.suite.results import Entrant, reference
from endless_hero.suite.skills import SKILLS
from endless_hero.train.reports.statistics import mean_interval, median_interval

# The range of five seeds misses their median with this chance, whatever their distribution.
ENOUGH_SEEDS, INTERVAL_ERROR = 5, 1 / 16

Row = dict[str, Any]


def with_reference(own: Sequence[Entrant]) -> list[Entrant]:
    """Those of the same tier and observations. Where none ship, the nearest that do."""
    shipped = reference()
    groups = {_group(entrant) for entrant in shipped}
    wanted = set()
    for tier, obs_type in map(_group, own):
        nearest = (tier, obs_type), (tier, "vector"), ("standard", "vector")
        wanted.add(next((group for group in nearest if group in groups), None))
    return [*own, *(entrant for entrant in shipped if _group(entrant) in wanted)]


def _group(entrant: Entrant) -> tuple[str, str]:
    return entrant.entry.tier, entrant.entry.obs_type


def compare(entrants: Sequence[Entrant]) -> list[Row]:
    """A row for each entrant, the highest score first."""
    ranked = sorted(entrants, key=lambda own: -1 if own.score is None else own.score)[::-1]
    labels = [_label(entrant, ranked) for entrant in ranked]
    by_label = {
        f"{label} {own.entry.digest}" if labels.count(label) > 1 else label: own
        for label, own in zip(labels, ranked, strict=True)
    }
    return [
        entrant.summary()
        | {
            "label": label,
            "reference": entrant.is_reference,
            "score_interval": _score_interval(entrant),
            "skills": {own: _skill_row(entrant, own) for own in SKILLS if own in entrant.climbs},
            "beats": {
                name: chance_of_beating(entrant, other)
                for name, other in by_label.items()
                if other is not entrant
            },
            **_cost(entrant),
        }
        for label, entrant in by_label.items()
    ]


def _label(entrant: Entrant, everyone: Sequence[Entrant]) -> str:
    """Its name, what tells it from others of that name, and its marks. Every form shows this."""
    entry = entrant.entry
    namesakes = [own for own in everyone if own.entry.name == entry.name]
    kin = [own for own in namesakes if not own.is_reference and not entrant.is_reference]
    notes = {
        "yours": kin and len(kin) < len(namesakes),
        entry.tier: any(own.entry.tier != entry.tier for own in everyone),
        entry.obs_type: any(own.entry.obs_type != entry.obs_type for own in everyone),
        **{
            f"{key}={value}": any((key, value) not in own.entry.settings.items() for own in kin)
            for key, value in entry.settings.items()
        },
        f"code {entrant.code} {entrant.date}".strip(): any(own.code != entrant.code for own in kin),
        "privileged": entrant.privileged,
        "fails check_core": entrant.core_fault,
        f"{len(entrant.failures)} of its runs failed": entrant.failures,
    }
    shown = ", ".join(note for note, applies in notes.items() if applies)
    return printable(f"{entry.name} ({shown})" if shown else entry.name)


def _skill_row(entrant: Entrant, name: str) -> Row:
    runs, reach = entrant.runs(name), entrant.reach(name)
    seeds, twins = sorted(entrant.climbs[name]), entrant.twins.get(name, {}).values()
    low, high = median_interval(reach, INTERVAL_ERROR)
    return {
        "unit": SKILLS[name].unit,
        "seeds": seeds,
        "reach": reach,
        "median": statistics.median(reach),
        "interval": [int(max(low, min(reach))), int(min(high, max(reach)))],
        "collapsed": [seed for seed, run in zip(seeds, runs, strict=True) if run["unstruck"]],
        "failed": [seed for seed, run in zip(seeds, runs, strict=True) if "error" in run],
        "carry": statistics.median(run["carry"] for run in runs),
        "twin": statistics.median(run["twin"] for run in twins) if twins else None,
        "runs": runs,
    }


def _score_interval(entrant: Entrant) -> list[float] | None:
    """Student's, over each seed's pull on the score, from the very runs that make the score.

    Where every skill has every seed, the score plus a seed's pull is that seed's own score.
    """
    if (score := entrant.score) is None or min(map(len, entrant.climbs.values())) < 2:
        return None
    pulls = defaultdict[int, float](float)
    for name, runs in entrant.climbs.items():
        mean = protocol.score_of([entrant.reach(name)])
        for seed, run in runs.items():
            pulls[seed] += (protocol.doublings(run["reach"]) - mean) / len(runs) / len(SKILLS)
    low, high = mean_interval([score + len(pulls) * pull for pull in pulls.values()])
    return [max(0.0, min(low, score)), max(high, score)]


def chance_of_beating(one: Entrant, other: Entrant) -> float | None:
    """That a seed of one reaches further than a seed of the other, on a skill drawn at random.

    A tie counts half.
    """
    chances = [
        (np.sign(np.subtract.outer(one.reach(name), other.reach(name))).mean() + 1) / 2
        for name in SKILLS
        if name in one.climbs and name in other.climbs
    ]
    return float(np.mean(chances)) if chances else None


def _cost(entrant: Entrant) -> Row:
    runs = [run for name in SKILLS for run in entrant.runs(name)]
    runs = [run for run in runs if "error" not in run] or runs
    return {
        "parameters": runs[0].get("parameters"),
        "state_size": runs[0].get("state_size"),
        "steps": max(run["steps"] for run in runs),
        "seconds": statistics.fmean(run["seconds"] for run in runs),
    }


def standings(rows: Sequence[Row], skill: str) -> tuple[list[str], list[str]]:
    """The entrants with the best median, and those whose interval lies below all of theirs.

    Fewer seeds than make an interval show no one to be behind.
    """
    cells = {row["label"]: row["skills"][skill] for row in rows if skill in row["skills"]}
    best = max(cell["median"] for cell in cells.values())
    leaders = [label for label, cell in cells.items() if cell["median"] == best]
    sure = {
        label: own["interval"] for label, own in cells.items() if len(own["seeds"]) >= ENOUGH_SEEDS
    }
    low = min((sure[label][0] for label in leaders if label in sure), default=0)
    return leaders, [label for label, (_, high) in sure.items() if high < low]
