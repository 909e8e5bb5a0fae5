"""How the networks' kernels are compiled, and which tensors they take. None checks bounds."""

import hashlib
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numba
import numpy as np
import torch
from torch import Tensor

from endless_hero.engine.native.disk_cache import DiskCache

# NaN must spread, so that a failed run is noticed. That rules out the rest of fastmath.
_FLAGS: dict[str, Any] = {"error_model": "numpy", "fastmath": {"contract"}}
_FLAGS |= {"_nrt": False, "no_cfunc_wrapper": True}
_SOURCES = sorted(Path(__file__).parent.glob("*.py"))
_DIGEST = hashlib.sha256(b"".join(map(Path.read_bytes, _SOURCES))).hexdigest()[:12]

inlined = numba.njit(forceinline=True, no_cpython_wrapper=True, **_FLAGS)  # type: ignore[call-overload]


def kernel(function: Callable[..., None], **flags: Any) -> Callable[..., None]:
    """Compile a function of this package on its first call, and cache it on disk."""
    function.__qualname__ += f"_{_DIGEST}"  # numba itself watches only the function's own file
    compiled: Any = numba.njit(function, **_FLAGS | flags)
    compiled._cache = DiskCache(function, "")
    return compiled


def suits_kernels(*tensors: Tensor) -> bool:
    """Whether these are plain floats on the CPU, whose uses torch need not see."""
    return not (
        torch.compiler.is_compiling()
        or torch.jit.is_tracing()
        or torch.is_autocast_enabled("cpu")
        or torch._C._are_functorch_transforms_active()
    ) and all(own.is_cpu and own.dtype is torch.float32 for own in tensors)


def array(tensor: Tensor) -> np.ndarray:
    return tensor.contiguous().numpy()


def empty(*shape: int) -> np.ndarray:
    """Unlike numpy's own, it begins on a cache line."""
    return torch.empty(shape, dtype=torch.float32, device="cpu").numpy()
