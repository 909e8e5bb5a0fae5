"""The start menu."""

import textwrap
from collections.abc import Sequence
from typing import Any

import pygame

from endless_hero.modes.registry import REGISTERED
from endless_hero.play.binding import Binding
from endless_hero.play.conductor import Conductor
from endless_hero.play.demo import SHOWN, Demo
from endless_hero.play.playing import begin
from endless_hero.play.presses import Press
from endless_hero.play.session import Scene, Session
from endless_hero.play.settings import LATENCIES
from endless_hero.play.song_list import SongList
from endless_hero.play.songbook import GENERATED
from endless_hero.play.stage import draw_seat
from endless_hero.play.widgets import STAGE_WIDTH, Row, RowList, draw_logo
from endless_hero.render.canvas import WIDTH, Canvas
from endless_hero.render.hud import DIM, YELLOW

LATENCY_STEP_MS = 5
MIDDLE = 246


class Menu(Scene):
    title = "Menu"

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self._choices = RowList((MIDDLE, 146), 420)
        self._demo: Conductor | None = None
        self._demo_shows: list[Any] = []

    def _rows(self) -> list[Row]:
        session = self.session
        setup, settings = session.setup, session.settings
        controls, label = session.control_names, session.controls.label
        keys = "  ".join(map(session.key_label, controls))
        buttons = "  ".join(label(settings.buttons[control]) for control in controls)
        song = session.songbook.entry_of(setup) if setup.takes_songs else GENERATED
        song_row = Row("Song", song.name, song.about, lambda: SongList(self), self._turn_song)
        if not setup.takes_songs:
            song_row = Row("Song", song.name, "This mode plays a riff made from the seed.")
        length_help = "Endless grows harder until you fail." * (True in session.lengths)
        return [
            Row(
                "PLAY", help="Arrows choose, Enter starts. F11 fills the screen.", choose=self._play
            ),
            self._option(
                "Mode",
                "mode",
                session.modes,
                mode.caption if (mode := REGISTERED.get(setup["mode"])) else "",
            ),
            self._option("Length", "endless", session.lengths, length_help),
            self._option("Difficulty", "difficulty", song.difficulties, "Lanes, tempo and chords."),
            song_row,
            Row(
                "Seed",
                str(setup.shown_seed),
                "Type a number. Page Up and Page Down work in a game too.",
                turn=lambda by: self._reseed(setup.shown_seed + by),
            ),
            Row("Keys", keys, "Enter rebinds them.", lambda: Binding(self, "keys")),
            Row("Gamepad", buttons, "Enter rebinds its buttons.", lambda: Binding(self, "buttons")),
            Row(
                "Latency",
                f"{settings.latency_ms} ms",
                "Raise it until the ticks land as the bars cross the frets.",
                turn=self._turn_latency,
            ),
            Row("Quit", choose=lambda: None),
        ]

    @property
    def chosen(self) -> Row:
        return self._rows()[self._choices.cursor]

    def _option(self, name: str, option: str, values: Sequence[Any], help: str) -> Row:
        value = self.session.setup[option]

        def turn(by: int) -> None:
            at = values.index(value) + by if value in values else 0
            setup = self.session.setup.changed(**{option: values[at % len(values)]})
            song = self.session.songbook.entry_of(setup)
            self.session.setup = song.put_on(setup) if setup.takes_songs else setup

        words = {False: "standard", True: "endless"}
        drawn_from = value if isinstance(value, tuple) else (value,)
        shown = " or ".join(str(words.get(one, one)).title() for one in drawn_from)
        return Row(name, shown, help, turn=turn)

    def _play(self) -> Scene:
        return begin(self.session, self)

    def _turn_song(self, by: int) -> None:
        book, setup = self.session.songbook, self.session.setup
        at = book.entries.index(book.entry_of(setup)) + by
        self.session.setup = book.entries[at % len(book.entries)].put_on(setup)

    def _reseed(self, seed: int) -> None:
        self.session.setup = self.session.setup.reseeded(seed)

    def _turn_latency(self, by: int) -> None:
        settings = self.session.settings
        latency = settings.latency_ms + by * LATENCY_STEP_MS
        settings.latency_ms = min(max(latency, LATENCIES.low), LATENCIES.high)
        self.session.notice = self.session.keep_settings()

    def press(self, press: Press) -> Scene | None:
        session, rows = self.session, self._rows()
        if press.command:
            session.notice = ""
        session.shift_seed(press)
        digit = press.name.removeprefix("keypad ")
        if self.chosen.name == "Seed":
            if digit in list("0123456789"):
                self._reseed(10 * session.setup.shown_seed + int(digit))
            elif press.name == "backspace":
                self._reseed(session.setup.shown_seed // 10)
        if press.command == "back" and not press.repeated:
            self._choices.cursor = len(rows) - 1
        return self._choices.press(press, rows, self)

    def update(self, now: float) -> Scene:
        session, demo = self.session, self._demo
        shows = [session.setup[name] for name in SHOWN]
        if not demo or shows != self._demo_shows or demo.seconds > demo.match.seats[0].seconds + 1:
            session.speaker.load_music(())
            self._demo, self._demo_shows = Conductor(Demo(session.setup), session.speaker), shows
            demo = self._demo
            demo.resume(now, counts=0)
        demo.latency_ms = session.settings.latency_ms
        demo.muted = self.chosen.name != "Latency"
        demo.update(now)
        return self

    def draw(self, surface: pygame.Surface) -> None:
        canvas, notice = Canvas.fitted(surface, STAGE_WIDTH), self.session.notice
        if self._demo:
            seat = self._demo.match.seats[0]
            draw_seat(canvas.moved(WIDTH), seat, self._demo.seconds, seat.label)
        draw_logo(canvas, (MIDDLE, 50))
        self._choices.draw(canvas, self._rows())
        words = notice or self.chosen.help
        for line, part in enumerate(textwrap.wrap(words, 64, max_lines=3)):
            canvas.text(part, (MIDDLE, 488 + 18 * line), 19, YELLOW if notice else DIM, room=WIDTH)
