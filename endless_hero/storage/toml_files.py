"""Reading the TOML files that users write: settings, sweeps and the like."""

import re
import tomllib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from endless_hero.checks import UserError
from endless_hero.storage.decoding import decode_text
from endless_hero.storage.formats import Format

MAX_BYTES = 2**22


@contextmanager
def blaming(place: str | Path) -> Iterator[None]:
    """Put a file's or a key's name before any mistake that is found inside."""
    try:
        yield
    except ValueError as error:
        raise UserError(f"{place}: {error}") from None


def read_toml(path: Path, file_format: Format) -> dict[str, Any]:
    """The file's tables, less its `format`, which is 1 unless it says otherwise."""
    if not path.is_file():
        raise UserError(f"{path} is not a file")
    if path.stat().st_size > MAX_BYTES:
        raise UserError(f"{path} is larger than {MAX_BYTES // 2**20} MiB, the limit for settings")
    with blaming(path):
        document = _parse(decode_text(path.read_bytes()))
        if not document:
            raise UserError("it holds no settings")
        return file_format.migrate(document, document.pop("format", 1))


def _parse(text: str) -> dict[str, Any]:
    """An error quotes its line, in which a space that only looks like one is spelt out."""
    try:
        return tomllib.loads(text)
    except tomllib.TOMLDecodeError as error:
        lines, place = text.split("\n"), re.search(r"at line (\d+)", str(error))
        line = lines[int(place[1]) - 1 if place else -1]
        raise UserError(f"this is not TOML: {error}: {line[:100]!r}") from None
