"""The one way in which stored documents carry a version, and are brought up to date."""

import json
import reprlib
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from numbers import Integral
from pathlib import Path
from typing import Any

from endless_hero.checks import UserError

Document = dict[str, Any]
Migration = Callable[[Document], Document]


@contextmanager
def reading(path: Path) -> Iterator[None]:
    """A stored document that lacks a key, or holds the wrong type, is named as damaged."""
    try:
        yield
    except UserError:
        raise
    except (KeyError, TypeError, AttributeError, ValueError) as error:
        raise UserError(f"{path} is damaged: {error!r}") from None


class Format:
    """A kind of stored document, with its migrations: from version 1 to 2, from 2 to 3, and so on.

    To change a format, add a migration. One that was released is never edited, and holds as
    literals any defaults that it fills in, since today's defaults may change.
    """

    def __init__(self, *migrations: Migration) -> None:
        self._migrations = migrations
        self.version = len(migrations) + 1

    def stamp(self, document: Mapping[str, Any]) -> Document:
        """The document, marked with the present version."""
        return {"format": self.version} | {k: v for k, v in document.items() if k != "format"}

    def dumps(self, document: Mapping[str, Any]) -> bytes:
        return json.dumps(self.stamp(document), indent=2).encode() + b"\n"

    def read(self, path: Path, keys: Sequence[str] = ()) -> Document:
        """A JSON file in the present version, whichever it has. It must hold all of `keys`."""
        with reading(path):
            document = self.upgrade(json.loads(path.read_bytes()), path)
            return document | {key: document[key] for key in keys}

    def upgrade(self, document: Mapping[str, Any], what: object = "it") -> Document:
        """A stamped document in the present version. `what` names it in the error."""
        return self.stamp(self.migrate(document, document.get("format"), what))

    def migrate(self, document: Mapping[str, Any], found: Any, what: object = "it") -> Document:
        """The same, for a document that keeps its version in some other way."""
        if not isinstance(found, Integral) or not 1 <= int(found) <= self.version:
            known = f"formats 1 to {self.version}" if self._migrations else "format 1"
            raise UserError(f"{what} has format {reprlib.repr(found)}; this release reads {known}")
        upgraded = dict(document)
        for migration in self._migrations[int(found) - 1 :]:
            upgraded = migration(upgraded)
        return upgraded
