"""The user's own code that settings name: its digest, and taking it to a worker."""

import dataclasses
import hashlib
import pickle
import sys
import warnings
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NamedTuple

import gymnasium as gym
from gymnasium.envs.registration import EnvSpec

from endless_hero.checks import UserError
from endless_hero.train import plugins
from endless_hero.train.folders import trust
from endless_hero.train.provenance.files import import_root, is_installed, read_package

INSTALLED = "installed-"  # begins the digest of a library's code
_LIBRARIES = ("endless_hero", "gymnasium")  # whose ids every process knows


class Code(NamedTuple):
    live: str  # the digest of the part that has no file, if any
    packages: list[str]
    digest: str
    stale: list[Path]  # edited since this process imported them

    @classmethod
    def read(cls, live: str, packages: list[str]) -> "Code":
        files = list(map(read_package, packages))
        digest = live + "".join(digest for digest, _ in files)
        if live:
            digest = hashlib.sha256(digest.encode()).hexdigest()[:16]
        if packages and all(map(is_installed, packages)):
            digest = INSTALLED + digest
        return cls(live, packages, digest, [path for _, stale in files for path in stale])


_HELD: dict[str, Code] = {}


def code_of(
    settings: Mapping[str, Any], keys: tuple[str, ...] = trust.CODE_KEYS
) -> dict[str, Code]:
    """By name. This imports nothing, and leaves out what cannot be found."""
    names = [*trust.named_code(settings, keys), settings.get("env") or ""]
    return {name: code for name in names if (code := _HELD.get(name) or _read(name))}


def _read(name: str) -> Code | None:
    if (value := _live_value(name)) is None:
        package = _package(name)
        return Code.read("", [package]) if ":" in name and import_root(package) else None
    live, packages = plugins.read(value)
    if isinstance(entry := getattr(value, "entry_point", None), str):
        packages = {*packages, _package(entry)}
    return Code.read(live, sorted(packages))


def _package(name: str) -> str:
    return name.partition(":")[0].partition(".")[0]


def _live_value(name: str) -> Any:
    """What another process could not import: a class or an object, or an id's registration."""
    attribute = name.removeprefix("__main__:")
    if plugins.registered(name) or ":" in attribute:
        return plugins.registered(name)
    if (spec := gym.registry.get(attribute)) is None:
        return plugins.attribute_of(sys.modules["__main__"], attribute) if ":" in name else None
    entry = spec.entry_point or spec.vector_entry_point
    if _package(entry if isinstance(entry, str) else entry.__module__) in _LIBRARIES:
        return None
    return dataclasses.replace(spec, entry_point=_live_value(str(entry)) or spec.entry_point)


def digests(code: Mapping[str, Code]) -> dict[str, str]:
    return {name: own.digest for name, own in code.items()}


def edited(stored: Mapping[str, str], code: Mapping[str, Code]) -> list[str]:
    return [name for name, own in code.items() if stored.get(name, own.digest) != own.digest]


def staleness(code: Mapping[str, Code]) -> str | None:
    files = dict.fromkeys(str(path) for own in code.values() for path in own.stale)
    if not files:
        return None
    advice = "reload it with importlib.reload, or start Python again"
    return f"what Python has imported is not what {', '.join(files)} now says: {advice}"


def require_unedited(record: Mapping[str, Any], run: Path) -> None:
    """To play old weights with new code takes more than having named that code."""
    if names := edited(record["code"], code_of(record["config"], trust.PLAYING_KEYS)):
        change = f"the code of {', '.join(names)} has changed since {run} was trained"
        if not all(map(trust.is_trusted, names)):
            raise UserError(f"{change}. To use it as it now is, {trust.how_to_trust(names)}")
        warnings.warn(change, stacklevel=1)


@contextmanager
def holding(code: Mapping[str, Code]) -> Iterator[None]:
    """Work that has begun goes on with the code that it has loaded, whatever is edited."""
    before = dict(_HELD)
    _HELD.update(code)
    try:
        yield
    finally:
        _HELD.clear()
        _HELD.update(before)


def pack(code: Mapping[str, Code]) -> bytes:
    import cloudpickle

    values = {name: _live_value(name) for name, own in code.items() if own.live}
    try:
        return cloudpickle.dumps((code, values, trust.NAMED, trust.trusted()))
    except (TypeError, pickle.PicklingError) as error:
        raise UserError(
            f"cannot send {', '.join(values)} to a worker: {error}; use workers=0"
        ) from None


def unpack(packed: bytes) -> dict[str, Code]:
    """In a worker, whose files may be later ones than those that the study began with."""
    code, values, named, trusted = pickle.loads(packed)
    trust.NAMED.update(named)
    trust.TRUSTED.update(trusted)
    for name, value in values.items():
        if isinstance(value, EnvSpec):
            gym.registry[value.id] = value
        else:
            plugins.REGISTERED[name] = value
    here = {name: Code.read(own.live, own.packages) for name, own in code.items()}
    if names := edited(digests(code), here):
        raise UserError(
            f"the code of {', '.join(names)} is not what the study began with: run it again"
        )
    return here
