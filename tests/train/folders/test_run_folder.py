"""Run folders: what they hold, and what is refused when their files are not as they were left."""

import errno
import io
import json
import os
import shutil
from importlib import metadata

import pytest
import torch
from runs import contents, outcome, signal_at
from toys import SMALL

from endless_hero.train import evaluate, report, train
from endless_hero.train.errors import TrainingFailed, TrainingInterrupted
from endless_hero.train.folders.run_folder import RunFolder


@pytest.fixture(scope="module")
def finished(tmp_path_factory):
    return train(run_dir=tmp_path_factory.mktemp("run"), **SMALL, checkpoint_seconds=0)["run_dir"]


@pytest.fixture
def run(finished, tmp_path):
    return RunFolder(shutil.copytree(finished, tmp_path / "run"))


def test_a_run_folder_holds_its_config_versions_metrics_checkpoints_and_plot(run):
    record = run.record()
    assert record["format"] == 3 and record["versions"]["torch"] == metadata.version("torch")
    assert record["config"]["width"] == 16 and record["target"] == {"difficulty": "expert"}
    assert [path.name for path in run.checkpoints()] == [
        "step-0000000000576.pt",
        "step-0000000000640.pt",
    ]
    assert (run.path / "curve.png").read_bytes().startswith(b"\x89PNG")
    assert list(json.loads((run.path / "summary.json").read_text())["evaluation"]) == [
        "easy",
        "medium",
        "hard",
        "expert",
    ]


def test_more_steps_extend_a_run_but_its_settings_cannot_change(run):
    before = contents(run.path)
    with pytest.raises(ValueError, match="trained with width=16, not 32"):
        train(run_dir=run.path, resume=True, width=32)
    assert contents(run.path) == before
    assert train(run_dir=run.path, resume=True, steps=768)["steps"] == run.config().steps == 768


def test_nothing_is_overwritten_unasked(run, tmp_path):
    (tmp_path / "notes.txt").write_text("mine")
    before = contents(tmp_path)
    for path, resume, message in [
        (run.path, False, "it holds a run"),
        (tmp_path, False, "not an empty folder"),
        (tmp_path / "notes.txt", False, "not an empty folder"),
        (tmp_path, True, "not a run folder"),
        (tmp_path / "typo", True, "not a run folder"),
    ]:
        with pytest.raises(ValueError, match=message):
            train(run_dir=path, resume=resume, **SMALL)
    assert contents(tmp_path) == before


def flip_a_weight(content):
    weight = torch.load(io.BytesIO(content))["agent"]["trunk.weight"].numpy().tobytes()
    return content.replace(weight, bytes([weight[0] ^ 1]) + weight[1:])


@pytest.mark.parametrize(
    "damage", [lambda content: content[:-100], lambda content: b"", flip_a_weight]
)
def test_a_damaged_checkpoint_is_named_and_the_one_before_it_still_works(run, damage):
    whole, last = outcome(run.path), run.checkpoints()[-1]
    last.write_bytes(damage(last.read_bytes()))
    with pytest.raises(ValueError, match=r"640\.pt is damaged.*use step-0000000000576"):
        train(run_dir=run.path, resume=True)
    last.unlink()
    train(run_dir=run.path, resume=True)
    assert outcome(run.path) == whole


@pytest.mark.parametrize(
    ("text", "message"),
    [('{"format": 99}', "has format 99"), ("{", "run.json is damaged"), ("[]", "damaged")],
)
def test_a_newer_or_damaged_record_is_refused(run, text, message):
    run.record_path.write_text(text)
    with pytest.raises(ValueError, match=message):
        train(run_dir=run.path, resume=True)


def test_a_full_disk_leaves_the_last_checkpoint_good(run, monkeypatch):
    before = contents(run.path / "checkpoints")
    fsync = os.fsync

    def fill_up(descriptor):
        if os.fstat(descriptor).st_size > 20_000:  # only a checkpoint is this large
            os.ftruncate(descriptor, 20_000)
            raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))
        fsync(descriptor)

    with monkeypatch.context() as patch, pytest.raises(TrainingFailed, match="No space left"):
        patch.setattr(os, "fsync", fill_up)
        train(run_dir=run.path, resume=True, steps=768)
    assert contents(run.path / "checkpoints") == before
    assert train(run_dir=run.path, resume=True)["steps"] == 768


def test_another_env_resumes_with_fresh_episodes(tmp_path):
    settings = {
        "env": "CartPole-v1",
        "num_envs": 2,
        "width": 8,
        "eval_episodes": 2,
        "wandb": "disabled",
    }
    train(run_dir=tmp_path, steps=128, **settings)
    summary = train(run_dir=tmp_path, steps=256, resume=True)
    assert [row["step"] for row in RunFolder(tmp_path).metrics()] == [128, 256]
    assert summary["evaluation"]["target"]["cap"] == 500 and summary["gif"] is None


def test_a_run_stores_the_default_arguments_of_its_parts(run):
    config = run.record()["config"]
    assert config["model_args"].keys() == {"horizon"}
    assert config["curriculum_args"].items() >= {"window": 3, "patience": 256}.items()


@pytest.mark.parametrize("also_gone", ["nothing", "summary.json"])
def test_a_run_whose_checkpoints_are_gone_is_refused_and_loses_nothing(run, also_gone):
    shutil.rmtree(run.path / "checkpoints")
    (run.path / also_gone).unlink(missing_ok=True)
    before = contents(run.path)
    for how in "resume", "auto_resume":
        with pytest.raises(ValueError, match="its checkpoints are gone"):
            train(run_dir=run.path, **{how: True})
    assert contents(run.path) == before


def test_rows_that_a_resume_writes_again_are_kept_beside_the_log(run):
    last = run.metrics()[-1]
    run.checkpoints()[-1].unlink()
    train(run_dir=run.path, resume=True)
    assert json.loads((run.path / "metrics.rewound.jsonl").read_bytes()) == last


def test_a_run_that_was_extended_and_stopped_is_unfinished(run, monkeypatch):
    summary = run.summary_path.read_bytes()
    signal_at(704, patch=monkeypatch.setattr)
    with pytest.raises(TrainingInterrupted):
        train(run_dir=run.path, resume=True, steps=832)
    assert (run.path / "summary.before-resume.json").read_bytes() == summary
    for _ in "as we leave it", "as 0.1.0 left it":
        result = report(run.path.parent)
        assert (result["finished"], result["unfinished"], result["rows"][0]["iqm"]) == (0, 1, None)
        run.summary_path.write_bytes(summary)


@pytest.mark.parametrize(
    "save",
    [
        lambda log: log.replace(b"\n", b"\r\n"),
        lambda log: b"\xef\xbb\xbf" + log,
        lambda log: log.rstrip(),
        lambda log: log.replace(b"\n", b"\n\n"),
    ],
    ids=["CRLF", "BOM", "no last line end", "blank lines"],
)
def test_a_log_that_an_editor_saved_reads_and_resumes(run, save):
    rows = run.metrics()
    run.log.path.write_bytes(save(run.log.path.read_bytes()))
    assert run.metrics() == rows
    train(run_dir=run.path, resume=True, steps=704)
    assert run.metrics()[:-1] == rows and run.metrics()[-1]["step"] == 704


@pytest.mark.parametrize(
    "damage",
    [
        lambda log: log[:-40],
        lambda log: b"".join(log.splitlines(keepends=True)[:4]),
        lambda log: log[:500] + b"\0" * 50 + log[550:],
        lambda log: b"[]\n" + log,
        lambda log: b"",
    ],
    ids=["cut in a row", "cut between rows", "zeros", "not a row", "empty"],
)
def test_a_damaged_log_is_named_before_any_training(run, damage):
    run.log.path.write_bytes(damage(run.log.path.read_bytes()))
    before = contents(run.path)
    with pytest.raises(ValueError, match=r"metrics\.jsonl is damaged"):
        train(run_dir=run.path, resume=True, steps=704)
    assert contents(run.path) == before
    with pytest.raises(ValueError, match=r"metrics\.jsonl is damaged"):
        report(run.path)


@pytest.mark.parametrize(
    ("name", "change"),
    [
        ("run.json", {"target": 3}),
        ("run.json", {"config": {"width": "wide"}}),
        ("summary.json", {"evaluation": {"expert": None}}),
        ("summary.json", {"steps": "many"}),
    ],
)
def test_a_file_with_wrong_entries_is_named(run, name, change):
    path = run.path / name
    path.write_text(json.dumps(json.loads(path.read_bytes()) | change))
    with pytest.raises(ValueError, match=name):
        report(run.path)


def test_stray_files_among_the_checkpoints_are_neither_loaded_nor_deleted(run):
    scores, stray = evaluate(run.path, episodes=1), run.path / "checkpoints" / "step-best.pt"
    stray.write_bytes(b"mine")
    assert evaluate(run.path, episodes=1) == scores
    train(run_dir=run.path, resume=True, steps=768)
    assert stray.read_bytes() == b"mine"


def test_a_torch_file_that_is_no_checkpoint_is_named(run):
    torch.save({"format": 1}, run.checkpoints()[-1])
    with pytest.raises(ValueError, match=r"640\.pt is damaged"):
        evaluate(run.path)


def test_a_run_that_stopped_at_its_goal_is_finished(tmp_path):
    assert train(run_dir=tmp_path, **SMALL, stop_at=0.0, interim_steps=64)["steps"] < 640
    assert report(tmp_path)["finished"] == 1
