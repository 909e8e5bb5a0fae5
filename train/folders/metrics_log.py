"""metrics.jsonl: a row for each update, appended as the run goes."""

import json
import os
from collections.abc import Mapping
from numbers import Real
from pathlib import Path

from endless_hero.checks import UserError
from endless_hero.storage.files import write_whole
from endless_hero.train.folders.folder import writing

Row = dict[str, float]


class MetricsLog:
    def __init__(self, path: Path) -> None:
        self.path = path

    def append(self, row: Mapping[str, float]) -> None:
        _append(self.path, json.dumps(row).encode() + b"\n")

    def sync(self) -> None:
        """Before a checkpoint, or a power cut could leave fewer rows than that counts on."""
        with writing(self.path), self.path.open("ab") as file:
            os.fsync(file.fileno())

    def rows(self, through: int | None = None) -> list[Row]:
        """The rows up to a step that the run is known to have logged, or else all whole ones."""
        return self._read(through)[0]

    def rewind(self, step: int) -> None:
        """Set aside the rows after a step, as the run is about to write them again."""
        rows, later = self._read(step)
        if later:
            aside = self.path.with_suffix(".rewound.jsonl")
            _append(aside, b"".join(line.rstrip() + b"\n" for line in later))
        with writing(self.path):
            write_whole(self.path, "".join(json.dumps(row) + "\n" for row in rows).encode())

    def _read(self, through: int | None) -> tuple[list[Row], list[bytes]]:
        lines = self.path.read_bytes().splitlines(keepends=True) if self.path.exists() else []
        rows: list[Row] = []
        for number, line in enumerate(lines):
            reached = rows[-1]["step"] if rows else 0
            if reached == through:
                return rows, lines[number:]
            if row := _parse(line, reached):
                rows.append(row)
            # A run that was killed, or is still going, may not have finished its last line.
            elif line.strip() and (through is not None or line.endswith(b"\n")):
                raise UserError(f"{self.path} is damaged: line {number + 1} is not the next row")
        if through and not (rows and rows[-1]["step"] == through):
            raise UserError(f"{self.path} is damaged: it lacks the row of step {through:,}")
        return rows, []


def _append(path: Path, content: bytes) -> None:
    with writing(path), path.open("ab") as file:
        file.write(content)


def _parse(line: bytes, after_step: float) -> Row | None:
    try:
        row = json.loads(line)
        is_row = all(isinstance(own, Real) for own in row.values()) and "episodes" in row
        return row if is_row and row["step"] > after_step else None
    except (ValueError, AttributeError, KeyError):
        return None
