"""Trials follow the files that their settings name."""

import json
import sys
from pathlib import Path

from song_files import chart
from toys import SMALL

from endless_hero.train import sweep, train
from endless_hero.train.jobs.inputs import inputs_of

POLICY = "import my_lanes\nMine = lambda envs: lambda *_: [my_lanes.STRUCK]\n"


def figures(path):
    (row,) = sweep(path, "out", workers=0)["rows"]
    return row["iqm"]


def test_a_changed_song_runs_its_trial_again_and_the_old_result_is_kept(sweep_file, capsys):
    options = 'options = { song = "songs", difficulty = "expert" }'
    path = sweep_file(
        "metric = 'notes'", base=f'[eval]\nplayer = "oracle"\nepisodes = 1\n{options}'
    )
    Path("songs/one").mkdir(parents=True)
    Path("songs/one/notes.chart").write_text(chart("192 = N 0 0"))
    assert figures(path) == figures(path) == 1 and "1 already done" in capsys.readouterr().err
    Path("songs/one/notes.chart").write_text(chart("192 = N 0 0", "384 = N 1 0"))
    assert figures(path) == 2 and "its files have changed" in capsys.readouterr().err
    (kept,) = Path("out/superseded").glob("*/result.json")
    assert json.loads(kept.read_bytes())["figures"]["notes"] == 1


def test_a_player_that_was_trained_further_is_scored_again(sweep_file, capsys):
    train(run_dir="run", **SMALL | {"steps": 64})
    path = sweep_file(base='[eval]\nplayer = "run"\nepisodes = 1')
    figures(path)
    train(run_dir="run", resume=True, steps=128)
    figures(path)
    assert capsys.readouterr().err.count("0 already done") == 2


def test_a_users_module_counts_with_what_it_imports_from_beside_it(tmp_path, monkeypatch):
    monkeypatch.syspath_prepend(tmp_path)
    (tmp_path / "my_policy.py").write_text("import numpy\n" + POLICY)
    (tmp_path / "my_lanes.py").write_text("STRUCK = [0] * 5")
    (tmp_path / "unrelated.py").write_text("")

    def digest():
        return inputs_of({"player": "my_policy:Mine"})[1]["my_policy:Mine"].digest

    before = digest()
    (tmp_path / "unrelated.py").write_text("EDITED = True")
    assert digest() == before
    (tmp_path / "my_lanes.py").write_text("STRUCK = [1] * 5")
    assert digest() != before and "my_policy" not in sys.modules
