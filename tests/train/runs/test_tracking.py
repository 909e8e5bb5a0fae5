"""wandb, through the files that it really writes offline."""

import signal
from types import SimpleNamespace

import pytest
import wandb
from toys import SMALL
from wandb_files import wandb_runs

from endless_hero.train import train
from endless_hero.train.folders.run_folder import RunFolder
from endless_hero.train.runs.tracking import Tracker

pytestmark = pytest.mark.curves
TRACKED = SMALL | {"wandb": "offline", "steps": 128}


def test_wandb_keeps_its_id_and_every_row_across_a_resume(tmp_path):
    train(
        run_dir=tmp_path,
        **SMALL | {"wandb": None, "gif": True, "options": {"song_rows": 1}},
        checkpoint_seconds=0,
    )
    RunFolder(tmp_path).checkpoints()[-1].unlink()  # so that the resumed run goes back a step
    train(run_dir=tmp_path, resume=True, steps=704)
    steps = []
    for run in wandb_runs(tmp_path):
        rows = run.rows
        assert run.header.run_id == RunFolder(tmp_path).record()["id"]
        assert run.header.resume  # which tells `wandb sync` to append
        assert run.config["model"] == "gru"
        assert any(record.metric.step_metric == "step" for record in run.records)
        assert "final/expert/accuracy" in rows[-1] and "video/path" in rows[-1]
        assert [int(row["_step"]) for row in rows] == list(range(len(rows)))
        steps.append([int(row["step"]) for row in rows if "learner/kl" in row])
    assert steps == [list(range(64, 641, 64)), [640, 704]]


@pytest.mark.parametrize(("pace", "most"), [(0.04, 200 + 4_000 + 10), (300, 50_000)])
def test_quick_or_long_training_sends_few_rows_and_loses_no_rare_figure(pace, most):
    sent = []
    tracker = Tracker(SimpleNamespace(log=sent.append))
    for step in range(1, 100_001):
        rare = {"episode/return": step} if step % 9_999 == 0 else {}
        tracker.log_update({"step": step, "time/seconds": step * pace, **rare}, step % 10_000 == 0)
    assert len(sent) <= most
    assert {row["step"] for row in sent} >= set(range(10_000, 100_001, 10_000))
    assert sum("episode/return" in row for row in sent) == 10


def test_the_callers_own_run_stays_open_and_gets_none_of_ours(tmp_path):
    (mine := tmp_path / "mine").mkdir()
    with wandb.init(dir=mine, config={"mine": 1}, settings=wandb.Settings(silent=True)) as run:
        train(run_dir=tmp_path / "ours", **TRACKED)
        assert wandb.run is run
        wandb.log({"afterwards": 1})
    (theirs,), (ours,) = wandb_runs(mine), wandb_runs(tmp_path / "ours")
    assert [row.get("afterwards") for row in theirs.rows] == [1] and "model" not in theirs.config
    assert ours.config["model"] == "gru" and ours.rows[0]["step"] == 64


def test_under_an_agent_the_callers_run_gets_the_metrics_and_stays_open(tmp_path, monkeypatch):
    with wandb.init(dir=tmp_path, settings=wandb.Settings(silent=True)):
        monkeypatch.setenv("WANDB_SWEEP_ID", "sweep")
        train(run_dir=tmp_path / "ours", **TRACKED)
        wandb.log({"afterwards": 1})
    (run,) = wandb_runs(tmp_path)
    assert run.rows[0]["step"] == 64 and run.rows[-1]["afterwards"] == 1


def _press_ctrl_c():
    signal.raise_signal(signal.SIGINT)
    pytest.fail("Ctrl-C was ignored")


def _lack_a_key():
    raise wandb.errors.UsageError("no API key")


@pytest.mark.parametrize(
    ("stop", "error"), [(_press_ctrl_c, KeyboardInterrupt), (_lack_a_key, ValueError)]
)
def test_after_wandb_fails_to_start_the_same_command_works(stop, error, tmp_path, monkeypatch):
    def start(dir, **_):
        (dir / "wandb").mkdir()
        stop()

    with monkeypatch.context() as patch, pytest.raises(error):
        patch.setattr(wandb, "init", start)
        train(run_dir=tmp_path, **TRACKED)
    assert train(run_dir=tmp_path, **TRACKED)["steps"] == 128
