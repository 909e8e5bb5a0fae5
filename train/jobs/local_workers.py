"""Running trials in processes on this machine."""

import multiprocessing
import os
import threading
from collections import Counter, deque
from collections.abc import Callable, Generator, Iterable, Sequence
from concurrent.futures import FIRST_COMPLETED, Future, wait
from pathlib import Path
from typing import Any

from endless_hero.train.jobs.trials import Trial, run_trial

ATTEMPTS = 3
WORKER_DIED = {"error": f"its worker died {ATTEMPTS} times, perhaps for want of memory"}
SECONDS_TO_SAVE = 30
START_METHOD = "spawn"  # torch's threads do not survive a fork

Outcomes = Generator[tuple[Trial, dict[str, Any]], None, None]


def run_locally(trials: Sequence[Trial], path_of: Callable[[Trial], Path], count: int) -> Outcomes:
    """Yield each trial with its result, as it ends. One whose worker dies is tried again."""
    import pebble

    waiting, deaths = deque(trials), Counter[str]()
    running: dict[Future[Any], Trial] = {}
    context: Any = multiprocessing.get_context(START_METHOD)
    pool = pebble.ProcessPool(min(count, len(trials)), initializer=_watch_parent, context=context)
    try:
        while waiting or running:
            while waiting and len(running) < count:
                trial = _placed(waiting.popleft(), running.values())
                running[pool.schedule(_run_or_leave, [trial, path_of(trial)])] = trial
            for ended in wait(running, return_when=FIRST_COMPLETED).done:
                trial = running.pop(ended)
                died = isinstance(ended.exception(), pebble.ProcessExpired)
                deaths[trial.id] += died
                if died and deaths[trial.id] < ATTEMPTS:
                    waiting.appendleft(trial)
                else:
                    yield trial, WORKER_DIED if died else ended.result()
    finally:
        # Workers get SIGTERM, on which a training run saves a checkpoint.
        patience, pebble.CONSTS.term_timeout = pebble.CONSTS.term_timeout, SECONDS_TO_SAVE
        pool.stop()
        pool.join()
        pebble.CONSTS.term_timeout = patience


def _placed(trial: Trial, running: Iterable[Trial]) -> Trial:
    if trial.device == "cpu":
        return trial  # without loading torch, which a study of bots does not need
    from endless_hero.train.hardware.devices import device_for_trial

    return trial.on(device_for_trial(trial.device, (own.device for own in running)))


def _run_or_leave(trial: Trial, path: Path) -> dict[str, Any]:
    try:
        return run_trial(trial, path)
    except KeyboardInterrupt:  # the pool would report it, and keep the worker
        os._exit(1)


def _watch_parent() -> None:
    """Or a killed study's workers would keep its trials' folders from the one that resumes."""

    def die_with_it() -> None:
        parent = multiprocessing.parent_process()
        assert parent is not None
        parent.join()
        os._exit(1)

    threading.Thread(target=die_with_it, daemon=True).start()
