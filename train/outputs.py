"""Files that a user names for a result. None is overwritten unasked."""

from pathlib import Path

from endless_hero.checks import UserError


def require_new(path: Path, overwrite: bool) -> None:
    """Call this before the work, so that it is not done in vain."""
    if path.is_dir():
        raise UserError(f"{path} is a folder; name a file")
    if path.exists() and not overwrite:
        raise UserError(f"{path} exists; name another file, or add --overwrite")
    path.parent.mkdir(parents=True, exist_ok=True)


def write_new(path: Path, content: bytes, overwrite: bool) -> None:
    with path.open("wb" if overwrite else "xb") as file:
        file.write(content)
