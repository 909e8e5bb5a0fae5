"""The info of `fixed_info=True`: the same keys after every reset and step, and only numbers."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from endless_hero.envs.info import FINAL_KEYS, REPLAY_KEYS, STEP_KEYS
from endless_hero.simulation.batch import Batch

_NOT_INDEXED = ("song", "song_seed")  # a library is no list of values, and the seed has its own key


class FixedInfo:
    """`final_extras` name the whole numbers that a game's last info has beside the engine's.

    `lists` are more lists that an episode takes a value from, beside the constructor's options.
    """

    def __init__(
        self,
        batch: Batch,
        final_extras: Sequence[str] = (),
        lists: Mapping[str, Sequence[Any]] | None = None,
    ) -> None:
        self._batch, self._final_extras = batch, final_extras
        listed = {
            name: values
            for name, values in batch.base_options.items()
            if isinstance(values, tuple) and name not in _NOT_INDEXED
        }
        self._places = {
            name: {value: place for place, value in reversed(list(enumerate(values)))}
            for name, values in (listed | dict(lists or {})).items()
        }

    def of_batch(self, reports: np.ndarray) -> dict[str, Any]:
        """In Gymnasium's vector form. One mask serves all keys: the games that were played."""
        columns, played = self.columns(reports), reports["played"].copy()
        return columns | {f"_{key}": played for key in columns}

    def of_single(self, reports: np.ndarray) -> dict[str, Any]:
        columns = self.columns(reports).items()
        return {key: own[0] if own.ndim > 1 else own.item() for key, own in columns}

    def columns(self, reports: np.ndarray) -> dict[str, np.ndarray]:
        batch, ended = self._batch, reports["ended"].nonzero()[0]
        columns = {key: reports[key].copy() for key in (*STEP_KEYS, "ground_truth", *FINAL_KEYS)}
        columns |= {key: batch.games["rules"][key].copy() for key in REPLAY_KEYS}
        for key in self._final_extras:
            columns[key] = np.zeros(batch.count, np.int64)
            columns[key][ended] = [batch.extras[game][key] for game in ended.tolist()]
        for name, places in self._places.items():
            drawn = batch.values_drawn(name)
            columns[f"{name}_index"] = np.array([places.get(value, -1) for value in drawn])
        return columns
