"""What `paced` knows of our games: the options that make each mode harder, and what passes."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from endless_hero.checks import UserError
from endless_hero.options import DIFFICULTIES, IMPLIED, OPTIONS, Options, check_options

GROWTH = 1.08  # from one value of an option to the next, where that is more than 1
USUAL_PASS = 0.7  # a guess between two lanes gets 0.5
USUAL_REVIEW = 0.1
# Where strikes are many, exploring costs so many wrong ones that an agent which knows the song
# may still score little more than this. One which does not scores about half as much.
SONG_PASS = 0.45
_FEWER_NOTES = {"lanes": 2, "max_chord": 1}


@dataclass(frozen=True)
class Way:
    """The options to raise, one after another, each with the value that it starts from."""

    standard: Mapping[str, int]
    pass_at: float = USUAL_PASS
    endless: Mapping[str, int] = field(default_factory=dict)
    """In place of `standard`, if an endless game sets those options aside."""
    review_share: float = USUAL_REVIEW


WAYS = {
    "hero": Way(_FEWER_NOTES, SONG_PASS),
    "blind": Way({"hidden_steps": 2, "jitter": 0}, SONG_PASS),
    "spotlight": Way({"light_distance": 3}, SONG_PASS),
    "echo": Way({"riff_length": 1, "jitter": 0}, 0.6, _FEWER_NOTES | {"jitter": 0}),
    "mystery": Way({"riff_length": 1}, endless={"lanes": 2}),
    # A long stretch is one question in hundreds of steps, which is too few to keep the skill alive.
    "encore": Way({"hold_steps": 4}, review_share=0.6),
    "cue": Way({"pairs": 1}, endless={"lanes": 2}),
    # Until a chain of changes can be followed whole it pays nothing, so short ones must go on.
    "capo": Way(
        {"lanes": 2, "changes": 1, "questions": 1},
        endless={"lanes": 2, "changes": 1},
        review_share=0.4,
    ),
}


@dataclass(frozen=True)
class Route:
    rungs: list[dict[str, int]]
    """Values of the eased options, from the easiest game to the target's."""
    metric: str
    pass_at: float
    review_share: float


def plan_route(named: Mapping[str, Any]) -> Route:
    """The way up to the game that these options name, its mode among them."""
    from endless_hero.modes.registry import REGISTERED

    named = check_options({name: own for name, own in named.items() if name in OPTIONS})
    named = {name: own for name, own in named.items() if own is not None}
    if isinstance(named.get("mode"), tuple):
        raise UserError("paced finds its way in one mode at a time: give it ranges or stages")
    game = hardest_game(named)
    size = REGISTERED[game.mode].size
    # A user's own mode has no line in the table, but it declares its size.
    way = WAYS.get(game.mode) or Way({size.option: min(size.values)} if size else _FEWER_NOTES)
    starts = way.endless if game.endless and way.endless else way.standard
    rung = {name: first for name, first in starts.items() if first < getattr(game, name)}
    rungs = [rung]
    for name, value in rung.items():
        while value < (last := getattr(game, name)):
            value = min(last, max(value + 1, round(value * GROWTH)))
            rungs.append(rungs[-1] | {name: value})
    playable = [own for own in rungs if is_playable(named | own)]
    metric: str = size.figure if size else "accuracy"
    if game.endless and metric == "success":  # which an endless game never has
        metric = "progress"
    return Route(playable, metric, way.pass_at, way.review_share)


def difficulties_up_to(named: Mapping[str, Any]) -> list[dict[str, Any]]:
    """From easy to this game's, or none if the difficulty cannot be varied."""
    # A song may lack a difficulty, and an option that difficulty sets would stay as it is named.
    if named.keys() & {"song", *IMPLIED} or isinstance(named.get("difficulty"), list | tuple):
        return []
    names = list(DIFFICULTIES)
    return [
        {"difficulty": name} for name in names[: names.index(hardest_game(named).difficulty) + 1]
    ]


def is_playable(named: Mapping[str, Any]) -> bool:
    """The target's other options may rule out an easy value, as a curtain does a short delay."""
    try:
        hardest_game(named)
    except UserError:
        return False
    return True


def hardest_game(named: Mapping[str, Any]) -> Options:
    """These options in full, with the largest or last value of each list."""
    from endless_hero.simulation.episode_plans import resolve

    checked = check_options({name: own for name, own in named.items() if name in OPTIONS})
    return resolve({name: _last(own) for name, own in checked.items()})


def _last(value: Any) -> Any:
    if not isinstance(value, tuple):
        return value
    return max(value) if isinstance(value[0], int | float) else value[-1]
