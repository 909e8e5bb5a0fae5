"""Saving and restoring a batch of games as a dict of plain arrays."""

import json
import zlib
from collections.abc import Iterator, Mapping

import numpy as np

from endless_hero.batch import Batch
from endless_hero.checks import UserError
from endless_hero.plan import make_plan

STATE_VERSION = 1


def _columns(records: np.ndarray, name: str) -> Iterator[tuple[str, np.ndarray]]:
    if records.dtype.names is None:
        yield name, records
    for field in records.dtype.names or ():
        yield from _columns(records[field], f"{name}.{field}")


def _views(batch: Batch) -> dict[str, np.ndarray]:
    return dict(_columns(batch.games, "game")) | dict(_columns(batch.streams, "stream"))


def _checksum(state: Mapping[str, np.ndarray]) -> int:
    checksum = 0
    for key in sorted(state.keys() - {"checksum"}):
        checksum = zlib.crc32(key.encode() + np.asarray(state[key]).tobytes(), checksum)
    return checksum


def get_state(batch: Batch) -> dict[str, np.ndarray]:
    batch.require_reset()
    plans = {id(plan): plan for plan in batch.plans}
    numbers = {key: number for number, key in enumerate(plans)}
    options = {"plans": [plan.named for plan in plans.values()], "drawn": list(batch.drawn.items())}
    state = {key: view.copy() for key, view in _views(batch).items()}
    state["version"] = np.array(STATE_VERSION)
    state["plan"] = np.array([numbers[id(plan)] for plan in batch.plans])
    state["options"] = np.frombuffer(json.dumps(options).encode(), np.uint8).copy()
    state["checksum"] = np.array(_checksum(state))
    return state


def set_state(batch: Batch, state: Mapping[str, np.ndarray]) -> None:
    if not isinstance(state, Mapping) or not {"version", "checksum"} <= state.keys():
        raise UserError("a state must be the dict of arrays that get_state returned")
    if not np.array_equal(state["version"], STATE_VERSION):
        raise UserError(
            f"the state has format {state['version']}; this release reads format {STATE_VERSION}"
        )
    # Compiled code trusts every field, so only a state that the engine itself made may enter.
    if not np.array_equal(state["checksum"], _checksum(state)):
        raise UserError("the state was changed or damaged after get_state: its checksum is wrong")
    if len(state["plan"]) != batch.count:
        raise UserError(
            f"the state holds {len(state['plan'])} games, but the env has {batch.count}"
        )

    options = json.loads(np.asarray(state["options"]).tobytes())
    plans = [make_plan({}, named) for named in options["plans"]]
    for key, view in _views(batch).items():
        view[...] = state[key]
    batch.drawn = dict(options["drawn"])
    for number, plan in enumerate(plans):
        batch.set_plan(plan, np.flatnonzero(np.asarray(state["plan"]) == number).tolist())
    batch.begun = True
