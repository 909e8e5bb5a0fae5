"""wandb, through the files that it really writes offline."""

import io
import os
import signal
from types import SimpleNamespace

import pytest
import wandb
from PIL import Image
from toys import SMALL
from wandb_files import wandb_runs

from endless_hero.train import sweep, train
from endless_hero.train.folders.run_folder import RunFolder
from endless_hero.train.runs import dashboard
from endless_hero.train.runs.tracking import Tracker, track, wandb_mode


@pytest.fixture(autouse=True)
def blank_curves(undrawn_charts, monkeypatch):
    """wandb needs a real picture."""
    Image.new("RGB", (2, 2)).save(picture := io.BytesIO(), "PNG")
    monkeypatch.setattr(dashboard, "learning_curve", lambda *_: picture.getvalue())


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


@pytest.fixture
def fresh_session():
    """wandb reads its variables once, as a session begins."""
    wandb.teardown()
    yield
    wandb.teardown()


@pytest.fixture
def agent(fresh_session, monkeypatch, tmp_path):
    monkeypatch.setenv("WANDB_SWEEP_ID", "sweep")
    monkeypatch.setenv("WANDB_RUN_ID", tmp_path.name)
    return tmp_path.name


def test_only_the_first_run_of_an_agents_trial_takes_its_id(agent, tmp_path):
    for name in "ab":
        (tmp_path / name).mkdir()
        with track({}, tmp_path / name):
            pass
    first, second = (run.header for run in wandb_runs(tmp_path))
    assert (first.run_id, first.sweep_id) == (agent, "sweep")
    assert second.run_id != agent and not second.sweep_id


def test_a_study_in_an_agents_trial_gives_each_seed_its_own_run(agent, sweep_file, tmp_path):
    path = sweep_file(
        "seeds = [0, 1]", base='[eval]\nplayer = "silent"\nepisodes = 1', wandb="offline"
    )
    with wandb.init(dir=tmp_path, settings=wandb.Settings(silent=True)):
        sweep(path, "out", workers=0)
    ids = {run.header.run_id for run in wandb_runs(tmp_path / "out")}
    assert len(ids - {agent}) == 2 and os.environ["WANDB_RUN_ID"] == agent


def test_wandbs_variables_count_and_are_left_as_they_were(fresh_session, tmp_path, monkeypatch):
    given = {"MODE": "dryrun", "RUN_ID": "mine", "NAME": "a", "ENTITY": "b", "RUN_GROUP": "c"}
    for name, value in (given | {"DIR": str(tmp_path)}).items():
        monkeypatch.setenv(f"WANDB_{name}", value)
    monkeypatch.delenv("WANDB_ERROR_REPORTING")
    before = dict(os.environ)
    with track({}, tmp_path / "run"):
        pass
    assert dict(os.environ) == before
    (run,) = (run.header for run in wandb_runs(tmp_path / "wandb"))
    assert (run.run_id, run.display_name, run.entity, run.run_group) == ("mine", "a", "b", "c")
    monkeypatch.setenv("WANDB_MODE", "shared")
    assert wandb_mode(None) == "shared"


def test_a_run_finishes_though_wandb_fails(tmp_path, monkeypatch, capsys):
    def fail(*_, **__):
        raise BrokenPipeError

    broken = SimpleNamespace(define_metric=lambda *_, **__: None, log=fail, finish=fail)
    monkeypatch.setattr(wandb, "init", lambda **_: broken)
    assert train(run_dir=tmp_path, **TRACKED)["steps"] == 128
    assert capsys.readouterr().err.count("wandb failed") == 1


def test_a_run_resumes_in_another_project_and_group(tmp_path):
    train(run_dir=tmp_path, **SMALL | {"steps": 64})
    moved = {"wandb_project": "other", "wandb_group": "other"}
    assert train(run_dir=tmp_path, resume=True, steps=128, **moved)["steps"] == 128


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
