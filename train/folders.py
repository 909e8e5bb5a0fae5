"""A folder of results that one process holds at a time, and whose files are written whole."""

import json
import os
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import filelock

from endless_hero.checks import UserError
from endless_hero.train.errors import TrainingFailed

_LOCK, _PARTIAL = ".lock", ".partial"


def require_format(path: Path, found: Any, known: int) -> None:
    if found != known:
        raise UserError(f"{path} has format {found!r}; this release reads format {known}")


def cannot_write(path: Path, error: OSError) -> TrainingFailed:
    return TrainingFailed(
        f"cannot write {path}: {error.strerror}. What was saved is intact, so you can resume"
    )


class Folder:
    def __init__(self, path: str | Path) -> None:
        self.path = Path(path)

    @contextmanager
    def claimed(self) -> Iterator[None]:
        """Hold the folder against other runs. The system lets go if this process is killed."""
        self.path.mkdir(parents=True, exist_ok=True)
        try:
            lock = filelock.FileLock(self.path / _LOCK).acquire(blocking=False)
        except filelock.Timeout:
            raise UserError(f"{self.path} is in use by a run that is still going") from None
        with lock:
            yield

    @property
    def is_empty(self) -> bool:
        return all(path.name in (_LOCK, _PARTIAL) for path in self.path.glob("*"))

    def write(self, name: str, content: bytes) -> Path:
        """Write a file whole or not at all."""
        path, partial = self.path / name, self.path / _PARTIAL
        try:
            path.parent.mkdir(exist_ok=True)
            with partial.open("wb") as file:
                file.write(content)
                file.flush()
                os.fsync(file.fileno())
            partial.replace(path)
        except OSError as error:
            partial.unlink(missing_ok=True)
            raise cannot_write(path, error) from None
        return path

    def write_json(self, name: str, document: Any) -> None:
        self.write(name, json.dumps(document, indent=2).encode() + b"\n")

    def read_json(self, name: str, known_format: int, keys: Sequence[str] = ()) -> dict[str, Any]:
        path = self.path / name
        try:
            document = json.loads(path.read_bytes())
            require_format(path, document["format"], known_format)
            return document | {key: document[key] for key in keys}
        except (json.JSONDecodeError, UnicodeDecodeError, KeyError, TypeError) as error:
            raise UserError(f"{path} is damaged: {error!r}") from None
