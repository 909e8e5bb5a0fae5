"""Opening stored work runs no code that it names, until the user names or trusts that code."""

import json
import shutil
import sys
from pathlib import Path

import pytest
from toys import SMALL

from endless_hero.cli import main
from endless_hero.train import evaluate, load_agent, report, sweep, train, trust
from endless_hero.train.folders import trust as trust_module

THEIRS = """
from endless_hero.curricula import Ladder
from endless_hero.models import Gru as Core
from endless_hero.train import Ppo
"""
NAMING = {
    "core": {"model": "theirs:Core"},
    "learner": {"algo": "theirs:Ppo"},
    "env": {"env": "theirs:Hero-v0", "env_args": {"obs_size": 32}},
    "opponent": {"env": "DuelHero-v0", "env_args": {"opponents": [{"player": "theirs:Core"}]}},
    "curriculum": {"curriculum": "theirs:Ladder"},
    "metric": {"curriculum_args": {"metric": "theirs:Core"}},
}
PLAYING = ["core", "learner", "env", "opponent"]
OPENINGS = {
    "eval": "eval run",
    "watch": "watch run --gif run.gif",
    "play": "play --versus run",
    "profile": "profile run",
    "duel": "duel run reader",
    "dataset": "dataset run",
    "init_from": "train --init-from run",
    "resume": "train --resume --run-dir run",
    "auto_resume": "train --auto-resume --run-dir run --print-config",
}


@pytest.fixture(scope="module")
def finished(tmp_path_factory):
    return train(run_dir=tmp_path_factory.mktemp("run"), **SMALL | {"steps": 64})["run_dir"]


@pytest.fixture
def sent(finished, tmp_path, monkeypatch):
    """Makes `run` name some code of the module `theirs`, which no one here has named."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setenv("SDL_VIDEODRIVER", "dummy")
    for names in "NAMED", "TRUSTED":
        monkeypatch.setattr(trust_module, names, set())
    Path("theirs.py").write_text(THEIRS)
    path = shutil.copytree(finished, Path("run")) / "run.json"

    def naming(part):
        record = json.loads(path.read_bytes())
        path.write_text(json.dumps(record | {"config": record["config"] | NAMING[part]}))
        if part == "env":
            summary = Path("run/summary.json")
            summary.write_text(summary.read_text().replace('"Hero-v0"', '"theirs:Hero-v0"'))

    yield naming
    sys.modules.pop("theirs", None)


@pytest.mark.parametrize("part", PLAYING)
@pytest.mark.parametrize("opening", OPENINGS)
def test_a_command_refuses_a_strangers_code_and_says_how_to_trust_it(sent, part, opening, capsys):
    sent(part)
    assert main(OPENINGS[opening].split()) == 2
    assert "--trust theirs:" in capsys.readouterr().err and "theirs" not in sys.modules


@pytest.mark.parametrize("part", NAMING)
def test_only_what_would_run_the_code_is_refused(sent, part):
    sent(part)
    assert report("run", out="report")["finished"] == 1
    with pytest.raises(ValueError, match=r"endless_hero\.train\.trust\('theirs:"):
        train(run_dir="run", resume=True)
    if part in PLAYING:
        with pytest.raises(ValueError, match="If you trust it"):
            load_agent("run")
    else:
        assert evaluate("run", episodes=1)["episodes"] == 1
    assert "theirs" not in sys.modules


def test_a_sweep_does_not_vouch_for_the_code_of_the_runs_that_it_names(sent, sweep_file):
    sent("core")
    for base in '[eval]\nplayer = "run"', '[train]\ninit_from = "run"':
        with pytest.raises(ValueError, match="If you trust it"):
            sweep(sweep_file(base=base), workers=0)
    assert "theirs" not in sys.modules


def test_a_flag_a_variable_a_call_or_naming_the_code_lets_it_run(sent, monkeypatch):
    sent("core")
    words = ["eval", "run", "--episodes", "1"]
    assert main([*words, "--trust", "theirs:Ppo"]) == 2  # another name in the same module
    assert main([*words, "--trust", "theirs:Core"]) == 0 and main(words) == 2
    with monkeypatch.context() as patch:
        patch.setenv("ENDLESS_HERO_TRUST", "mine:Core, theirs:Core")
        assert main(words) == 0
    trust("theirs:Core")
    assert main(words) == 0
    trust_module.TRUSTED.clear()
    assert train(run_dir="run", resume=True, model="theirs:Core", steps=128)["steps"] == 128
