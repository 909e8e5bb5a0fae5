"""A command that cannot write, or is told to stop, says so in a line and leaves nothing."""

import errno
import io
import os
import signal
import sys
import time
import tomllib
from pathlib import Path

import pytest
from processes import start_command

from endless_hero import replay
from endless_hero.cli import main
from endless_hero.train import make_dataset
from endless_hero.train.datasets import recording

resource = pytest.importorskip("resource")
DATASET = "dataset oracle --dir out --episodes"


@pytest.fixture(autouse=True)
def in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def files():
    return {str(path): path.read_bytes() for path in Path().rglob("*") if path.is_file()}


def with_room_for(size, work):
    """A limit on a file's size fails a write just as a full disk does."""
    before = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (size, before[1]))
    try:
        return work()
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, before)


@pytest.mark.parametrize(
    ("command", "room"),
    [
        (f"{DATASET} 64", 100),
        (f"{DATASET} 64", 50_000),
        (f"{DATASET} 64", 2_500_000),
        ("song --export new.chart", 100),
        ("song --export old.chart --overwrite", 100),
        ("watch oracle --seconds 0.1 --gif old.gif --overwrite", 100),
    ],
)
def test_a_full_disk_gives_one_line_and_nothing_is_left_or_lost(command, room, capsys):
    make_dataset("oracle", episodes=1, directory="out")  # and so all is compiled
    for name in "old.chart", "old.gif":
        Path(name).write_text("the user's")
    before = files()
    assert with_room_for(room, lambda: main(command.split())) == 2
    (line,) = capsys.readouterr().err.splitlines()
    assert os.strerror(errno.EFBIG) in line and str(Path.cwd()) in line
    assert files() == before and os.listdir("out") == ["hero-oracle-v0"]  # noqa: PTH208


def test_a_replay_is_not_left_half_written():
    game = replay.Replay("Hero-v0", {}, 0, [1], "a script")
    with pytest.raises(OSError, match="Hero-v0"):
        with_room_for(20, lambda: replay.save(game, "."))
    assert not files()


@pytest.mark.parametrize("number", [signal.SIGTERM, signal.SIGHUP])
def test_a_dataset_that_is_told_to_stop_leaves_nothing(number, monkeypatch, capsys):
    monkeypatch.setattr(recording, "record", lambda *_: signal.raise_signal(number))
    before = signal.signal(number, signal.SIG_DFL)
    try:
        assert main(f"{DATASET} 1".split()) == 128 + number
        with pytest.raises(KeyboardInterrupt):
            make_dataset("oracle", episodes=1, directory="out")
    finally:
        assert signal.signal(number, before) is signal.SIG_DFL
    assert capsys.readouterr().err == f"endless-hero: stopped by {number.name}\n"
    assert not any(Path("out").iterdir())


def test_the_next_dataset_clears_away_one_that_was_killed_but_not_one_in_progress(tmp_path):
    job = start_command("dataset", "oracle", "--episodes", 10**6, "--dir", tmp_path)
    try:
        while job.is_alive() and not list(tmp_path.glob(".*/dataset")):
            time.sleep(0.01)
        make_dataset("oracle", episodes=1, directory=tmp_path)
        assert len(list(tmp_path.glob(".*"))) == 1
    finally:
        job.kill()
        job.join()
    make_dataset("oracle", episodes=1, directory=tmp_path)
    assert not list(tmp_path.glob(".*"))


def printed(monkeypatch, command):
    """As when output is redirected on Windows."""
    monkeypatch.setattr(sys, "stdout", io.TextIOWrapper(content := io.BytesIO(), "cp1252"))
    assert main(command.split()) == 0
    return content.getvalue()


@pytest.mark.parametrize(
    "command",
    [
        "song 曲.chart",
        "eval oracle --episodes 1 --option song=曲.chart",
        "dataset oracle --episodes 1 --dir 曲",
        "watch oracle --seconds 0.1 --gif 曲.gif",
    ],
)
def test_a_japanese_title_prints_in_an_encoding_that_lacks_it(command, monkeypatch):
    printed(monkeypatch, "song --export 曲.chart --option song_rows=2")
    assert rb"\u66f2" in printed(monkeypatch, command)


def test_a_printed_config_is_utf8_whatever_the_outputs_encoding(monkeypatch):
    printed(monkeypatch, "song --export é曲.chart")
    content = printed(monkeypatch, "train --env Hero-v0 --option song=é曲.chart --print-config")
    assert "é曲.chart" in str(tomllib.loads(content.decode()))


def test_a_result_that_cannot_be_printed_gives_one_line(monkeypatch, capsys):
    reading, writing = os.pipe()
    os.close(reading)
    with monkeypatch.context() as patch, os.fdopen(writing, "w") as closed_pipe:
        patch.setattr(sys, "stdout", closed_pipe)
        assert main(["song", "--export", "a.chart", "--json"]) == 2
    assert capsys.readouterr().err.endswith("cannot print the result: Broken pipe\n")
