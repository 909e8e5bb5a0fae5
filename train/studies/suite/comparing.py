"""From entrants' runs to the figures of a report, as plain values."""

import statistics
from collections import Counter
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
    ranked = sorted(entrants, key=lambda entrant: -1 if entrant.score is None else entrant.score)[
        ::-1
    ]
    labels = _labels(ranked)
    return [
        entrant.summary()
        | {
            "label": label,
            "reference": entrant.is_reference,
            "score_interval": _score_interval(entrant),
            "skills": {
                name: _skill_row(entrant, name) for name in SKILLS if name in entrant.climbs
            },
            "beats": {
                other_label: chance_of_beating(entrant, other)
                for other, other_label in zip(ranked, labels, strict=True)
                if other is not entrant
            },
            **_cost(entrant),
        }
        for entrant, label in zip(ranked, labels, strict=True)
    ]


def _labels(entrants: Sequence[Entrant]) -> list[str]:
    """Names, with whatever else it takes to tell them apart."""
    tiers, obs_types = map(set, zip(*map(_group, entrants), strict=True))
    shipped = {entrant.entry.name for entrant in entrants if entrant.is_reference}
    labels, seen = [], Counter[str]()
    for entrant in entrants:
        entry = entrant.entry
        notes = ["yours"] * (not entrant.is_reference and entry.name in shipped)
        notes += [entry.tier] * (len(tiers) > 1) + [entry.obs_type] * (len(obs_types) > 1)
        label = printable(entry.name) + f" ({', '.join(notes)})" * bool(notes)
        while label in seen:  # the same name, for other settings or other code
            seen[label] += 1
            label = f"{label} #{seen[label]}"
        seen[label] = 1
        labels.append(label)
    return labels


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
        "carry": statistics.median(run["carry"] for run in runs),
        "twin": statistics.median(run["twin"] for run in twins) if twins else None,
        "runs": runs,
    }


def _score_interval(entrant: Entrant) -> list[float] | None:
    """Over the seeds that have all seven skills."""
    if entrant.score is None:
        return None
    seeds = set.intersection(*map(set, entrant.climbs.values()))
    scores = [
        protocol.score_of([runs[seed]["reach"]] for runs in entrant.climbs.values())
        for seed in seeds
    ]
    if len(scores) < 2:
        return None
    low, high = mean_interval(scores)
    return [max(0.0, low), high]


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
