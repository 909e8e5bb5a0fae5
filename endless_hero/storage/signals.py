"""Letting `finally` blocks clear away half-made files when the process is told to stop."""

import signal
import threading
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager


class Terminated(KeyboardInterrupt):
    def __init__(self, message: str, signal_number: int) -> None:
        super().__init__(message)
        self.signal_number = signal_number


def _terminate(number: int, _frame: object) -> None:
    signal.signal(number, signal.SIG_DFL)  # a second one does not wait
    raise Terminated(f"stopped by {signal.Signals(number).name}", number)


@contextmanager
def termination_as_interrupt() -> Iterator[None]:
    """SIGTERM and SIGHUP act like Ctrl-C, unless the caller handles or ignores them."""
    in_main = threading.current_thread() is threading.main_thread()
    with ExitStack() as restore:
        for number in signal.SIGTERM, getattr(signal, "SIGHUP", None):
            if in_main and number and signal.getsignal(number) is signal.SIG_DFL:
                restore.callback(signal.signal, number, signal.signal(number, _terminate))
        yield
