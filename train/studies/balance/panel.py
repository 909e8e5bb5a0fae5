"""Who plays the versions, and the scores that each gets."""

import dataclasses
import hashlib
import json
import zlib
from collections.abc import Iterator, Mapping
from contextlib import closing
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np

from endless_hero.bots.scripted import SKILLS, RandomInTime, Scripted, Skill
from endless_hero.checks import Choice, Table, Text, UserError, Whole, check, check_name
from endless_hero.options import OBS_TYPES, OPTIONS
from endless_hero.replay import Label
from endless_hero.simulation.episode_plans import make_plan
from endless_hero.songs import Song
from endless_hero.songs.chart_writer import chart_text
from endless_hero.songs.files import read_bytes
from endless_hero.songs.limits import MAX_CHART_BYTES
from endless_hero.storage.files import beside
from endless_hero.storage.toml_files import blaming
from endless_hero.train.config import check_settings, lay_over, read_source_beside
from endless_hero.train.errors import TrainingFailed
from endless_hero.train.folders.shipped import require_run
from endless_hero.train.games import Task, make_games
from endless_hero.train.jobs.trial_folder import TrialFolder
from endless_hero.train.jobs.trials import Trial, check_trial
from endless_hero.train.players.episodes import Episode, Seeds, play, play_episodes
from endless_hero.train.players.evaluation import with_cap
from endless_hero.train.players.player import Player
from endless_hero.train.studies.balance.versions import Version

PROFESSIONAL_FACTOR = 10
# A version's options name its mode, so any of our ids would do.
ENV = "Hero-v0"
_AGENT_DEFAULTS: dict[str, Any] = {
    "algo": "ppo",
    "obs_type": "vector",
    "steps": 10_000,
    "wandb": "disabled",
}
# An agent learns one version and nothing else, and the panel does the scoring.
_AGENT_FIXED: dict[str, Any] = {
    "env": ENV,
    "curriculum": "none",
    "eval_episodes": 0,
    "interim_episodes": 0,
    "gif": False,
}
_NOT_FOR_AGENTS = (*_AGENT_FIXED, "options", "curriculum_args", "target", "interim_tasks", "seed")


@dataclass(frozen=True)
class Member:
    """A player that is the same in every version."""

    name: str
    kind: str  # random, scripted, agent or given
    player: Player
    obs_type: str | None = "vector"

    @property
    def privileged(self) -> bool:
        return self.player.privileged

    def trials(self, version: Version, folder: TrialFolder) -> Iterator[Trial]:
        return iter(())

    def players(self, version: Version, folder: TrialFolder) -> Iterator["Member"]:
        yield self

    def task(self, version: Version) -> Task:
        """A run brings its spaces, but none of its own options: all play the same version."""
        own = self.player.task()
        spaces = {name: value for name, value in own.env_args.items() if name not in OPTIONS}
        return Task(ENV, self.obs_type or own.obs_type, version.options, spaces)

    def try_out(self, version: Version) -> None:
        games = make_games(self.task(version), 1)
        with closing(games.envs):
            next(play(self.player, games, Seeds.unseen(0)))

    def episodes(self, version: Version, count: int, seed: int, cap: int) -> list[Episode]:
        """The first episode of each of many games."""
        task, _ = with_cap(self.task(version), cap)
        return play_episodes(self.player, task, count, Seeds.unseen(seed), at_once=count)


@dataclass(frozen=True)
class Trainee:
    """An agent that is trained afresh on each version, once for each seed."""

    name: str
    settings: Mapping[str, Any]
    seeds: range
    kind: str = field(default="agent", init=False)

    @property
    def privileged(self) -> bool:
        source = self.settings.get("init_from")
        return bool(
            self.settings.get("ground_truth_weight") or (source and require_run(source).privileged)
        )

    def try_out(self, version: Version) -> None:
        check_trial(Trial("train", {}, {**self.settings, "options": version.options}, self.name))

    def trials(self, version: Version, folder: TrialFolder) -> Iterator[Trial]:
        """Each is named for its settings, so that work done before is taken up again."""
        options = dict(version.options)
        if version.has_own_song:
            options["song"] = str(_as_file(options["song"], folder))
        # A designer edits a song between tests, and its path stays the same.
        paths = {pick.song.path for picks in make_plan({}, options).songs for pick in picks}
        songs = [zlib.crc32(read_bytes(path, MAX_CHART_BYTES)) for path in sorted(paths)]
        for seed in self.seeds:
            settings = {**self.settings, "options": options, "seed": seed}
            name = f"{self.name}-{_digest(json.dumps([settings, songs], sort_keys=True))}"
            yield Trial("train", {"agent": self.name, "version": version.name}, settings, name)

    def players(self, version: Version, folder: TrialFolder) -> Iterator[Member]:
        for trial in self.trials(version, folder):
            if error := folder.result(trial.id).get("error"):
                raise TrainingFailed(f"{trial}: {error}")
            # Sampled, as in training: a novice's likeliest action is never to strike at all.
            player = Player(folder.trial_path(trial), {"sample": True})
            yield Member(self.name, self.kind, player, None)


def _digest(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()[:12]


def _as_file(song: Song, folder: TrialFolder) -> Path:
    """A run's settings can name only a file."""
    ticks_a_second = 10_000  # at one beat a second
    parts = {}
    for notes in song.parts:
        ticks, tails = np.rint(np.array([notes.time_s, notes.sustain_s]) * ticks_a_second).astype(
            int
        )
        parts[notes.difficulty] = zip(ticks, notes.lane, tails, strict=True)
    text = chart_text(parts, ticks_a_second, milli_bpm=60_000)
    return folder.write(f"song-{_digest(text)}.chart", text.encode()).absolute()


def random_players() -> list[Member]:
    return [
        Member("random", "random", Player("random")),
        Member("random in time", "random", Player(RandomInTime)),
    ]


def scripted_players(given: bool | Mapping[str, Any]) -> Iterator[Member]:
    tables: Mapping[str, Any] = {name: {} for name in SKILLS if given}
    for name, traits in (given if isinstance(given, Mapping) else tables).items():
        with blaming(f"scripted.{check('a name in scripted', name, Label())}"):
            skill = SKILLS.get(name, Skill()).changed(**check("it", traits, Table()))
        yield Member(f"{name} script", "scripted", Player(Scripted, dataclasses.asdict(skill)))


def trainees(table: Mapping[str, Any], seed: int, folder: Path) -> list[Trainee]:
    """A novice and a professional, from `seeds`, a `preset` and any training settings."""
    table, preset = dict(table), {}
    seeds = range(seed, seed + check("seeds", table.pop("seeds", 3), Whole(1, 100)))
    if "preset" in table:
        preset = read_source_beside(folder, check("preset", table.pop("preset"), Text()))
    if refused := [name for name in table if name in _NOT_FOR_AGENTS]:
        raise UserError(f"{refused[0]} is not for agents: each trains on one version, from `seed`")
    preset = {name: value for name, value in preset.items() if name not in _NOT_FOR_AGENTS}
    settings = lay_over(_AGENT_DEFAULTS | preset, check_settings(table)) | _AGENT_FIXED
    check("algo", settings["algo"], Choice(("ppo", "a2c")))
    longer = check_settings({"steps": settings["steps"] * PROFESSIONAL_FACTOR})
    return [Trainee("novice", settings, seeds), Trainee("professional", settings | longer, seeds)]


def given_players(tables: Mapping[str, Any], folder: Path) -> Iterator[Member]:
    for name, given in tables.items():
        with blaming(f"players.{check('a name in players', name, Label())}"):
            table = dict(given) if isinstance(given, Mapping) else {"player": given}
            for key in table:
                check_name("key", key, ("player", "args", "obs_type"))
            source = table.get("player")
            if not callable(source):
                source = check(
                    "player", str(source) if isinstance(source, Path) else source, Text()
                )
                source = path if (path := beside(folder, source)).is_dir() else source
            player = Player(source, check("args", table.get("args", {}), Table()))
            obs_type = (
                check("obs_type", table["obs_type"], OBS_TYPES) if "obs_type" in table else None
            )
        yield Member(name, "given", player, obs_type)
