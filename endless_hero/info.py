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

_ALWAYS_KEYS = (*STEP_KEYS, "ground_truth")
_MASK_KEYS = {key: f"_{key}" for key in _ALWAYS_KEYS + REPLAY_KEYS + FINAL_KEYS}
_FIELDS = REPORT.names or ()
_step_fields = operator.itemgetter(
    *map(
        _FIELDS.index, ("reward", "terminated", "truncated", "at_edge", "ground_truth", *STEP_KEYS)
    )
)


def single_outcome(
    reports: np.ndarray, drawn: Mapping[int, dict[str, Any]]
) -> tuple[float, bool, bool, dict[str, Any]]:
    """The reward, the two end flags and the info of a batch of one."""
    values = reports.item()
    reward, terminated, truncated, at_edge, truth, hits, score, progress, known = _step_fields(
        values
    )
    info = {
        "hits": hits,
        "score": score,
        "progress": progress,
        "ground_truth": truth.copy(),
        "ground_truth_known": known,
    }
    if at_edge:
        report = dict(zip(_FIELDS, values, strict=True))
        for key in REPLAY_KEYS + FINAL_KEYS if report["ended"] else REPLAY_KEYS:
            info[key] = report[key]
        info |= drawn.get(0, {})
    return reward, terminated, truncated, info


def batch_info(
    reports: np.ndarray, drawn: Mapping[int, dict[str, Any]], mask: np.ndarray
) -> dict[str, Any]:
    """The masked games' info in Gymnasium's vector form, where `_key` says who has `key`.

    Reports outside the mask must be zero. The values are views: nothing writes to `reports` again.
    """
    at_edge, ended = reports["at_edge"], reports["ended"]
    info = {}
    for keys, holders in (_ALWAYS_KEYS, mask), (REPLAY_KEYS, at_edge), (FINAL_KEYS, ended):
        if holders is not mask and not np.count_nonzero(holders):
            break
        for key in keys:
            info[key], info[_MASK_KEYS[key]] = reports[key], holders
    for index in np.flatnonzero(at_edge).tolist() if drawn else ():
        for key, value in drawn.get(index, {}).items():
            if key not in info:
                text = isinstance(value, str)
                info[key] = np.full(len(mask), None if text else 0, object if text else type(value))
                info["_" + key] = np.zeros(len(mask), bool)
            info[key][index], info["_" + key][index] = value, True
    return info


def info_of_game(info: dict[str, Any], index: int) -> dict[str, Any]:
    """One game's info, out of any vector env's."""

    def pick(values: Any) -> Any:
        if isinstance(values, dict):
            return info_of_game(values, index)
        return values[index].item() if isinstance(values[index], np.generic) else values[index]

    return {key: pick(info[key]) for key in info if f"_{key}" in info and info[f"_{key}"][index]}
