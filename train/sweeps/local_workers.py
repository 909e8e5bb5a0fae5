"""Running trials in processes on this machine."""

import multiprocessing
import os
import threading
from collections import Counter, deque
from collections.abc import Callable, Generator, Sequence
from contextlib import suppress
from multiprocessing.connection import Connection, wait
from pathlib import Path
from typing import Any

from endless_hero.train.sweeps.trials import Trial, run_trial

ATTEMPTS = 3
WORKER_DIED = {"error": f"its worker died {ATTEMPTS} times, perhaps for want of memory"}
SECONDS_TO_SAVE = 30


def _serve(connection: Connection) -> None:
    threading.Thread(target=_die_with_parent, daemon=True).start()
    with suppress(EOFError, KeyboardInterrupt, BrokenPipeError):
        while True:
            connection.send(run_trial(*connection.recv()))


def _die_with_parent() -> None:
    """Or a killed sweep's workers would keep its trials' folders from the sweep that resumes."""
    parent = multiprocessing.parent_process()
    assert parent is not None
    parent.join()
    os._exit(1)


class _Worker:
    def __init__(self) -> None:
        context = multiprocessing.get_context("spawn")  # torch's threads do not survive a fork
        self.connection, theirs = context.Pipe()
        self.process = context.Process(target=_serve, args=(theirs,))
        self.process.start()
        theirs.close()


def run_locally(
    trials: Sequence[Trial], path_of: Callable[[Trial], Path], count: int
) -> Generator[tuple[Trial, dict[str, Any]], None, None]:
    """Yield each trial with its result, as it ends. One whose worker dies is tried again."""
    waiting, deaths = deque(trials), Counter[str]()
    idle: list[_Worker] = []
    busy: dict[Any, tuple[_Worker, Trial]] = {}
    try:
        while waiting or busy:
            while waiting and len(busy) < count:
                worker, trial = idle.pop() if idle else _Worker(), waiting.popleft()
                busy[worker.connection] = worker, trial
                with suppress(ConnectionError):  # a dead worker shows below
                    worker.connection.send((trial, path_of(trial)))
            for connection in wait(list(busy)):
                worker, trial = busy.pop(connection)
                try:
                    result = worker.connection.recv()
                    idle.append(worker)
                except (EOFError, ConnectionError):
                    worker.process.join()
                    deaths[trial.id] += 1
                    if deaths[trial.id] < ATTEMPTS:
                        waiting.appendleft(trial)
                        continue
                    result = WORKER_DIED
                yield trial, result
    finally:
        for worker, _ in busy.values():
            worker.process.terminate()  # a training run saves a checkpoint first
        for worker in [*idle, *(worker for worker, _ in busy.values())]:
            worker.connection.close()
            worker.process.join(SECONDS_TO_SAVE)
            worker.process.kill()
