"""A solo env pickles as a call of `restore_env` with its versioned state, and names no inner class.

A duel is pickled whole, since its opponents may be any objects.
"""

from typing import Any, SupportsIndex

from gymnasium.vector import VectorEnv

from endless_hero.engine.records import NEVER
from endless_hero.simulation.batch import Batch
from endless_hero.simulation.song_cache import SongCache
from endless_hero.storage.formats import Document, Format

PICKLED_ENV = Format()
_MADE_ANEW = {"batch", "_renderer", "_fixed_info", "_actions", "_commands", "_strikes"}
_MADE_ANEW |= {"_report", "_reports"}


class PicklesAsState:
    _batch_type: type[Batch] = Batch

    def __reduce_ex__(self: Any, protocol: SupportsIndex) -> Any:
        if type(batch := self.batch) is not self._batch_type:
            return object.__reduce_ex__(self, protocol)
        is_vector = isinstance(self, VectorEnv)
        set_up = {
            "actions": self.single_action_space if is_vector else self.action_space,
            "render_mode": self.render_mode,
            "fixed_info": self._fixed_info is not None,
        }
        if is_vector:
            set_up |= {"autoreset_mode": self.autoreset_mode, "copy": batch.buffer is None}
        document = {
            "count": batch.count,
            "space": batch.space,
            "options": batch.base_options,
            "time_limit": None if batch.time_limit == NEVER else batch.time_limit,
            "threads": batch._threads.size,
            "songs": batch.song_cache._loaded,  # so that their files may change or go
            "set_up": set_up,
            "writeable": bool(batch.buffer and batch.buffer.handed_out.flags.writeable),
            "begun": batch.begun,
            "state": batch.write_state(),
        }
        attributes = {name: value for name, value in vars(self).items() if name not in _MADE_ANEW}
        return restore_env, (type(self), PICKLED_ENV.stamp(document)), attributes


def restore_env(env_type: Any, document: Document) -> Any:
    """Pickles name this function, so it stays at this path."""
    saved = PICKLED_ENV.migrate(document, document["format"], "the pickled env")
    arguments = (saved[key] for key in ("count", "space", "options", "time_limit", "threads"))
    batch = env_type._batch_type(*arguments, SongCache(saved["songs"]))
    batch.set_state(saved["state"])
    batch.begun = saved["begun"]
    env = env_type.__new__(env_type)  # a subclass's constructor may take anything
    env._set_up(batch, **saved["set_up"])
    if batch.buffer:
        batch.buffer.handed_out.flags.writeable = saved["writeable"]
    return env
