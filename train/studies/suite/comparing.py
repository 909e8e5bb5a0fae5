"""From entrants' runs to the figures of a report, as plain values."""

import statistics
from collections import defaultdict
from collections.abc import Sequence
from typing import Any

import numpy as np

from endless_hero.checks import printable
from endless_hero.suite import protocol
from endless_hero.suite.results import Entrant, Entry, reference
from endless_hero.suite.skills import SKILLS
from endless_hero.suite.suites import CURRICULA, MEMORY
from endless_hero.train.reports.statistics import mean_interval, median_interval

# The range of five seeds misses their median with this chance, whatever their distribution.
ENOUGH_SEEDS, INTERVAL_ERROR = 5, 1 / 16
OUR_CORES = ("tape", "filter")  # designed with these tasks in view

Row = dict[str, Any]


def with_reference(own: Sequence[Entrant]) -> list[Entrant]:
    """Those of the same budget, observations and rewards. Where none ship, the nearest that do.

    Other learners' results stand only beside another learner.
    """
    shipped, wanted = reference(own[0].entry.suite.name), set()
    groups = {_group(entrant.entry) for entrant in shipped}
    for tier, obs_type, rewards in (_group(entrant.entry) for entrant in own):
        nearest = (tier, obs_type), (tier, "vector"), ("standard", "vector")
        wanted.add(next(((*key, rewards) for key in nearest if (*key, rewards) in groups), None))
    all_learners = any(_algo(entrant.entry) != "ppo" for entrant in own)
    beside = (other for other in shipped if _group(other.entry) in wanted)
    return [*own, *(other for other in beside if all_learners or _algo(other.entry) == "ppo")]


def _group(entry: Entry) -> tuple[str, str, str]:
    return entry.tier, entry.obs_type, entry.rewards


def _algo(entry: Entry) -> Any:
    return entry.settings.get("algo", "ppo")


def compare(entrants: Sequence[Entrant]) -> list[Row]:
    """A row for each entrant, the highest score first."""
    ranked = sorted(entrants, key=lambda own: -1 if own.score is None else own.score)[::-1]
    labels = [_label(entrant, ranked) for entrant in ranked]
    by_label = {
        f"{label} {own.entry.digest}" if labels.count(label) > 1 else label: own
        for label, own in zip(labels, ranked, strict=True)
    }
    return [_row(label, by_label) for label in by_label]


def _row(label: str, everyone: dict[str, Entrant]) -> Row:
    entrant = everyone[label]
    suite, others = entrant.entry.suite, {k: own for k, own in everyone.items() if k != label}
    cell = _challenge_cell if suite is CURRICULA else _skill_cell
    held_out = [name for name in suite.tasks if name not in suite.tuned_on]
    return entrant.summary() | {
        "label": label,
        "reference": entrant.is_reference,
        "rewards": entrant.entry.rewards,
        "score_interval": score_interval(entrant, list(suite.tasks)),
        "held_out": entrant.score_on(held_out),
        "held_out_interval": score_interval(entrant, held_out),
        f"{suite.noun}s": {own: cell(entrant, own) for own in suite.tasks if own in entrant.climbs},
        "beats": {name: chance_of_beating(entrant, other) for name, other in others.items()},
        **_cost(entrant),
    }


def _label(entrant: Entrant, everyone: Sequence[Entrant]) -> str:
    """Its name, what tells it from others of that name, and its marks. Every form shows this."""
    entry = entrant.entry
    namesakes = [own for own in everyone if own.entry.name == entry.name]
    kin = [own for own in namesakes if not own.is_reference and not entrant.is_reference]
    alike = [own.entry.settings for own in kin if _group(own.entry)[1:] == _group(entry)[1:]]
    is_large = (_cost(entrant)["parameters"] or 0) > protocol.MOST_PARAMETERS
    notes = {
        "your run": kin and len(kin) < len(namesakes),
        "ours": entry.settings.get("model") in OUR_CORES,
        entry.tier: any(own.entry.steps != entry.steps for own in everyone)
        or any(own.entry.tier != entry.tier for own in kin),
        entry.obs_type: any(own.entry.obs_type != entry.obs_type for own in everyone),
        f"paid {entry.rewards}": any(own.entry.rewards != entry.rewards for own in everyone),
        **{
            f"{key}={value}": any((key, value) not in own.items() for own in alike)
            for key, value in entry.settings.items()
        },
        f"code {entrant.code} {entrant.date}".strip(): any(own.code != entrant.code for own in kin),
        f"over {protocol.MOST_PARAMETERS:,} parameters": is_large and entry.suite is MEMORY,
        f"{len(entrant.tuning)} candidates": len(entrant.tuning) > entry.suite.most_candidates,
        "privileged": entrant.privileged,
        f"fails {entry.suite.checker}": entrant.fault,
        f"{len(entrant.failures)} of its runs failed": entrant.failures,
    }
    shown = ", ".join(note for note, applies in notes.items() if applies)
    return printable(f"{entry.name} ({shown})" if shown else entry.name)


def _cell(entrant: Entrant, name: str) -> Row:
    runs, seeds = entrant.runs(name), sorted(entrant.climbs[name])
    failed = [seed for seed, run in zip(seeds, runs, strict=True) if "error" in run]
    return entrant.cell(name) | {"failed": failed, "runs": runs}


def _skill_cell(entrant: Entrant, name: str) -> Row:
    cell, reach = _cell(entrant, name), entrant.reach(name)
    runs, twins = dict(sorted(entrant.climbs[name].items())), entrant.twins.get(name, {}).values()
    low, high = median_interval(reach, INTERVAL_ERROR)
    return cell | {
        "median": statistics.median(reach),
        "interval": [int(max(low, min(reach))), int(min(high, max(reach)))],
        "solved": [seed for seed, run in runs.items() if run["reach"] >= SKILLS[name].solved_at],
        "bounded": [seed for seed, run in runs.items() if _is_bounded(entrant.entry, name, run)],
        "collapsed": [seed for seed, run in runs.items() if run["unstruck"]],
        "carry": statistics.median(run["carry"] for run in runs.values()),
        "twin": statistics.median(run["twin"] for run in twins) if twins else None,
    }


def _is_bounded(entry: Entry, skill: str, run: Row) -> bool:
    """Whether its reach is its ring's size, or its next rung looks back past its window."""
    arguments = entry.settings.get("model_args")
    sizes = [arguments.get(name) for name in ("window", "cells")] if type(arguments) is dict else []
    limit = next((size for size in sizes if type(size) is int), None)
    if limit is None or not 0 < run["reach"] < SKILLS[skill].solved_at:
        return False
    return run["reach"] == limit or (sizes[0] == limit and run.get("span", 0) > limit)


def _challenge_cell(entrant: Entrant, name: str) -> Row:
    cell = _cell(entrant, name)
    means = {
        key: statistics.fmean(run[key] for run in cell["runs"]) for key in ("area", "forgetting")
    }
    mean, interval = statistics.fmean(cell["mastered"]), score_interval(entrant, [name])
    interval = interval and [interval[0], min(1.0, interval[1])]
    return cell | {"mean": mean, "interval": interval, **means}


def score_interval(entrant: Entrant, tasks: Sequence[str]) -> list[float] | None:
    """Student's, over each seed's pull on the score, from the very runs that make the score.

    Where every task has every seed, the score plus a seed's pull is that seed's own score.
    """
    score = entrant.score_on(tasks)
    if score is None or min(len(entrant.climbs[name]) for name in tasks) < 2:
        return None
    pulls = defaultdict[int, float](float)
    for name in tasks:
        worths = entrant.worths(name)
        for seed, worth in zip(sorted(entrant.climbs[name]), worths, strict=True):
            pulls[seed] += (worth - statistics.fmean(worths)) / len(worths) / len(tasks)
    low, high = mean_interval([score + len(pulls) * pull for pull in pulls.values()])
    return [max(0.0, min(low, score)), max(high, score)]


def chance_of_beating(one: Entrant, other: Entrant) -> float | None:
    """That a seed of one does better than a seed of the other, on a task drawn at random.

    A tie counts half.
    """
    chances = [
        (np.sign(np.subtract.outer(one.reach(name), other.reach(name))).mean() + 1) / 2
        for name in one.climbs
        if name in other.climbs
    ]
    return float(np.mean(chances)) if chances else None


def _cost(entrant: Entrant) -> Row:
    runs = [run for name in entrant.entry.suite.tasks for run in entrant.runs(name)]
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
