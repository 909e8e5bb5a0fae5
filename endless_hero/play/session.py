"""What all of the window's scenes share, and what a scene is."""

import sys
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import pygame

from endless_hero import replay
from endless_hero.checks import printable
from endless_hero.constants import LANE_NAMES
from endless_hero.options import MODES
from endless_hero.play.controls import Controls
from endless_hero.play.match import Match
from endless_hero.play.presses import Press
from endless_hero.play.settings import Settings
from endless_hero.play.setup import Setup
from endless_hero.play.songbook import Songbook
from endless_hero.play.sound import Speaker


@dataclass
class Session:
    setup: Setup
    make_match: Callable[[Setup], Match]  # it may be slow: it is called behind a loading screen
    menu: Callable[["Session"], "Scene"]
    settings: Settings
    settings_path: Path
    replay_folder: Path
    controls: Controls
    speaker: Speaker
    songbook: Songbook
    control_names: Sequence[str] = LANE_NAMES  # those that the menu offers to bind
    modes: Sequence[str] = tuple(MODES)  # and what else it offers
    lengths: Sequence[bool] = (False, True)  # values of `endless`
    notice: str = ""  # for the menu to show
    games: list[dict[str, Any]] = field(default_factory=list)  # the figures of those saved
    _told: set[str] = field(default_factory=set)

    def tell(self, message: str) -> str:
        """Say it once in the terminal, where it outlasts the window. Returns it for the screen."""
        message = printable(message)
        if message and message not in self._told:
            self._told.add(message)
            print(message, file=sys.stderr)
        return message

    def keep(self, match: Match) -> str:
        """Save the match's replay, and say where it went."""
        played = match.replay()
        if played is None:
            return ""
        try:
            self.replay_folder.mkdir(parents=True, exist_ok=True)
            path = replay.save(played, self.replay_folder)
        except OSError as error:
            return self.tell(f"The replay could not be saved: {error}")
        self.games.append({"replay": str(path), "score": played.recorded_score})
        if played.rival:
            self.games[-1] |= {"rival": played.rival, "rival_score": played.recorded_rival_score}
        return printable(f"Saved as {path}")

    def key_label(self, control: str) -> str:
        name = self.settings.keys[control]
        return name.upper() if self.settings.keys_by_letter else self.controls.label(name)

    def keep_settings(self) -> str:
        try:
            self.settings.save(self.settings_path)
        except OSError as error:
            return self.tell(f"The settings could not be saved: {error}")
        return ""

    def shift_seed(self, press: Press) -> bool:
        """Obey Page Up and Page Down. Was it one of them?"""
        by = {"next seed": 1, "previous seed": -1}.get(press.command or "", 0)
        self.setup = self.setup.reseeded(self.setup.shown_seed + by)
        return by != 0


class Scene:
    """One screen. `press` and `update` return the scene to show next, or None to close."""

    title = ""

    def __init__(self, session: Session) -> None:
        self.session = session

    def press(self, press: Press) -> "Scene | None":
        return self

    def update(self, now: float) -> "Scene | None":
        return self

    def draw(self, surface: pygame.Surface) -> None:
        raise NotImplementedError

    def abandon(self) -> None:
        """The window is closing."""
