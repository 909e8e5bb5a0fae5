import ctypes
import json
import re
from pathlib import Path

import pygame
import pytest

from endless_hero.constants import LANE_NAMES
from endless_hero.play.settings import Settings, load_settings

FRENCH_A, FRENCH_Q, RUSSIAN = ("q", "a"), ("a", "q"), ("ф", "a")
# As SDL numbers the buttons of PlayStation and Switch pads.
MAPPING = "a:b0,b:b1,x:b2,y:b3,back:b4,start:b6,leftshoulder:b9,dpup:b11,dpdown:b12,lefttrigger:a0"
LEFT_BUMPER, START, DOWN = 9, 6, 12


def use_format_1(hand, encoding="utf-8", **tables):
    tables = {name: dict(zip(LANE_NAMES, own, strict=True)) for name, own in tables.items()}
    path = hand.session.settings_path
    path.write_bytes(json.dumps({"format": 1, **tables}, ensure_ascii=False).encode(encoding))
    load_settings(path).save(path)
    hand.session.settings = load_settings(path)


def struck(hand, press, *what):
    actions = hand.match.seats[0].actions
    before = len(actions)
    press(*what)
    hand.frame()
    return sum(actions[before:])


def test_keys_go_by_place(hand):
    hand.start()
    assert [struck(hand, hand.tap, key) for key in (FRENCH_A, RUSSIAN, FRENCH_Q)] == [1, 1, 0]
    hand.tap(("\N{CYRILLIC SMALL LETTER ZE}", "p"))
    assert hand.scene.title == "Paused"


def test_the_default_bindings_of_format_1_become_places(hand):
    use_format_1(hand, keys="asdfg", buttons=[f"pad {number}" for number in (0, 1, 3, 2, 4)])
    assert hand.session.settings == Settings()


@pytest.mark.parametrize(
    ("keys", "encoding", "green", "dead"),
    [
        ("qsdfg", "utf-8", FRENCH_A, FRENCH_Q),
        ("qsdfg", "utf-8", ("й", "q"), RUSSIAN),
        ("фsdfg", "utf-16", RUSSIAN, "a"),
        ("ésdfg", "cp1252", ("é", "2"), "a"),
    ],
)
def test_letters_that_were_bound_in_format_1_keep_their_keys(hand, keys, encoding, green, dead):
    use_format_1(hand, encoding, keys=keys)
    hand.start()
    assert [struck(hand, hand.tap, key) for key in (green, dead)] == [1, 0]


def test_keys_that_are_bound_anew_go_by_place(hand):
    use_format_1(hand, keys="qsdfg")
    hand.choose("Keys")
    hand.tap("return", FRENCH_A, "s", "d", "f", "g")
    assert load_settings(hand.session.settings_path) == Settings()


@pytest.fixture
def pad(hand):
    """Plugs in one of SDL's own virtual gamepads, and gives a way to push its buttons."""
    maps = Path("/proc/self/maps")
    found = maps.exists() and re.search(r"/\S+/libSDL2-\S+", maps.read_text())
    if not found:
        pytest.skip("needs to find the SDL that pygame has loaded")
    sdl = ctypes.CDLL(found[0])
    sdl.SDL_SetHint(b"SDL_JOYSTICK_ALLOW_BACKGROUND_EVENTS", b"1")
    index = sdl.SDL_JoystickAttachVirtual(1, 0, 16, 0)
    guid = pygame.joystick.Joystick(index).get_guid()
    sdl.SDL_GameControllerAddMapping(f"{guid},Made up,{MAPPING},".encode())
    sdl.SDL_JoystickOpen.restype = ctypes.c_void_p
    joystick = ctypes.c_void_p(sdl.SDL_JoystickOpen(index))
    hand.frame()

    def push(button):
        for down in (1, 0):
            sdl.SDL_JoystickSetVirtualButton(joystick, button, down)
            hand.frame()

    return push


def test_a_playstation_pad_has_a_d_pad_and_its_left_bumper_strikes(hand, pad):
    pad(DOWN)
    assert hand.scene.chosen.name == "Mode"
    hand.start()
    assert [struck(hand, pad, button) for button in (LEFT_BUMPER, 1, 15)] == [0b10000, 0b10, 0]
    pad(START)
    assert hand.scene.title == "Paused"


def test_buttons_that_were_bound_by_number_in_format_1_keep_working(hand, pad):
    use_format_1(hand, buttons=[f"pad {number}" for number in (LEFT_BUMPER, START, 1, 15, DOWN)])
    hand.start()
    lanes = [struck(hand, pad, button) for button in (LEFT_BUMPER, START, 1, 15, DOWN, 0)]
    assert lanes == [1, 2, 4, 8, 16, 0]
