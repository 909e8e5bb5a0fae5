import importlib

import pytest


@pytest.mark.parametrize("package", ["", ".bots", ".curricula", ".proofs", ".songs", ".suite"])
def test_every_exported_name_exists(package):
    module = importlib.import_module(f"endless_hero{package}")
    assert [name for name in module.__all__ if not hasattr(module, name)] == []
