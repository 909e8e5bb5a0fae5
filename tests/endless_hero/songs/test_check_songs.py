import json
import runpy
import sys
from pathlib import Path

import pytest
from song_files import PLAIN_CHART, chart, write

TOOL = Path(__file__).parents[3] / "tools" / "check_songs.py"


@pytest.mark.parametrize(
    ("change", "code", "verdict"),
    [
        ({"last_s": 1.001}, 0, "plain: ok, 2 notes"),
        ({"last_s": 1.003}, 1, "plain: expert last_s is 1.0, not 1.003"),
        ({"notes": 3}, 1, "plain: expert notes is 2, not 3"),
    ],
)
def test_the_check_passes_only_what_was_expected(
    tmp_path, monkeypatch, capsys, change, code, verdict
):
    expert = {"notes": 2, "open_notes": 0, "first_s": 0.5, "last_s": 1.0, **change}
    expected = {
        "plain": {"shift_s": 0, "difficulties": {"expert": expert}},
        "drums": {"shift_s": 0, "difficulties": {}},
    }
    files = {"plain/notes.chart": PLAIN_CHART, "drums/notes.chart": chart()}
    write(tmp_path, files | {"expected.json": json.dumps(expected)})
    monkeypatch.setattr(sys, "path", sys.path[:])
    monkeypatch.setattr(sys, "argv", [str(TOOL), str(tmp_path)])
    with pytest.raises(SystemExit) as stop:
        runpy.run_path(str(TOOL), run_name="__main__")
    assert stop.value.code == code
    assert capsys.readouterr().out.splitlines()[:2] == [verdict, "drums: ok, no lead guitar"]
