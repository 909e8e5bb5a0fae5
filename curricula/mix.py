"""Figures on what a scheduler chose and how it went: the task mix, and each stage's success."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from numbers import Real
from statistics import fmean
from typing import Any

from endless_hero.curricula.scheduler import EpisodeResult
from endless_hero.curricula.stages import Stages, task_key

LONGEST_STAGE_NAME = 40
MOST_NAMED_STAGES = 32


def describe_options(options: Mapping[str, Any]) -> str:
    return " ".join(f"{name}={value}" for name, value in options.items())


def varied_options(stages: Stages) -> list[str]:
    names = dict.fromkeys(name for stage in stages for name in stage)
    return [name for name in names if any(own.get(name) != stages[0].get(name) for own in stages)]


def stage_name(stages: Stages, stage: float) -> str:
    """A stage by the options in which it differs from others, or else by its number."""
    if not 0 <= stage < len(stages):
        return f"{stage:g}"
    own = stages[int(stage)]
    varied = {name: own[name] for name in varied_options(stages) if name in own}
    name = describe_options(varied or own).replace("difficulty=", "")
    return name if 0 < len(name) <= LONGEST_STAGE_NAME else f"{stage:g}"


class TaskMix:
    """Sorts episodes by the task that they began with.

    One that began with none of a few `tasks` is counted under each of its varied options' values.
    """

    def __init__(self, tasks: Stages, seed_option: str = "song_seed") -> None:
        self._options = {name for task in tasks for name in task} - {seed_option}
        stages = list({self._key(task): self._listed_part(task) for task in tasks}.values())
        self._varied = varied_options(stages)
        few = stages if len(stages) <= MOST_NAMED_STAGES else []
        self._names = {task_key(own): stage_name(few, number) for number, own in enumerate(few)}

    def _listed_part(self, options: Mapping[str, Any]) -> dict[str, Any]:
        return {name: value for name, value in options.items() if name in self._options}

    def _key(self, options: Mapping[str, Any]) -> str:
        return task_key(self._listed_part(options))

    def _labels(self, options: Mapping[str, Any]) -> list[str]:
        if name := self._names.get(self._key(options)):
            return [name]
        # Two digits, so that a scheduler which draws real numbers makes few labels.
        return [
            f"{name}={float(f'{value:.2g}'):g}" if isinstance(value, float) else f"{name}={value}"
            for name, value in options.items()
            if name in self._varied
        ]

    def figures(self, results: Sequence[EpisodeResult]) -> dict[str, float]:
        """`mix/NAME` is a share of these episodes, and `success/NAME` a mean over that share."""
        if not results:
            return {}
        infos = defaultdict(list)
        labels: dict[int, list[str]] = {}  # most episodes share the very same options
        for result in results:
            if id(result.options) not in labels:
                labels[id(result.options)] = self._labels(result.options)
            for label in labels[id(result.options)]:
                infos[label].append(result.info)
        figures = {f"mix/{name}": 0.0 for name in self._names.values()}
        for label, own in infos.items():
            figures[f"mix/{label}"] = len(own) / len(results)
            for key in ("success", "accuracy", "progress"):
                if all(isinstance(info.get(key), Real) for info in own):
                    figures[f"{key}/{label}"] = fmean(info[key] for info in own)
        return figures
