"""The one error that song files raise."""

import re
from pathlib import Path

from endless_hero.checks import UserError

# Control codes, line separators, changes of writing direction, and undecodable bytes of a path.
_UNPRINTABLE = re.compile(r"[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")

NO_LEAD_GUITAR = "the song has no lead guitar"


def printable(text: str) -> str:
    """Text from a file or its name, with nothing left that a terminal would act on."""
    return _UNPRINTABLE.sub(lambda found: ascii(found[0])[1:-1], text)


class SongError(UserError):
    """A song that cannot be loaded or played: its file, the cause, and the line if there is one."""

    def __init__(self, path: Path, cause: str, line: int | None = None) -> None:
        super().__init__(path, cause, line)
        self.path, self.cause, self.line = path, cause, line

    def __str__(self) -> str:
        line = f", line {self.line}" if self.line else ""
        return printable(f"{self.path}{line}: {self.cause}")
