"""Naming and writing files. None is left half written, and none is overwritten unasked."""

import itertools
import os
import time
from collections.abc import Iterator
from contextlib import ExitStack
from pathlib import Path

from endless_hero.checks import UserError


def write_whole(path: Path, content: bytes) -> None:
    """Replace a file whole or not at all, even if the disk fills or the power fails."""
    partial = path.with_name(f".{path.name}.partial")
    path.parent.mkdir(parents=True, exist_ok=True)
    try:
        with partial.open("wb") as file:
            file.write(content)
            file.flush()
            os.fsync(file.fileno())
        partial.replace(path)
    except OSError as error:  # a failed write names no file
        raise OSError(error.errno, error.strerror, str(path)) from None
    finally:
        partial.unlink(missing_ok=True)


def beside(folder: Path, name: str) -> Path:
    """A path that a file in `folder` names."""
    return (Path.home() / name[2:]) if name.startswith("~/") else folder / name


def dated_paths(folder: Path, name: str, suffix: str = "", mark: str = "-") -> Iterator[Path]:
    """Paths named for the present time, and then numbered, for the caller to take a free one."""
    stem = f"{time.strftime('%Y%m%d-%H%M%S')}-{name}"
    for copy in itertools.count(1):
        yield folder / f"{stem}{f'{mark}{copy}' * (copy > 1)}{suffix}"


def require_new(path: Path, overwrite: bool) -> None:
    """Call this before the work, so that it is not done in vain."""
    if path.exists() and not path.is_file():
        raise UserError(f"{path} is a folder or a device; name a file")
    if path.exists() and not overwrite:
        raise UserError(f"{path} exists; name another file, or add --overwrite")
    path.parent.mkdir(parents=True, exist_ok=True)


def write_new(path: Path, content: bytes, overwrite: bool) -> None:
    with ExitStack() as undo:
        if not overwrite:
            path.touch(exist_ok=False)
            undo.callback(path.unlink)
        write_whole(path.resolve(), content)
        undo.pop_all()
