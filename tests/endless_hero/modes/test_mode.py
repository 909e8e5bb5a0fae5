"""A mode declares all of itself, and the registry follows."""

import dataclasses
from typing import Annotated

import numpy as np
import pytest

from endless_hero import ENV_IDS, register_mode
from endless_hero.checks import Whole
from endless_hero.curricula.adr import EASY_TO_EXPERT
from endless_hero.engine.records import Game
from endless_hero.modes import blind
from endless_hero.options import MODES, OPTIONS, Options, option

PIECES = {field.name: getattr(blind.MODE, field.name) for field in dataclasses.fields(blind.MODE)}


@pytest.mark.parametrize(
    "piece", ["caption", "options", "game", "advance", "floor", "guess", "mind"]
)
def test_a_missing_piece_is_named(piece):
    with pytest.raises(TypeError, match=piece):
        type(blind.MODE)(**{name: own for name, own in PIECES.items() if name != piece})


class Huge(Game):
    rows: Annotated[np.ndarray, np.int64, 100]


class Unmarked(Options):
    depth: int = option(1, Whole(1, 9), "Its class is no dataclass.")


@dataclasses.dataclass
class Clashing(Options):
    fresh: int = option(1, Whole(1, 9), "Its own.")
    hidden_steps: int = option(1, Whole(1, 9), "Blind's already.")


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"name": "Two words"}, "a word in lower case"),
        ({"name": "echo"}, "EchoHero-v0, which is taken"),
        ({"name": "gym"}, "GymHero-v0, which is taken"),
        ({"guess": None}, "`guess` of the mode mine must be given"),
        ({"show": print}, "`show` of the mode mine must be marked @rule"),
        ({"mind": object}, "`mind` of the mode mine"),
        ({"game": Huge}, "adds 800 bytes"),
        ({"options": Unmarked}, "marked @dataclass"),
        ({"options": Clashing}, "hidden_steps, which is taken"),
    ],
)
def test_a_faulty_mode_is_refused_and_leaves_no_trace(change, message):
    before = list(MODES), list(OPTIONS), list(ENV_IDS)
    with pytest.raises(ValueError, match=message):
        register_mode(dataclasses.replace(blind.MODE, **{"name": "mine"} | change))
    assert (MODES, list(OPTIONS), list(ENV_IDS)) == before


def test_what_was_released_keeps_its_order():
    names = ["hero", "blind", "echo", "mystery", "spotlight"]
    assert MODES[:5] == names
    assert " ".join(EASY_TO_EXPERT) == (
        "lanes bpm max_chord hidden_steps riff_length light_size light_distance"
    )
