"""A match from its count-in to its end, with its pause and its results."""

from concurrent.futures import Future

import pygame

from endless_hero.checks import UserError
from endless_hero.play.conductor import Conductor
from endless_hero.play.loading import Loading
from endless_hero.play.match import Match
from endless_hero.play.presses import Press
from endless_hero.play.results import draw_results
from endless_hero.play.session import Scene, Session
from endless_hero.play.stage import clock_text, draw_stage, song_text
from endless_hero.play.widgets import STAGE_WIDTH, Row, RowList
from endless_hero.render.canvas import Canvas
from endless_hero.render.hud import DIM, title_of

OUTRO_SECONDS = 1.4
LONGEST_OUTRO_SECONDS = 5  # while an agent that fell behind catches up
STALL_SECONDS = 3  # a frame as long as this was a stopped program, and pauses the game


def begin(session: Session, menu: Scene | None) -> Scene:
    """Load the session's setup and play it. With no menu to show an error in, it is raised."""
    setup = session.setup

    def load() -> tuple[Match, str]:
        match = session.make_match(setup)
        try:
            session.speaker.load_music(match.soundtrack.stems)
        except (UserError, OSError) as error:  # the second: no room on the disk for the mix
            return match, f"Playing without audio: {error}"
        return match, match.soundtrack.notice

    def start(outcome: Future[tuple[Match, str]]) -> Scene:
        if menu and isinstance(outcome.exception(), UserError):
            session.notice = session.tell(str(outcome.exception()))
            return menu
        match, notice = outcome.result()
        if session.setup != setup:  # the seed moved on meanwhile
            return begin(session, menu)
        return Playing(session, match, session.tell(notice))

    return Loading(session, load, start)


class Playing(Scene):
    def __init__(self, session: Session, match: Match, notice: str = "") -> None:
        super().__init__(session)
        self.conductor = Conductor(match, session.speaker, session.settings.latency_ms)
        self._match, self._notice = match, notice
        self._last_frame: float | None = None  # None until it is resumed
        self._saved: str | None = None

    def press(self, press: Press) -> Scene | None:
        if press.repeated:
            return self
        control = self.session.settings.control_of(press)
        if control and control in self._match.controls:
            self.conductor.press(self._match.controls.index(control))
        elif (
            press.command in ("back", "pause") or press.name == "unfocus"
        ) and not self._match.over:
            return self._pause()
        elif self.session.shift_seed(press) or press.command == "restart":
            return self.restart()
        return self

    def update(self, now: float) -> Scene:
        match, conductor = self._match, self.conductor
        if self._last_frame is None:
            conductor.resume(now)
        elif now - self._last_frame > STALL_SECONDS and not match.over:
            return self._pause()
        self._last_frame = now
        conductor.update(now)
        self.title = "Get ready" if conductor.count else "Playing"
        if match.over:
            saved, outro = self._save(), conductor.seconds - match.seats[0].seconds
            if outro > (OUTRO_SECONDS if match.catch_up() else LONGEST_OUTRO_SECONDS):
                if not match.seats[0].game["success"]:  # a song that was cleared plays out
                    conductor.pause()
                return Results(self, saved)
        return self

    def draw(self, surface: pygame.Surface) -> None:
        draw_stage(surface, self.session, self.conductor, self._notice)

    def _pause(self) -> Scene:
        self.conductor.pause()
        self._last_frame = None
        return Paused(self)

    def _save(self) -> str:
        if self._saved is None:
            self._saved = self.session.keep(self._match)
        return self._saved

    def abandon(self) -> None:
        self.conductor.pause()
        self._save()

    def restart(self, seed_shift: int = 0) -> Scene:
        session = self.session
        session.setup = session.setup.reseeded(session.setup.shown_seed + seed_shift)
        return begin(session, self.to_menu())

    def to_menu(self) -> Scene:
        self.abandon()
        return self.session.menu(self.session)


class _Interval(Scene):
    """A screen of choices about a game. It hides the highway, which a pause must not lay open."""

    rows: list[Row]
    choices: RowList

    def __init__(self, playing: Playing) -> None:
        super().__init__(playing.session)
        self.playing = playing
        conductor = playing.conductor
        own = conductor.match.seats[0]
        parts = title_of(own.game), song_text(self.session, conductor), clock_text(own.seconds)
        self.caption = "  ·  ".join(parts)

    def press(self, press: Press) -> Scene | None:
        if self.session.settings.control_of(press) and press.command == "restart":
            return self
        if not press.repeated and (self.session.shift_seed(press) or press.command == "restart"):
            return self.playing.restart()
        if press.command in ("back", "pause") and not press.repeated:
            return self.back()
        return self.choices.press(press, self.rows, self)

    def back(self) -> Scene:
        raise NotImplementedError

    def abandon(self) -> None:
        self.playing.abandon()


class Paused(_Interval):
    title = "Paused"

    def __init__(self, playing: Playing) -> None:
        super().__init__(playing)
        self.choices = RowList((STAGE_WIDTH / 2, 268), 300)
        self.rows = [
            Row("Resume", choose=self.back),
            Row("Restart", choose=playing.restart),
            Row("Menu", choose=playing.to_menu),
            Row("Quit", choose=lambda: None),
        ]

    def back(self) -> Scene:
        return self.playing

    def draw(self, surface: pygame.Surface) -> None:
        canvas, middle = Canvas.fitted(surface, STAGE_WIDTH), STAGE_WIDTH / 2
        canvas.glow((110, 50, 190), (middle, 170), 520, 190)
        canvas.text("PAUSED", (middle, 166), 76, slanted=True)
        canvas.text(self.caption, (middle, 218), 22, DIM, room=STAGE_WIDTH - 60)
        self.choices.draw(canvas, self.rows)


class Results(_Interval):
    title = "Results"

    def __init__(self, playing: Playing, saved: str) -> None:
        super().__init__(playing)
        self._saved = saved
        self.choices = RowList((STAGE_WIDTH / 2, 418), 300)
        self.rows = [
            Row("Play again", choose=playing.restart),
            Row("Next seed", choose=lambda: playing.restart(1)),
            Row("Menu", choose=self.back),
        ]

    def back(self) -> Scene:
        return self.playing.to_menu()

    def draw(self, surface: pygame.Surface) -> None:
        canvas, middle = Canvas.fitted(surface, STAGE_WIDTH), STAGE_WIDTH / 2
        draw_results(canvas, self.playing.conductor.match.seats)
        canvas.text(self.caption, (middle, 90), 22, DIM, room=STAGE_WIDTH - 60)
        self.choices.draw(canvas, self.rows)
        canvas.text(self._saved, (middle, 522), 18, DIM, room=STAGE_WIDTH - 60)
