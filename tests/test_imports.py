"""Imports point one way. This reads the source, so it also sees those inside functions."""

import ast
import tomllib
from pathlib import Path

import pytest

ROOT = Path(__file__).parent.parent
FORBIDDEN = {
    "endless_hero": (
        "endless_hero.train",
        "endless_hero.models",
        "endless_hero.curricula",
        "torch",
    ),
    "curricula": ("endless_hero.train", "endless_hero.models", "endless_hero.cli", "torch"),
    "models": ("endless_hero", "gymnasium"),
    "train": ("endless_hero.cli",),
}
MODELS_MAY_USE = ("endless_hero.models", "endless_hero.checks")


def imported(nodes):
    for node in nodes:
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            assert not node.level, "a relative import would hide its direction"
            yield from (f"{node.module}.{alias.name}" for alias in node.names)


def within(name, packages):
    return any(f"{name}.".startswith(f"{package}.") for package in packages)


@pytest.mark.parametrize("folder", FORBIDDEN)
def test_a_folder_imports_only_what_is_below_it(folder):
    wrong, paths = [], sorted((ROOT / folder).rglob("*.py"))
    for path in paths:
        tree = ast.parse(path.read_bytes())
        # The command line reaches everything, but only once a command runs.
        nodes = tree.body if path.parent.name == "cli" else ast.walk(tree)
        wrong += [
            f"{path.relative_to(ROOT)}: {name}"
            for name in imported(nodes)
            if within(name, FORBIDDEN[folder])
            and not (folder == "models" and within(name, MODELS_MAY_USE))
        ]
    assert paths and not wrong


def test_the_wheel_lists_every_package():
    listed = tomllib.loads((ROOT / "pyproject.toml").read_text())["tool"]["setuptools"]["packages"]
    folders = (path.parent for name in FORBIDDEN for path in (ROOT / name).rglob("__init__.py"))
    found = {".".join(folder.relative_to(ROOT).parts) for folder in folders}
    assert {
        name if within(name, ["endless_hero"]) else f"endless_hero.{name}" for name in found
    } <= set(listed)
