"""The keyboard, the mouse and gamepads, as one stream of named presses."""

from typing import NamedTuple

import pygame

# What a press means in a menu, and in a game if no control is bound to it.
COMMANDS = {
    **{name: name for name in ("up", "down", "left", "right")},
    **{f"pad {name}": name for name in ("up", "down", "left", "right")},
    **dict.fromkeys(("return", "keypad enter", "space", "pad 0"), "confirm"),
    **dict.fromkeys(("escape", "pad 1"), "back"),
    # Start is one of these buttons on Xbox, PlayStation and Switch pads.
    **dict.fromkeys(("p", "pad 6", "pad 7", "pad 9"), "pause"),
    "r": "restart",
    "pageup": "next seed",
    "pagedown": "previous seed",
}
RESERVED = ("escape", "pageup", "pagedown", "f11")
_STICK_TILT = 0.6


class Press(NamedTuple):
    name: str  # such as "a", "pageup", "pad 3", "pad left", "click", "point", "close" or "unfocus"
    repeated: bool = False  # it comes of holding a key down
    pixel: tuple[int, int] | None = None  # where the mouse is

    @property
    def command(self) -> str | None:
        return COMMANDS.get(self.name)


class Controls:
    def __init__(self) -> None:
        self.held: set[str] = set()
        self._pads: dict[int, pygame.joystick.JoystickType] = {}
        pygame.joystick.init()
        pygame.key.set_repeat(350, 60)
        pygame.key.stop_text_input()  # or a held letter opens a choice of accents on a Mac

    def read(self) -> list[Press]:
        """Every press since the last call, even of a key that is up again by now."""
        return [press for event in pygame.event.get() for press in self._presses(event)]

    def _presses(self, event: pygame.Event) -> list[Press]:
        match event.type:
            case pygame.KEYDOWN | pygame.KEYUP:
                name = pygame.key.name(event.key, use_compat=False).lower()
                name = name or f"key {event.scancode}"
                if event.type == pygame.KEYDOWN and name in self.held:
                    return [Press(name, repeated=True)]
                return self._set({name: event.type == pygame.KEYDOWN})
            case pygame.JOYBUTTONDOWN | pygame.JOYBUTTONUP:
                return self._set({f"pad {event.button}": event.type == pygame.JOYBUTTONDOWN})
            case pygame.JOYHATMOTION:
                return self._tilt(0, event.value[0]) + self._tilt(1, -event.value[1])
            case pygame.JOYAXISMOTION if event.axis < 2:
                return self._tilt(event.axis, event.value)
            case pygame.JOYDEVICEADDED:  # a pad sends events only while it is held open
                pad = pygame.joystick.Joystick(event.device_index)
                self._pads[pad.get_instance_id()] = pad
            case pygame.JOYDEVICEREMOVED:
                self._pads.pop(event.instance_id, None)
                self.held -= {name for name in self.held if name.startswith("pad ")}
                return [Press("unfocus")]
            case pygame.MOUSEMOTION:
                return [Press("point", pixel=event.pos)]
            case pygame.MOUSEBUTTONDOWN if event.button == pygame.BUTTON_LEFT:
                return [Press("click", pixel=event.pos)]
            case pygame.WINDOWFOCUSLOST:
                return [Press("unfocus")]
            case pygame.QUIT:
                return [Press("close")]
        return []

    def _tilt(self, axis: int, value: float) -> list[Press]:
        low, high = (("pad left", "pad right"), ("pad up", "pad down"))[axis]
        return self._set({low: value < -_STICK_TILT, high: value > _STICK_TILT})

    def _set(self, down: dict[str, bool]) -> list[Press]:
        fresh = [name for name in down if down[name] and name not in self.held]
        self.held = {name for name in self.held if down.get(name, True)}.union(fresh)
        return [Press(name) for name in fresh]
