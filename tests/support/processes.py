"""Real processes that start at once, for tests that signal and kill them."""

import contextlib
import multiprocessing
import os
import sys
from pathlib import Path

from toys import CHILD_ENV

from endless_hero.cli import main

_CONTEXT = multiprocessing.get_context("forkserver")
_CONTEXT.set_forkserver_preload(["warm_start"])


def warm_up():
    """Start the fork server, which finds its modules only through the environment."""
    from multiprocessing import forkserver
    from unittest.mock import patch

    with patch.dict(os.environ, CHILD_ENV):
        forkserver.ensure_running()


def as_a_main_process():
    multiprocessing.process._parent_process = None


def _run(words, variables, prepare, log):
    os.environ.update(variables)
    from endless_hero.train.jobs import local_workers

    local_workers.START_METHOD = "fork"
    prepare and prepare()
    with Path(log).open("a", buffering=1) as file, contextlib.redirect_stderr(file):
        sys.exit(main(words))


def start_command(*words, log=os.devnull, prepare=None, **variables):
    """`endless-hero` with these words. `prepare` is called first, in the new process."""
    warm_up()
    process = _CONTEXT.Process(target=_run, args=(list(map(str, words)), variables, prepare, log))
    process.start()
    return process
