"""What a trial's settings name: songs, runs, and the user's own code."""

import hashlib
from collections.abc import Mapping
from pathlib import Path
from typing import Any, NamedTuple

from endless_hero.songs import files_of
from endless_hero.train.folders.named_paths import named_players, named_songs
from endless_hero.train.folders.own_code import Code, code_of
from endless_hero.train.folders.shipped import find_run, require_run


class Input(NamedTuple):
    kind: str  # song, run or module
    name: str  # as the settings have it

    def files(self) -> tuple[Path, list[Path]]:
        """The path of a song or a run, and the files that matter."""
        path = Path(self.name).expanduser().resolve()
        if self.kind == "song":
            return path, files_of(path)
        run = require_run(path if find_run(path) else self.name)
        return run.path, run.agent_files()

    def digest(self) -> str:
        """Of the files' contents alone, so that it stays the same when they move."""
        contents = (hashlib.sha256(path.read_bytes()).digest() for path in self.files()[1])
        return hashlib.sha256(b"".join(contents)).hexdigest()[:16]


def inputs_of(settings: Mapping[str, Any]) -> tuple[list[Input], dict[str, Code]]:
    """A run that plays brings its own songs, rivals and core, but not the run that it began as."""
    found, code = [Input("song", name) for name in named_songs(settings)], code_of(settings)
    runs = {
        name: run.record()["config"] | {"init_from": None}
        for name in named_players(settings)
        if (run := find_run(name))
    }
    if source := settings.get("init_from"):
        from endless_hero.train.runs.warm_start import inherited_settings

        runs[source] = runs.get(source) or inherited_settings(settings)
    for name, brought in runs.items():
        their_files, their_code = inputs_of(brought)
        found, code = [*found, Input("run", name), *their_files], their_code | code
    return list(dict.fromkeys(found)), code
