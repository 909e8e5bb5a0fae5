from types import SimpleNamespace

import pytest

from endless_hero.suite import protocol
from endless_hero.train.studies.suite import figures, recipe


@pytest.fixture(autouse=True)
def empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def tiny(monkeypatch):
    """Runs of four small updates, with an exam after the second, and reports without figures."""
    monkeypatch.setitem(protocol.TIERS, "quick", protocol.Tier(512, (0,)))
    monkeypatch.setattr(protocol, "TWIN_STEPS", 128)
    monkeypatch.setattr(protocol, "EXAM_GAP", 256)
    monkeypatch.setattr(protocol, "TWIN_SIZE", 4)
    for name, value in {"num_envs": 4, "width": 8, "epochs": 1}.items():
        monkeypatch.setitem(recipe.LEARNER, name, value)
    for chart in "radar", "curves", "seeds":
        monkeypatch.setattr(figures, chart, lambda rows: SimpleNamespace(render=lambda *kind: b""))
