"""torch's threads and random streams are global. Ours must not disturb the caller's."""

from collections.abc import Iterator
from contextlib import contextmanager

import torch
from torch import Tensor


def _streams(device: torch.device) -> list[Tensor]:
    own = [] if device.type == "cpu" else [torch.get_device_module(device).get_rng_state(device)]
    return [torch.get_rng_state(), *own]


def _set_streams(streams: list[Tensor], device: torch.device) -> None:
    torch.set_rng_state(streams[0])
    for own in streams[1:]:
        torch.get_device_module(device).set_rng_state(own, device)


def _seeded(seed: int, device: torch.device) -> list[Tensor]:
    devices = dict.fromkeys([torch.device("cpu"), device])
    return [torch.Generator(own).manual_seed(seed).get_state() for own in devices]


def seed_torch(seed: int, device: torch.device) -> None:
    """Unlike `torch.manual_seed`, this leaves other devices alone."""
    _set_streams(_seeded(seed, device), device)


@contextmanager
def denormals_kept() -> Iterator[None]:
    """Learning flushes tiny numbers to 0. torch cannot be asked whether the caller does too."""
    flushed = (torch.tensor(1e-30, dtype=torch.float32, device="cpu") * 1e-10).item() == 0
    try:
        yield
    finally:
        torch.set_flush_denormal(flushed)


@contextmanager
def without_denormals() -> Iterator[None]:
    """A dead unit's momentum decays to numbers so small that a CPU is ten times slower on them."""
    torch.set_flush_denormal(True)
    try:
        yield
    finally:
        torch.set_flush_denormal(False)


class OwnTorchState:
    """A count of threads and random streams, which are torch's only while they are `in_use`."""

    def __init__(self, threads: int, device: torch.device, seed: int = 0) -> None:
        self._threads, self._device = threads, device
        self.seed(seed)

    def seed(self, seed: int) -> None:
        self._streams = _seeded(seed, self._device)

    @contextmanager
    def in_use(self) -> Iterator[None]:
        threads, streams = torch.get_num_threads(), _streams(self._device)
        torch.set_num_threads(self._threads)
        _set_streams(self._streams, self._device)
        try:
            yield
        finally:
            self._streams = _streams(self._device)
            torch.set_num_threads(threads)
            _set_streams(streams, self._device)
