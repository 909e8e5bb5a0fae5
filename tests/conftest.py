import gc
import os
import signal
import sys

import pytest

gc.set_threshold(50_000)  # at the default, collecting takes a fifth of the imports' time
signal.signal(signal.SIGINT, signal.default_int_handler)  # a background job starts without it
os.environ["OMP_NUM_THREADS"] = "1"  # pytest already has a process on each core
os.environ["WANDB_MODE"] = "offline"
os.environ["WANDB_ERROR_REPORTING"] = "false"
os.environ["GLOO_SOCKET_IFNAME"] = "lo0" if sys.platform == "darwin" else "lo"
os.environ["RAY_USAGE_STATS_ENABLED"] = "0"
# Despite its name, this makes Ray take 127.0.0.1 as the machine's address on every system.
os.environ["RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER"] = "0"
# After a failed start of its sound, SDL keeps SIGTERM, and workers that later tests fork ignore it.
os.environ["SDL_NO_SIGNAL_HANDLERS"] = "1"
os.fsync = lambda file: None  # no test cuts the power, and each wait takes milliseconds


@pytest.fixture(autouse=True)
def undrawn_charts(request, monkeypatch):
    """Drawing takes longer than a test's whole run, so only tests marked `draws` do.

    A report's charts are still put together, and are saved as empty files.
    """
    if "draws" not in request.keywords:
        monkeypatch.setattr("endless_hero.train.reports.charts.Chart.render", lambda *_: b"")
        monkeypatch.setattr("endless_hero.train.runs.dashboard.learning_curve", lambda *_: b"")


def pytest_collection_finish():
    """The libraries and the tests stay for good, so the collector need not walk them again."""
    gc.freeze()
