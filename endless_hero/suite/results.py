"""Results on disk and in the package, gathered by entrant: one agent, trained in one way."""

import hashlib
import json
import time
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from statistics import fmean
from typing import Any

from endless_hero.checks import Choice, Number, Table, Text, UserError, check
from endless_hero.options import OBS_TYPES
from endless_hero.storage.files import write_whole
from endless_hero.storage.formats import Format, reading
from endless_hero.storage.toml_files import blaming
from endless_hero.suite import protocol
from endless_hero.suite.suites import MEMORY, Figures, Suite, find_suite

MARK = "suite.json"
FOLDER_FORMAT, RUN_FORMAT, REFERENCE_FORMAT = Format(), Format(), Format()
NO_BUDGET = "unbudgeted"  # the tier of a policy that was only scored

_UNTRIED: Figures = {"settings": {}, "score": None, "failed": 0, "chosen": False}
_NO_TWIN = {"twin": 0.0}  # what one that failed counts as


def _digest(value: Any) -> str:
    return hashlib.sha256(json.dumps(value, sort_keys=True).encode()).hexdigest()[:8]


@dataclass(frozen=True)
class Entry:
    """All that an entrant's runs have in common."""

    name: str
    tier: str
    obs_type: str
    settings: Mapping[str, Any] = field(default_factory=dict)
    suite: Suite = field(default=MEMORY, repr=False)

    def __post_init__(self) -> None:
        check("name", self.name, Text())
        check("tier", self.tier, Choice((*self.suite.tiers, NO_BUDGET)))
        check("obs_type", self.obs_type, OBS_TYPES)
        try:
            json.dumps(check("settings", self.settings, Table()))
        except TypeError as error:
            raise UserError(f"settings must be numbers, text, lists or tables: {error}") from None

    @classmethod
    def read(cls, document: Mapping[str, Any]) -> "Entry":
        return cls(**document["entry"], suite=find_suite(document["suite"]))

    def stored(self) -> dict[str, Any]:
        return {name: getattr(self, name) for name in ("name", "tier", "obs_type", "settings")}

    @property
    def digest(self) -> str:
        return _digest(self.stored())

    @property
    def rewards(self) -> str:
        return "late" if self.settings.get("rewards") == "late" else "now"

    @property
    def steps(self) -> int:
        return 0 if self.tier == NO_BUDGET else self.suite.tiers[self.tier].steps

    def run_id(self, task: str, seed: int, twin: bool = False) -> str:
        return f"{task}{'-twin' * twin}-{seed}-{self.digest}"

    def describe_run(self, task: str, seed: int) -> dict[str, Any]:
        """What a run's file holds besides its figures."""
        suite, date = self.suite, time.strftime("%Y-%m-%d %H:%M", time.gmtime())
        run = {suite.noun: task, "seed": seed, "date": date}
        return {"suite": suite.name, "entry": self.stored(), **run}


@dataclass
class Entrant:
    """`climbs` and `twins` hold each run's figures, by skill or challenge and then by seed."""

    entry: Entry
    is_reference: bool = False
    climbs: dict[str, dict[int, Figures]] = field(default_factory=dict)
    twins: dict[str, dict[int, Figures]] = field(default_factory=dict)
    code: str = ""
    """A digest of the user's own code."""
    date: str = ""
    """When its latest run began, in UTC."""
    fault: str | None = None
    """Why it fails `check_core` or `check_scheduler`."""
    tuning: list[dict[str, Any]] = field(default_factory=list)
    """Its candidates' `settings`, each with a `score` unless it ran alone."""

    def add(self, task: str, seed: int, figures: Figures) -> None:
        """A run that it already has, from a copy of a folder, counts once."""
        self.entry.suite.check_figures(figures)
        (found,) = self.entry.suite.choose([task])
        runs = (self.twins if "twin" in figures else self.climbs).setdefault(found.name, {})
        if not same_figures(runs.setdefault(check("seed", seed, protocol.SEED), figures), figures):
            raise UserError(
                f"{self.entry.name} has another result on {task} for seed {seed} in an earlier "
                "folder: report the folders apart, or run one of them under another name"
            )

    def add_stored(self, run_id: str, run: Mapping[str, Any]) -> None:
        """A run's file, which holds its figures or its error."""
        suite = self.entry.suite
        nothing = _NO_TWIN if "-twin-" in run_id else suite.nothing
        figures = run.get("figures") or {**nothing, "error": str(run["error"])}
        self.add(run[suite.noun], run["seed"], figures)
        self.date = max(self.date, run.get("date", ""))
        self.fault = self.fault or run.get(suite.fault_key)
        self.tuning = merge_candidates([*self.tuning, *run.get("tuning", ())])

    def _every_run(self) -> Iterator[tuple[str, int, Figures]]:
        for suffix, kind in ("", self.climbs), ("'s twin", self.twins):
            for task, runs in kind.items():
                yield from ((task + suffix, seed, figures) for seed, figures in runs.items())

    @property
    def privileged(self) -> bool:
        return any(figures.get("privileged") for _, _, figures in self._every_run())

    @property
    def failures(self) -> list[dict[str, Any]]:
        return [
            {"id": f"{task}, seed {seed}", "error": figures["error"]}
            for task, seed, figures in self._every_run()
            if "error" in figures
        ]

    def runs(self, task: str) -> list[Figures]:
        return [figures for _, figures in sorted(self.climbs.get(task, {}).items())]

    def reach(self, task: str) -> list[Any]:
        """For each seed, in order. On a challenge, it is the share mastered."""
        return [figures[self.entry.suite.figure] for figures in self.runs(task)]

    def worths(self, task: str) -> list[float]:
        return [self.entry.suite.worth(task, own) for own in self.reach(task)]

    def score_on(self, tasks: Iterable[str]) -> float | None:
        """None unless it has them all."""
        worths = list(map(self.worths, tasks))
        return fmean(map(fmean, worths)) if all(worths) else None

    @property
    def score(self) -> float | None:
        return self.score_on(self.entry.suite.tasks)

    def cell(self, task: str) -> dict[str, Any]:
        suite, seeds = self.entry.suite, sorted(self.climbs[task])
        return {"unit": suite.tasks[task].unit, "seeds": seeds, suite.figure: self.reach(task)}

    def summary(self) -> dict[str, Any]:
        suite = self.entry.suite
        tasks = {name: self.cell(name) for name in suite.tasks if name in self.climbs}
        marks = {name: getattr(self, name) for name in ("tuning", "privileged", "failures")}
        figures = {"score": self.score, f"{suite.noun}s": tasks, suite.fault_key: self.fault}
        return {"suite": suite.name, **self.entry.stored(), **figures, **marks}


def merge_candidates(tried: Iterable[Mapping[str, Any]]) -> list[dict[str, Any]]:
    """Each once, with the latest that is known of it."""
    merged: dict[str, dict[str, Any]] = defaultdict(lambda: dict(_UNTRIED))
    for own in tried:
        if own["score"] is not None:
            check("a candidate's score", own["score"], Number(0, 1))
        known = {key: value for key, value in own.items() if value is not None}
        merged[_digest(check("a candidate", own["settings"], Table()))] |= known
    return list(merged.values())


def same_figures(one: Figures, other: Figures) -> bool:
    """Whatever time they took."""
    unmarked = {"privileged": False}
    return unmarked | one | {"seconds": 0} == unmarked | other | {"seconds": 0}


def is_suite_folder(path: Path) -> bool:
    return (path / MARK).is_file()


def suite_of(folder: Path) -> Suite:
    if not is_suite_folder(folder):
        raise UserError(f"{folder} is not a suite's folder: it has no {MARK}")
    return find_suite(FOLDER_FORMAT.read(folder / MARK).get("suite"), folder / MARK)


def open_folder(path: Path, suite: Suite) -> None:
    """Make it a suite's folder, unless it holds other people's files or another suite's."""
    if not is_suite_folder(path):
        if path.is_file() or any(path.glob("[!.]*")):
            raise UserError(f"{path} is neither empty nor a suite's: choose another folder")
        write_whole(path / MARK, FOLDER_FORMAT.dumps({"suite": suite.name}))
    elif (found := suite_of(path)) is not suite:
        raise UserError(
            f"{path} holds results of {found.name}, which are never mixed with {suite.name}'s: "
            "choose another folder. `report` still reads this one"
        )


def save_run(folder: Path, entry: Entry, task: str, seed: int, figures: Figures) -> Path:
    """Beside the results of the job runner, and in their form. Nothing is overwritten."""
    entry.suite.check_figures(figures)
    open_folder(folder, entry.suite)
    path = folder / "results" / f"{entry.run_id(task, seed, 'twin' in figures)}.json"
    if path.exists():
        raise UserError(
            f"{folder} already has {entry.name}'s result on {task} for seed {seed}: "
            "choose another name, seed or folder"
        )
    write_whole(path, RUN_FORMAT.dumps(entry.describe_run(task, seed) | {"figures": figures}))
    return path


def saved_runs(folder: Path, entry: Entry, skill: str, seeds: Iterable[int]) -> dict[int, Figures]:
    paths = {seed: folder / "results" / f"{entry.run_id(skill, seed)}.json" for seed in seeds}
    return {seed: RUN_FORMAT.read(own)["figures"] for seed, own in paths.items() if own.exists()}


def read_entrants(folders: Iterable[Path]) -> list[Entrant]:
    """Runs are merged if they share an entry, and the user's own code was the same."""
    entrants: dict[str, Entrant] = {}
    suites = {folder: suite_of(folder).name for folder in folders}
    if len(set(suites.values())) > 1:
        which = ", ".join(f"{folder} is of {name}" for folder, name in suites.items())
        raise UserError(f"two suites' results are never mixed, and {which}")
    for folder, suite in suites.items():
        for path in sorted(folder.glob("results/[!.]*.json")):
            if not (run := RUN_FORMAT.read(path)).keys() & {"figures", "error"}:
                continue  # it has yet to end
            if run.get("suite") != suite:
                raise UserError(f"{path} is of the suite {run.get('suite')!r}, not {suite}")
            with reading(path), blaming(path):
                entry, code = Entry.read(run), _digest(run["inputs"]) if run.get("inputs") else ""
                entrant = entrants.setdefault(entry.digest + code, Entrant(entry, code=code))
                entrant.add_stored(path.stem, run)
    return sorted(entrants.values(), key=lambda entrant: entrant.entry.name)


def reference(suite: str = protocol.NAME) -> list[Entrant]:
    """The built-in entrants' results in a suite, which ship with the package."""
    entrants = []
    for path in sorted(Path(__file__).parent.glob(f"reference/{find_suite(suite).name}/*.json")):
        document = REFERENCE_FORMAT.read(path)
        entrants.append(Entrant(Entry.read(document), True, tuning=document.get("tuning", [])))
        for run in document["runs"]:
            entrants[-1].add(*run.values())
    return entrants
