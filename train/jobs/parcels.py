"""Running a trial on a machine that shares no disk: its files travel there, and its run back."""

import importlib
import json
import os
import sys
import tempfile
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NamedTuple

from endless_hero.checks import UserError
from endless_hero.train.folders.named_paths import Moves, after_moves
from endless_hero.train.folders.run_folder import RunFolder
from endless_hero.train.jobs.inputs import Input
from endless_hero.train.jobs.trials import Trial, run_trial
from endless_hero.train.provenance.files import sources

MAX_PARCEL_BYTES = 2**31

Files = dict[str, bytes]


class Parcel(NamedTuple):
    source: Input
    place: str  # of the song, the run or the modules' folder, among the files
    files: Files


def pack(source: Input) -> Parcel:
    if source.kind == "module":
        paths = sources(source.name).items()
        return Parcel(source, ".", {place.as_posix(): own.read_bytes() for place, own in paths})
    path, files = source.files()
    if (size := sum(own.stat().st_size for own in files)) > MAX_PARCEL_BYTES:
        raise UserError(
            f"{source.name} has {size / 2**30:.1f} GiB to send to the cluster; "
            f"the limit is {MAX_PARCEL_BYTES // 2**30} GiB"
        )
    root = Path(os.path.commonpath([own.parent for own in (path, *files)]))
    return Parcel(source, path.relative_to(root).as_posix(), _read_files(root, files))


def _read_files(root: Path, paths: Iterable[Path]) -> Files:
    return {path.relative_to(root).as_posix(): path.read_bytes() for path in paths}


def write_files(root: Path, files: Files) -> None:
    for name, content in files.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_bytes(content)


def run_with_parcels(trial: Trial, home: Path, *parcels: Parcel) -> tuple[dict[str, Any], Files]:
    """The result, and the files of the trial's folder as they are to be at `home`."""
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as scratch:
        places = {}
        for number, parcel in enumerate(parcels):
            write_files(Path(scratch, str(number)), parcel.files)
            places[parcel.source] = str(Path(scratch, str(number), parcel.place))
        moves = [[own.name, place] for own, place in places.items() if own.kind != "module"]
        for place in (place for own, place in places.items() if own.kind == "run"):
            _note_moves(RunFolder(place), moves)
        path = Path(scratch, trial.id)
        with _importable([place for own, place in places.items() if own.kind == "module"]):
            result = run_trial(trial.with_settings(**after_moves(trial.settings, moves)), path)
        back = [[new, old] for old, new in moves]
        _note_moves(RunFolder(path), back)
        plain = (own for own in path.rglob("*") if own.is_file() and not own.is_symlink())
        files = _read_files(path, plain)
    if "summary.json" in files:  # it names its folder and its songs
        summary = json.loads(files["summary.json"])
        summary = after_moves(summary, [[str(path), str(home)], *back], only_named=False)
        files["summary.json"] = json.dumps(summary, indent=2).encode() + b"\n"
    return result, files


def _note_moves(run: RunFolder, moves: Moves) -> None:
    if moves and run.record_path.exists():
        record = run.record(moves)
        run.write_record(record["id"], **record)


@contextmanager
def _importable(folders: Sequence[str]) -> Iterator[None]:
    """The worker goes on to other trials, so it then forgets what it imported from them."""
    before = list(sys.path)
    sys.path[:0] = folders
    importlib.invalidate_caches()
    try:
        yield
    finally:
        sys.path[:] = before
        for name, module in list(sys.modules.items()):
            if str(getattr(module, "__dict__", {}).get("__file__")).startswith(tuple(folders)):
                del sys.modules[name]
