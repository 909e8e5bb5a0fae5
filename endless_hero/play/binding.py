"""The screen that asks for a key, or a gamepad's button, for each control in turn."""

import pygame

from endless_hero.constants import LANE_NAMES
from endless_hero.play.presses import RESERVED, Press
from endless_hero.play.session import Scene
from endless_hero.play.widgets import STAGE_WIDTH, draw_keycap
from endless_hero.render.canvas import Canvas
from endless_hero.render.hud import DIM, YELLOW
from endless_hero.render.pieces import draw_fret


class Binding(Scene):
    title = "Controls"

    def __init__(self, menu: Scene, table: str) -> None:
        """`table` is the field of the settings to fill: keys or buttons."""
        super().__init__(menu.session)
        self._menu, self._table = menu, table
        self._names: list[str] = []
        self._displaced: set[str | None] = set()  # the controls that had those names
        self._objection = ""

    def press(self, press: Press) -> Scene:
        session, name = self.session, press.name
        if name == "escape":
            return self._menu
        on_pad = name.startswith("pad ")
        if (
            press.repeated
            or press.pixel
            or name == "unfocus"
            or on_pad != (self._table == "buttons")
        ):
            return self
        taken = name in RESERVED or name in self._names
        self._objection = f"{session.controls.label(name)} is taken." * taken
        if not taken:
            self._names.append(name)
            self._displaced.add(session.settings.control_of(press))
        if len(self._names) < len(session.control_names):
            return self
        bound = getattr(session.settings, self._table)
        for control in bound.keys() - set(session.control_names):  # such as a duel's attack
            if bound[control] in self._names or control in self._displaced:
                del bound[control]
        bound.update(zip(session.control_names, self._names, strict=True))
        session.settings.keys_by_letter &= self._table != "keys"
        session.notice = session.keep_settings()
        return self._menu

    def draw(self, surface: pygame.Surface) -> None:
        canvas, middle = Canvas.fitted(surface, STAGE_WIDTH), STAGE_WIDTH / 2
        controls, asked = self.session.control_names, len(self._names)
        thing = self._table.removesuffix("s")
        canvas.text(f"Press a {thing} for {controls[asked]}", (middle, 170), 46)
        large = Canvas(surface, canvas.zoom * 1.5, canvas.pixel_at((middle, 268)))
        for place, control in enumerate(controls):
            x = 84 * (place - (len(controls) - 1) / 2)
            if control in LANE_NAMES:
                draw_fret(large, (x, 0), LANE_NAMES.index(control), held=place == asked)
            else:
                large.text(control.upper(), (x, 0), 20)
            label = self.session.controls.label
            name = label(self._names[place]) if place < asked else "?" * (place == asked)
            draw_keycap(large, name, (x, 46), 70, lit=place == asked)
        words = self._objection or "Esc keeps the old ones."
        canvas.text(words, (middle, 404), 22, YELLOW if self._objection else DIM)
