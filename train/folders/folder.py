"""A folder of results that one process holds at a time, and whose files are written whole."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import filelock

from endless_hero.checks import UserError
from endless_hero.storage.files import write_whole
from endless_hero.storage.formats import Format
from endless_hero.train.errors import TrainingFailed

LEASE_SECONDS = 15


@contextmanager
def writing(path: Path) -> Iterator[Path]:
    try:
        yield path
    except OSError as error:
        raise TrainingFailed(
            f"cannot write {path}: {error.strerror}. What was saved is intact, so you can resume"
        ) from None


class Folder:
    def __init__(self, path: str | Path) -> None:
        self.path = Path(path)

    @contextmanager
    def claimed(self) -> Iterator[None]:
        """Hold the folder against other runs. The hold ends if this process is killed."""
        self.path.mkdir(parents=True, exist_ok=True)
        try:
            lock = self._lock()
        except filelock.Timeout:
            raise UserError(f"{self.path} is in use by a run that is still going") from None
        with lock:
            yield

    def _lock(self) -> filelock.AcquireReturnProxy:
        try:
            return filelock.FileLock(self.path / ".lock", fallback_to_soft=False).acquire(timeout=0)
        except filelock.Timeout:
            raise
        except OSError:
            # The disk has no flock. filelock's own fallback would outlast a job that was killed on
            # another node, whereas a lease passes on once its holder has stopped renewing it.
            lease = filelock.SoftFileLease(self.path / ".lease", lease_duration=LEASE_SECONDS)
            return lease.acquire(timeout=1.5 * LEASE_SECONDS)

    def holds_only(self, name: str) -> bool:
        """Hidden files, such as our lock, do not count."""
        return all(path.name == name for path in self.path.glob("[!.]*"))

    def require_room(self, complaint: str, mark: str = "", beside: str = "") -> None:
        """Refuse a place that holds other people's files.

        A folder with the file `mark` in it is ours already, and `beside` is no obstacle.
        """
        ours = bool(mark) and any(self.path.glob(mark))
        if self.path.is_file() or not (ours or self.holds_only(beside)):
            raise UserError(f"{self.path} {complaint}")

    def write(self, name: str, content: bytes) -> Path:
        with writing(self.path / name) as path:
            write_whole(path, content)
        return path

    def write_json(self, name: str, file_format: Format, document: Mapping[str, Any]) -> Path:
        return self.write(name, file_format.dumps(document))
