"""The files that a trial's settings name: songs, runs, and the user's own modules."""

import ast
import hashlib
import importlib.util
import site
import sysconfig
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any, NamedTuple

from endless_hero.songs import files_of
from endless_hero.train.folders.named_paths import named_players, named_songs, named_values
from endless_hero.train.folders.shipped import find_run, require_run

_CODE_KEYS = ("env", "model", "curriculum", "metric", "player", "opponents")


class Input(NamedTuple):
    kind: str  # song, run or module
    name: str  # as the settings have it

    def files(self) -> tuple[Path, list[Path]]:
        """A path, and the files that matter. For a module, the folder that it is imported from."""
        if self.kind == "module":
            root = _import_root(self.name)
            return (root, sorted(_sources(root, self.name))) if root else (Path(), [])
        path = Path(self.name).expanduser().resolve()
        if self.kind == "song":
            return path, files_of(path)
        run = require_run(path if find_run(path) else self.name)
        return run.path, run.agent_files()

    def digest(self) -> str:
        """Of the files' contents alone, so that it stays the same when they move."""
        contents = (hashlib.sha256(path.read_bytes()).digest() for path in self.files()[1])
        return hashlib.sha256(b"".join(contents)).hexdigest()[:16]


def inputs_of(settings: Mapping[str, Any]) -> list[Input]:
    """A run that plays brings its own songs, rivals and core, but not the run that it began as."""
    found = [Input("song", name) for name in named_songs(settings)]
    for name in named_players(settings):
        if run := find_run(name):
            found += [Input("run", name), *inputs_of(run.record()["config"] | {"init_from": None})]
    if source := settings.get("init_from"):
        from endless_hero.train.runs.warm_start import inherited_settings

        found += [Input("run", source), *inputs_of(inherited_settings(settings))]
    classes = (name for name in named_values(settings, _CODE_KEYS) if ":" in name)
    packages = (name.partition(":")[0].partition(".")[0] for name in classes)
    found += [Input("module", name) for name in packages if _import_root(name)]
    return list(dict.fromkeys(found))


def _import_root(package: str) -> Path | None:
    """None for what is installed, which every machine has for itself."""
    ours = package in ("endless_hero", "__main__") or not package.isidentifier()
    if ours or not (spec := importlib.util.find_spec(package)):
        return None
    place = next(iter(spec.submodule_search_locations or [spec.origin or ""]))
    installed = [*site.getsitepackages(), site.getusersitepackages(), sysconfig.get_path("stdlib")]
    if not Path(place).exists() or any(map(Path(place).is_relative_to, installed)):
        return None
    return Path(place).parent


def _sources(root: Path, package: str) -> set[Path]:
    """A module or a package, with those beside it that it imports."""
    waiting, seen, sources = [package], {package}, set[Path]()
    while waiting:
        name = waiting.pop()
        for path in (*root.glob(f"{name}.py"), *root.glob(f"{name}/**/*.py")):
            sources.add(path)
            new = set(_imported(path)) - seen
            seen |= new
            waiting += (own for own in new if _import_root(own) == root)
    return sources


def _imported(path: Path) -> Iterator[str]:
    for node in ast.walk(ast.parse(path.read_bytes(), path)):
        if isinstance(node, ast.Import):
            yield from (alias.name.partition(".")[0] for alias in node.names)
        elif isinstance(node, ast.ImportFrom) and node.module and not node.level:
            yield node.module.partition(".")[0]
