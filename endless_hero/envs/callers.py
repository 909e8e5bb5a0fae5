"""Two callers of the batched env that cannot work with its defaults, and have no way to say so.

Each would otherwise stop with an error, so allowing for it changes no program that works.
"""

from types import FrameType

from gymnasium.vector import VectorWrapper


def is_torchrl(caller: FrameType) -> bool:
    """Over a same-step batch, TorchRL requires a reset's info keys on every step."""
    return str(caller.f_globals.get("__name__")).startswith("torchrl.")


def writes_observations_back(caller: FrameType | None) -> bool:
    """Gymnasium's vectorised observation wrappers do, when they leave the space as it was."""
    while caller and isinstance(wrapper := caller.f_locals.get("self"), VectorWrapper):
        if getattr(wrapper, "same_out", False):
            return True
        caller = caller.f_back
    return False
