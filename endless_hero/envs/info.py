"""The `info` dicts, built from the engine's reports."""

import sys
from collections.abc import Mapping
from typing import Any

import numpy as np

from endless_hero.engine.records import REPORT

STEP_KEYS = ("hits", "score", "progress", "ground_truth_known")
REPLAY_KEYS = ("song_seed", "task_id")
FINAL_KEYS = (
    "misses",
    "wrong",
    "best_streak",
    "success",
    "notes",
    "accuracy",
    "hit_rate",
    "memory_bits",
    "memory_span",
)

# The flag that says which games have a group of keys. Each group's holders are among the last's.
_GROUPS = {
    holders: [(key, f"_{key}") for key in keys]
    for holders, keys in (
        ("played", (*STEP_KEYS, "ground_truth")),
        ("at_edge", REPLAY_KEYS),
        ("ended", FINAL_KEYS),
    )
}


class SingleReport:
    """The report of a batch of one, reused from step to step, with views that are quick to read."""

    def __init__(self) -> None:
        self.array = np.zeros(1, REPORT)
        self._step: Any = self.array[["reward", "terminated", "truncated", "at_edge", *STEP_KEYS]]
        self._replay, self._final = self.array[list(REPLAY_KEYS)], self.array[list(FINAL_KEYS)]
        self._truth = self.array["ground_truth"][0]

    def __reduce__(self) -> tuple[type, tuple[()]]:
        return SingleReport, ()  # copied views would no longer share the array

    def read(self, drawn: Mapping[int, dict[str, Any]]) -> tuple[float, bool, bool, dict[str, Any]]:
        """The reward, the two end flags and the info."""
        reward, terminated, truncated, at_edge, hits, score, progress, known = self._step.item()
        info = {
            "hits": hits,
            "score": score,
            "progress": progress,
            "ground_truth": self._truth.copy(),
            "ground_truth_known": known,
        }
        if at_edge:
            info.update(zip(REPLAY_KEYS, self._replay.item(), strict=True))
            info.update(drawn.get(0, ()))
        if terminated or truncated:
            info.update(zip(FINAL_KEYS, self._final.item(), strict=True))
        return reward, terminated, truncated, info


class BatchReport:
    """A batch's reports, with the views of them that make up its info."""

    def __init__(self, array: np.ndarray) -> None:
        self.array = array[:]  # for the engine, whose own hold on it is not counted
        self.outcome = array["reward"], array["terminated"], array["truncated"]
        self._masks = [array[holders] for holders in _GROUPS]
        self._infos: list[dict[str, Any]] = []  # each has one more group
        self._views = [array, *self._masks]
        info: dict[str, Any] = {}
        for keys, mask in zip(_GROUPS.values(), self._masks, strict=True):
            for key, mask_key in keys:
                info[key], info[mask_key] = array[key], mask
                self._views.append(info[key])
            self._infos.append(info.copy())

    def references(self) -> int:
        """Grows while anyone holds one of the info's arrays, or any view of one."""
        return sum(map(sys.getrefcount, self._views))

    def info(self, drawn: Mapping[int, dict[str, Any]]) -> dict[str, Any]:
        """In Gymnasium's vector form, where `_key` says which games have `key`."""
        _, at_edge, ended = self._masks
        # Searching bytes is several times quicker than any().
        info = self._infos[2 if 1 in ended.tobytes() else 1 in at_edge.tobytes()].copy()
        for index in at_edge.nonzero()[0].tolist() if drawn else ():
            for key, value in drawn.get(index, {}).items():
                if key not in info:
                    is_number = isinstance(value, int | float)
                    info[key] = (np.zeros if is_number else np.empty)(
                        len(ended), type(value) if is_number else object
                    )
                    info["_" + key] = np.zeros(len(ended), bool)
                info[key][index], info["_" + key][index] = value, True
        return info


class ReportSupply:
    """A `BatchReport` for each step, whose info is the caller's to keep.

    Making the views takes as long as stepping 50 games. So the report from two steps ago is used
    again if the caller has let go of all of it, just as malloc would use its memory again.
    """

    def __init__(self, count: int) -> None:
        self._count = count
        self._older, self._newer = self._make(), self._make()

    def __reduce__(self) -> tuple[type, tuple[int]]:
        return ReportSupply, (self._count,)  # copied views would no longer share the array

    def _make(self) -> tuple[BatchReport, int]:
        report = BatchReport(np.empty(self._count, REPORT))
        return report, report.references()

    def take(self) -> BatchReport:
        report, own_references = self._older
        chosen = self._older if report.references() == own_references else self._make()
        self._older, self._newer = self._newer, chosen
        return chosen[0]


def info_of_game(info: dict[str, Any], index: int) -> dict[str, Any]:
    """One game's info, out of any vector env's."""

    def pick(values: Any) -> Any:
        if isinstance(values, dict):
            return info_of_game(values, index)
        return value.item() if isinstance(value := values[index], np.generic) else value

    masks = ((key, info.get(f"_{key}")) for key in info)
    return {key: pick(info[key]) for key, mask in masks if mask is not None and mask[index]}
