"""Sweeps in real processes, which fail, die and are killed."""

import csv
import json
from pathlib import Path

import pytest
from filelock import FileLock
from processes import as_a_main_process, start_command, warm_up
from wandb_files import wandb_runs

from endless_hero.cli import main
from endless_hero.train import evaluate, sweep
from endless_hero.train.jobs import local_workers


@pytest.fixture
def quick_workers(monkeypatch):
    warm_up()
    monkeypatch.setattr(local_workers, "START_METHOD", "forkserver")


def starts():
    return "".join(Path("starts").read_text().split()) if Path("starts").exists() else ""


def test_a_killed_sweep_resumes_and_a_failed_trial_is_reported(
    sweep_file, saboteurs, capsys, quick_workers
):
    path = sweep_file(rest=saboteurs("none", "hang once", "raise", "none"))
    command = ["sweep", str(path), "--workers", "1"]
    process = start_command(*command)
    while starts() != "ab":
        process.join(0.05)
        assert process.is_alive()
    assert main(command) == 2 and "is in use" in capsys.readouterr().err
    process.kill()
    process.join()
    with FileLock(
        next(
            own for own in Path("sweeps/my/trials").iterdir() if not (own / "summary.json").exists()
        )
        / ".lock"
    ):
        pass  # its worker has followed it

    assert main([*command, "--json"]) == 1
    result = json.loads(capsys.readouterr().out)
    assert starts() == "abbcd"
    assert [row["seeds"] for row in result["rows"]] == [1, 1, 0, 1]
    (failure,) = result["failures"]
    assert failure["error"] == "RuntimeError: =1+1 is no way to learn"
    assert "no way to learn" in Path("sweeps/my/report/report.md").read_text(encoding="utf-8")

    with pytest.raises(ValueError, match="holds finished trials that this file does not list"):
        sweep(sweep_file(rest=saboteurs("none")))


def test_a_trial_that_always_kills_its_worker_fails_alone(sweep_file, quick_workers):
    rest = '[axes]\nplayer = ["fatal:Fatal", "oracle"]'
    Path("fatal.py").write_text("import os\nFatal = lambda envs: lambda *_: os._exit(9)")
    assert (
        main(["sweep", str(sweep_file(rest=rest, base="[eval]\nepisodes = 1")), "--workers=1"]) == 1
    )
    with Path("sweeps/my/report/trials.csv").open(encoding="utf-8-sig") as file:
        fatal, oracle = csv.DictReader(file)
    assert "its worker died 3 times" in fatal["error"] and oracle["accuracy"] == "1.0"


@pytest.mark.draws
def test_trials_are_runs_in_one_wandb_group_with_their_config_and_metrics(sweep_file):
    rest = "[axes]\ngif = [false, true]"
    result = sweep(sweep_file(rest=rest, wandb="offline"), "out", workers=0)
    runs = sorted(wandb_runs(Path("out")), key=lambda run: run.config["gif"])
    assert [run.config["gif"] for run in runs] == [False, True]
    (group,) = {run.header.run_group for run in runs}
    assert group.startswith("my-")
    logged = {key: value for row in runs[1].rows for key, value in row.items()}
    assert logged.keys() >= {"success/easy", "eval/target/accuracy", "video/path", "learner/kl"}
    assert (logged["mix/easy"], logged["mix/expert"]) == (1, 0)
    folder = Path("out/trials", runs[1].header.display_name)
    assert result["rows"][1]["iqm"] == evaluate(folder, episodes=3)["means"]["accuracy"]


def test_what_a_worker_prints_stays_out_of_the_json(sweep_file, capfd):
    path = sweep_file(base='[eval]\nplayer = "toys:Masher"\nobs_type = "vector"\nepisodes = 1')
    assert main(["sweep", str(path), "--json"]) == 0
    output, messages = capfd.readouterr()
    assert json.loads(output)["finished"] == 1 and "users print things" in messages


def test_a_folder_of_other_files_is_left_alone(sweep_file):
    with pytest.raises(ValueError, match="neither empty nor a sweep's"):
        sweep(sweep_file(base='[eval]\nplayer = "oracle"'), ".")


def test_a_second_signal_ends_a_core_that_hangs_in_this_process(sweep_file, saboteurs):
    path = sweep_file(rest=saboteurs("hang once"))
    process = start_command("sweep", path, "--workers", "0", prepare=as_a_main_process, log="log")
    while starts() != "a":
        process.join(0.05)
        assert process.is_alive(), Path("log").read_text()
    for _ in range(60):  # the first asks for a checkpoint
        process.terminate()
        process.join(0.5)
        if not process.is_alive():
            break
    process.kill()
    assert process.exitcode == 143
