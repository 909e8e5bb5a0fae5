"""A dataset's folder in Minari's HDF5 format. Only this module needs Minari."""

import io
import itertools
import pickle
import re
import shutil
import tempfile
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

import gymnasium as gym
import h5py
import minari
import numpy as np
from minari.data_collector import EpisodeBuffer
from minari.data_collector.callbacks import EpisodeMetadataCallback
from minari.dataset.minari_dataset import DATASET_ID_RE
from minari.dataset.minari_storage import MinariStorage
from minari.namespace import NAMESPACE_METADATA_FILENAME
from minari.storage import get_dataset_path

import endless_hero
from endless_hero.checks import Text, UserError, check, printable
from endless_hero.storage.files import write_whole
from endless_hero.storage.formats import Format
from endless_hero.storage.signals import termination_as_interrupt
from endless_hero.train.datasets.performances import Performance
from endless_hero.train.datasets.recording import Recording
from endless_hero.train.folders.folder import Folder

DATASET_FORMAT = Format()  # of our own table in Minari's metadata
MAX_OPTION_BYTES = 64_000  # HDF5 holds no larger attribute
_CHUNK_BYTES = 2**20


class Dataset:
    def __init__(self, name: str, path: Path, storage: MinariStorage) -> None:
        self._name, self._path, self._storage = name, path, storage
        self._episodes = self._steps = self._mistakes = 0
        self._file = storage.data_path / "main_data.hdf5"
        h5py.File(empty := io.BytesIO(), "w", track_order=True).close()
        self._file.write_bytes(empty.getvalue())

    def add(self, performance: Performance, recording: Recording) -> None:
        steps, number = recording.steps, self._episodes
        observations = steps["observations"]
        is_array = isinstance(observations, np.ndarray)
        stored = steps | {"observations": None} if is_array else steps
        options = dict(performance.options) or None
        for name, value in performance.options.items():
            if (size := np.asarray(value).nbytes) > MAX_OPTION_BYTES:
                raise UserError(
                    f"episode {number} has {size:,} bytes of {name}; "
                    f"Minari can store {MAX_OPTION_BYTES:,}"
                )
        _reserve(self._file, 2 * len(pickle.dumps((stored, options))))
        self._storage.update_episodes([EpisodeBuffer(number, performance.seed, options, **stored)])
        # Minari's only compression is JPEG. HDF5's is lossless, and its readers undo it unasked.
        _reserve(self._file, observations.nbytes * 101 // 100 if is_array else 0)
        with h5py.File(self._file, "a") as file:
            episode = file[f"episode_{number}"]
            episode.attrs.update({**EpisodeMetadataCallback()(steps), **performance.about})
            if is_array:
                rows = min(len(observations), max(1, _CHUNK_BYTES // observations[0].nbytes))
                chunks = rows, *observations.shape[1:]
                episode.create_dataset(
                    "observations", data=observations, chunks=chunks, compression="gzip"
                )
        self._episodes += 1
        self._steps += len(steps["rewards"])
        self._mistakes += int(steps["infos"]["mistake"].sum())

    def summary(self) -> dict[str, Any]:
        return {
            "dataset": self._name,
            "path": str(self._path),
            "episodes": self._episodes,
            "steps": self._steps,
            "mistaken_steps": self._mistakes,
            "bytes": sum(file.stat().st_size for file in self._path.glob("data/*")),
        }


def _reserve(path: Path, size: int) -> None:
    """HDF5 crashes when a write fails, so take the room first. It gives back what it leaves."""
    with path.open("ab") as file:
        file.writelines([bytes(_CHUNK_BYTES)] * (size // _CHUNK_BYTES + 2))


@contextmanager
def _partial_folder(root: Path) -> Iterator[Path]:
    """A hidden folder, which is removed even if this process is killed, by the next one."""
    for left in list(root.glob(".endless-hero-*.partial/dataset")):
        with suppress(UserError, OSError):  # it is in use, or is another user's
            with Folder(left.parent).claimed():
                pass
            shutil.rmtree(left.parent)
    try:
        with (
            termination_as_interrupt(),
            tempfile.TemporaryDirectory(".partial", ".endless-hero-", root) as partial,
            Folder(partial).claimed(),
        ):
            (folder := Path(partial) / "dataset").mkdir()
            yield folder
    except OSError as error:  # a failed write names no file
        raise OSError(error.errno, error.strerror, error.filename or str(root)) from None


@contextmanager
def new_dataset(
    name: str | None, directory: str | Path | None, env: gym.Env[Any, Any], about: Mapping[str, Any]
) -> Iterator[Dataset]:
    """It is written under a hidden name, so that it appears whole or not at all."""
    root = Path(get_dataset_path() if directory is None else directory).absolute()
    name = _free_name(root, about) if name is None else _check_name(root, name)
    root.mkdir(parents=True, exist_ok=True)
    with _partial_folder(root) as folder:
        storage = _new_storage(folder / "data", env)
        storage.update_metadata(_metadata(name, about))
        yield Dataset(name, root / name, storage)
        storage.update_metadata({"dataset_size": storage.get_size()})
        for namespace in reversed(Path(name).parents[:-1]):
            (root / namespace).mkdir(exist_ok=True)
            if not (mark := root / namespace / NAMESPACE_METADATA_FILENAME).exists():
                write_whole(mark, b"{}")
        folder.rename(root / name)


def _check_name(root: Path, name: str) -> str:
    parts = DATASET_ID_RE.fullmatch(check("name", name, Text()))
    if not parts or not parts["version"] or "//" in name:
        raise UserError(
            "a dataset's name must be like NAME-v0 or NAMESPACE/NAME-v0, in letters, digits, "
            f"- and _, not {name!r}"
        )
    if (root / name).exists():
        raise UserError(f"{root / name} exists; give another name, or remove it first")
    return name


def _free_name(root: Path, about: Mapping[str, Any]) -> str:
    words = about["env"].rpartition(":")[2], Path(about["player"]).name[-60:]
    stem = "-".join(re.findall(r"\w+", re.sub(r"-v\d+\b", "", " ".join(words)))).lower()
    names = (f"{stem}-v{version}" for version in itertools.count())
    return next(name for name in names if not (root / name).exists())


def _new_storage(path: Path, env: gym.Env[Any, Any]) -> MinariStorage:
    assert env.spec is not None
    try:
        env.spec.to_json()  # Minari would only warn, and store an env that cannot be made again
        spaces = env.observation_space, env.action_space
        return MinariStorage.new(path, *spaces, env.spec, "hdf5", jpeg_encoding=False)
    except (TypeError, ValueError, NotImplementedError) as error:
        raise UserError(
            f"Minari cannot store the env {env.spec.id}, whose spaces must be Gymnasium's own and "
            f"whose songs and opponents must be given by name: {error}"
        ) from None


def _metadata(name: str, about: Mapping[str, Any]) -> dict[str, Any]:
    player = printable(about["player"])
    description = f"{player} on {about['env']}, with mistakes on {about['mistakes']:.2%} of steps."
    return {
        "dataset_id": name,
        "minari_version": minari.__version__,
        "algorithm_name": player,
        "description": description + " It used privileged information." * about["privileged"],
        "endless_hero": DATASET_FORMAT.stamp({"release": endless_hero.__version__, **about}),
    }
