"""Keeping the work alive when something that only shows it fails."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stderr, suppress
from typing import Any


@contextmanager
def surviving(what: str) -> Iterator[None]:
    """For a plot, a video or the like. If it fails, that is said, and the work goes on."""
    try:
        yield
    except Exception as error:
        print(f"warning: {what} failed: {error!r}", file=sys.stderr)


class _Unfailing:
    def __init__(self, stream: Any) -> None:
        self._stream = stream

    def __getattr__(self, name: str) -> Any:
        return getattr(self._stream, name)

    def write(self, text: str) -> int:
        with suppress(OSError, ValueError):
            self._stream.write(text)
        return len(text)

    def flush(self) -> None:
        with suppress(OSError, ValueError):
            self._stream.flush()


@contextmanager
def unfailing_stderr() -> Iterator[None]:
    """Messages are dropped once their terminal or pipe has closed."""
    stream: Any = sys.stderr and _Unfailing(sys.stderr)
    with redirect_stderr(stream):
        yield
