"""Results on disk and in the package, gathered by entrant: one agent, trained in one way."""

import dataclasses
import hashlib
import json
import time
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from importlib import resources
from pathlib import Path
from typing import Any

from endless_hero.checks import Choice, Number, Table, Text, UserError, Whole, check
from endless_hero.options import OBS_TYPES
from endless_hero.storage.files import write_whole
from endless_hero.storage.formats import Format
from endless_hero.suite import protocol
from endless_hero.suite.skills import SKILLS, find_skill

MARK = "suite.json"
FOLDER_FORMAT, RUN_FORMAT, REFERENCE_FORMAT = Format(), Format(), Format()
NO_BUDGET = "unbudgeted"  # the tier of a policy that was only scored

Figures = dict[str, Any]
# What a run that failed counts as.
_NO_CLIMB = {"reach": 0, "passes": [], "carry": 0.0, "unstruck": [], "steps": 0, "seconds": 0.0}
_NO_TWIN = {"twin": 0.0}
_COUNT, _MASTERY = Whole(0, 10**12), Number(-100, 1)
_DAMAGE = json.JSONDecodeError, UnicodeDecodeError, KeyError, TypeError, AttributeError, ValueError


def _digest(value: Any) -> str:
    return hashlib.sha256(json.dumps(value, sort_keys=True).encode()).hexdigest()[:8]


@dataclass(frozen=True)
class Entry:
    """All that an entrant's runs have in common."""

    name: str
    tier: str
    obs_type: str
    settings: Mapping[str, Any] = field(default_factory=dict)

    def __post_init__(self) -> None:
        check("name", self.name, Text())
        check("tier", self.tier, Choice((*protocol.TIERS, NO_BUDGET)))
        check("obs_type", self.obs_type, OBS_TYPES)
        try:
            json.dumps(check("settings", self.settings, Table()))
        except TypeError as error:
            raise UserError(f"settings must be numbers, text, lists or tables: {error}") from None

    @property
    def digest(self) -> str:
        return _digest(dataclasses.asdict(self))

    def run_id(self, skill: str, seed: int, twin: bool = False) -> str:
        return f"{skill}{'-twin' * twin}-{seed}-{self.digest}"

    def describe_run(self, skill: str, seed: int) -> dict[str, Any]:
        """What a run's file holds besides its figures."""
        entry, date = dataclasses.asdict(self), time.strftime("%Y-%m-%d %H:%M", time.gmtime())
        return {"suite": protocol.NAME, "entry": entry, "skill": skill, "seed": seed, "date": date}


@dataclass
class Entrant:
    """`climbs` and `twins` hold each run's figures, by skill and then by seed."""

    entry: Entry
    is_reference: bool = False
    climbs: dict[str, dict[int, Figures]] = field(default_factory=dict)
    twins: dict[str, dict[int, Figures]] = field(default_factory=dict)
    code: str = ""
    """A digest of the user's own code."""
    date: str = ""
    """When its latest run began, in UTC."""
    core_fault: str | None = None
    """Why its core fails `check_core`."""

    def add(self, skill: str, seed: int, figures: Figures) -> None:
        """A run that it already has, from a copy of a folder, counts once."""
        _check_figures(figures)
        kind = self.twins if "twin" in figures else self.climbs
        runs = kind.setdefault(find_skill(skill).name, {})
        if not same_figures(runs.setdefault(check("seed", seed, protocol.SEED), figures), figures):
            raise UserError(
                f"{self.entry.name} has another result on {skill} for seed {seed} in an earlier "
                "folder: report the folders apart, or run one of them under another name"
            )

    def add_stored(self, run_id: str, run: Mapping[str, Any]) -> None:
        """A run's file, which holds its figures or its error."""
        nothing = _NO_TWIN if "-twin-" in run_id else _NO_CLIMB
        figures = run.get("figures") or {**nothing, "error": str(run["error"])}
        self.add(run["skill"], run["seed"], figures)
        self.date = max(self.date, run.get("date", ""))
        self.core_fault = self.core_fault or run.get("core_fault")

    def _every_run(self) -> Iterator[tuple[str, int, Figures]]:
        for suffix, kind in ("", self.climbs), ("'s twin", self.twins):
            for skill, runs in kind.items():
                yield from ((skill + suffix, seed, figures) for seed, figures in runs.items())

    @property
    def privileged(self) -> bool:
        return any(figures.get("privileged") for _, _, figures in self._every_run())

    @property
    def failures(self) -> list[dict[str, Any]]:
        return [
            {"id": f"{skill}, seed {seed}", "error": figures["error"]}
            for skill, seed, figures in self._every_run()
            if "error" in figures
        ]

    def runs(self, skill: str) -> list[Figures]:
        return [figures for _, figures in sorted(self.climbs.get(skill, {}).items())]

    def reach(self, skill: str) -> list[int]:
        """For each seed, in order."""
        return [figures["reach"] for figures in self.runs(skill)]

    @property
    def score(self) -> float | None:
        """None unless it has all seven skills."""
        whole = self.climbs.keys() == SKILLS.keys()
        return protocol.score_of(map(self.reach, SKILLS)) if whole else None

    def summary(self) -> dict[str, Any]:
        skills = {
            name: {"unit": skill.unit, "seeds": sorted(runs), "reach": self.reach(name)}
            for name, skill in SKILLS.items()
            if (runs := self.climbs.get(name))
        }
        entry = dataclasses.asdict(self.entry)
        marks = {name: getattr(self, name) for name in ("privileged", "core_fault", "failures")}
        return {"suite": protocol.NAME, **entry, "score": self.score, "skills": skills, **marks}


def same_figures(one: Figures, other: Figures) -> bool:
    """Whatever time they took."""
    unmarked = {"privileged": False}
    return unmarked | one | {"seconds": 0} == unmarked | other | {"seconds": 0}


def _check_figures(figures: Figures) -> None:
    if "twin" in figures:
        check("twin", figures["twin"], _MASTERY)
        return
    check("reach", figures["reach"], _COUNT)
    check("carry", figures["carry"], _MASTERY)
    check("seconds", figures["seconds"], Number(0, 10**12))
    for name in "steps", "parameters", "state_size":
        check(name, figures.get(name) or 0, _COUNT)
    for step, size in figures["passes"]:
        check("a pass's step", step, _COUNT), check("a pass's size", size, _COUNT)
    for lane in figures["unstruck"]:
        check("a lane", lane, Text())


def _write_json(path: Path, document: Mapping[str, Any]) -> None:
    write_whole(path, json.dumps(document, indent=2).encode() + b"\n")


def is_suite_folder(path: Path) -> bool:
    return (path / MARK).is_file()


def open_folder(path: Path) -> None:
    """Make it a suite's folder, unless it holds other people's files."""
    if is_suite_folder(path):
        _read(path / MARK, FOLDER_FORMAT)
    elif path.is_file() or any(path.glob("[!.]*")):
        raise UserError(f"{path} is neither empty nor a suite's: choose another folder")
    else:
        _write_json(path / MARK, FOLDER_FORMAT.stamp({"suite": protocol.NAME}))


def save_run(folder: Path, entry: Entry, skill: str, seed: int, figures: Figures) -> Path:
    """Beside the results of the job runner, and in their form. Nothing is overwritten."""
    _check_figures(figures)
    open_folder(folder)
    path = folder / "results" / f"{entry.run_id(skill, seed, 'twin' in figures)}.json"
    if path.exists():
        raise UserError(
            f"{folder} already has {entry.name}'s result on {skill} for seed {seed}: "
            "choose another name, seed or folder"
        )
    _write_json(path, RUN_FORMAT.stamp(entry.describe_run(skill, seed) | {"figures": figures}))
    return path


def saved_runs(folder: Path, entry: Entry, skill: str, seeds: Iterable[int]) -> dict[int, Figures]:
    paths = {seed: folder / "results" / f"{entry.run_id(skill, seed)}.json" for seed in seeds}
    return {seed: _read(own, RUN_FORMAT)["figures"] for seed, own in paths.items() if own.exists()}


def _read(path: Any, file_format: Format) -> dict[str, Any]:
    try:
        document = file_format.upgrade(json.loads(path.read_bytes()), path)
    except UserError:
        raise
    except _DAMAGE as error:
        raise UserError(f"{path} is damaged: {error!r}") from None
    if document.get("suite", protocol.NAME) != protocol.NAME:
        raise UserError(f"{path} is of the suite {document['suite']!r}, not {protocol.NAME}")
    return document


def read_entrants(folders: Iterable[Path]) -> list[Entrant]:
    """Runs are merged if they share an entry, and the user's own code was the same."""
    entrants: dict[str, Entrant] = {}
    for folder in folders:
        if not is_suite_folder(folder):
            raise UserError(f"{folder} is not a suite's folder: it has no {MARK}")
        _read(folder / MARK, FOLDER_FORMAT)
        for path in sorted(folder.glob("results/[!.]*.json")):
            if not (run := _read(path, RUN_FORMAT)).keys() & {"figures", "error"}:
                continue  # it has yet to end
            try:
                entry = Entry(**run["entry"])
                code = _digest(run["inputs"]) if run.get("inputs") else ""
                entrant = entrants.setdefault(entry.digest + code, Entrant(entry, code=code))
                entrant.add_stored(path.stem, run)
            except UserError as error:
                raise UserError(f"{path}: {error}") from None
            except _DAMAGE as error:
                raise UserError(f"{path} is damaged: {error!r}") from None
    return sorted(entrants.values(), key=lambda entrant: entrant.entry.name)


def reference() -> list[Entrant]:
    """The built-in cores' results, which ship with the package."""
    entrants = []
    for path in sorted((resources.files(__package__) / "reference").iterdir(), key=str):
        if path.name.endswith(".json"):
            document = _read(path, REFERENCE_FORMAT)
            entrants.append(Entrant(Entry(**document["entry"]), is_reference=True))
            for run in document["runs"]:
                entrants[-1].add(**run)
    return entrants
