"""The `info` dicts, built from the engine's reports."""

import operator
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


def _group(
    holders: str, keys: tuple[str, ...]
) -> tuple[str, tuple[str, ...], Any, tuple[str, ...]]:
    return holders, keys, operator.itemgetter(*keys), tuple(f"_{key}" for key in keys)


# The flag that says which games have a group of keys. Each group's holders are among the last's.
_GROUPS = (
    _group("played", (*STEP_KEYS, "ground_truth")),
    _group("at_edge", REPLAY_KEYS),
    _group("ended", FINAL_KEYS),
)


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


def batch_info(reports: np.ndarray, drawn: Mapping[int, dict[str, Any]]) -> dict[str, Any]:
    """Info in Gymnasium's vector form, where `_key` says which games have `key`.

    The values are views: nothing writes to `reports` again.
    """
    info: dict[str, Any] = {}
    for flag, keys, columns, mask_keys in _GROUPS:
        holders = reports[flag]
        if info:
            holders = holders.copy()  # a copy is quicker to search than a strided view
            if not np.count_nonzero(holders):
                break
        info.update(zip(keys, columns(reports), strict=True))
        info.update(dict.fromkeys(mask_keys, holders))
    for index in reports["at_edge"].nonzero()[0].tolist() if drawn else ():
        for key, value in drawn.get(index, {}).items():
            if key not in info:
                is_number = isinstance(value, int | float)
                info[key] = (np.zeros if is_number else np.empty)(
                    len(reports), type(value) if is_number else object
                )
                info["_" + key] = np.zeros(len(reports), bool)
            info[key][index], info["_" + key][index] = value, True
    return info


def info_of_game(info: dict[str, Any], index: int) -> dict[str, Any]:
    """One game's info, out of any vector env's."""

    def pick(values: Any) -> Any:
        if isinstance(values, dict):
            return info_of_game(values, index)
        return values[index].item() if isinstance(values[index], np.generic) else values[index]

    return {key: pick(info[key]) for key in info if f"_{key}" in info and info[f"_{key}"][index]}
