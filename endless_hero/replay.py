"""Replays: one game each, as a small JSON file that gives the same score when played again."""

import dataclasses
import json
from collections import deque
from collections.abc import Iterator, Mapping, Sequence
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from endless_hero.checks import Flag, Table, Text, UserError, Whole, check, check_name, printable
from endless_hero.constants import LANES
from endless_hero.duel.recorded import ReplayedDuels
from endless_hero.envs.registry import DUEL_IDS, ENV_IDS
from endless_hero.envs.single import HeroEnv
from endless_hero.options import check_options, named_options
from endless_hero.storage.decoding import decode_text
from endless_hero.storage.files import dated_paths, write_new
from endless_hero.storage.formats import Format

REPLAY_FORMAT = Format(lambda solo: solo | {"rival": None})  # format 2 added duels
MAX_STEPS = 1_000_000  # over four hours at 60 steps a second
MAX_BYTES = 16 * 2**20
MAX_LABEL = 60
SEEDS = Whole(0, 2**63 - 1)
_ACTIONS = Whole(0, 2**LANES - 1)
_DUEL_ACTIONS = Whole(0, 2 ** (LANES + 1) - 1)  # with the attack
_DUEL_SCORES = Whole(-(2**62), 2**62)  # a wrong strike costs points there


class Label:
    def accept(self, value: Any) -> str | None:
        fits = isinstance(value, str) and 0 < len(value) <= MAX_LABEL
        return value if fits and value.isprintable() else None

    def __str__(self) -> str:
        return f"1 to {MAX_LABEL} printable characters"


@dataclass(frozen=True)
class Replay:
    """`actions` holds each step's struck lanes, as the `discrete` action type has them.

    A duel also holds what its rival pressed, so it plays again without that agent.
    """

    env: str
    options: Mapping[str, Any]
    seed: int
    actions: Sequence[int] = dataclasses.field(repr=False)
    player: str
    by_person: bool = False  # true only for a game played by hand
    recorded_score: int | None = None  # if given, playing it again must give the same
    path: Path | None = dataclasses.field(default=None, compare=False)  # where it was loaded from
    rival: str | None = None  # its label, in a duel
    rival_actions: Sequence[int] = dataclasses.field(default=b"", repr=False)
    recorded_rival_score: int | None = None

    def __post_init__(self) -> None:
        check_name("env", check("env", self.env, Text()), ENV_IDS | DUEL_IDS)
        check("the number of steps", len(self.actions), Whole(1, MAX_STEPS))
        is_duel = self.env in DUEL_IDS
        if is_duel != (self.rival is not None):
            raise UserError("a duel must have a rival, and no other game can")
        if len(self.rival_actions) != len(self.actions) * is_duel:
            raise UserError("a rival must have an action for each step of its duel")
        for action in {*self.actions, *self.rival_actions}:
            check("an action", action, _DUEL_ACTIONS if is_duel else _ACTIONS)
        plain = {
            "options": check_options(check("options", self.options, Table())),
            "seed": check("seed", self.seed, SEEDS),
            "actions": bytes(map(int, self.actions)),
            "player": check("player", self.player, Label()),
            "by_person": check("by_person", self.by_person, Flag()),
            "rival_actions": bytes(map(int, self.rival_actions)),
        }
        if is_duel:
            plain["rival"] = check("rival", self.rival, Label())
        for name in ("recorded_score", "recorded_rival_score"):
            if (points := getattr(self, name)) is not None:
                plain[name] = check("score", points, _DUEL_SCORES if is_duel else SEEDS)
        for name, value in plain.items():
            object.__setattr__(self, name, value)


def save(replay: Replay, path: str | Path) -> Path:
    """Write a new file. Given a folder that exists, name the file for the time and the id."""
    rival = replay.rival and {
        "player": replay.rival,
        "score": replay.recorded_rival_score,
        "actions": _strikes(replay.rival_actions),
    }
    document = {
        "env": replay.env,
        "options": dict(replay.options),
        "seed": replay.seed,
        "player": replay.player,
        "by_person": replay.by_person,
        "score": replay.recorded_score,
        "steps": len(replay.actions),
        "actions": _strikes(replay.actions),
        "rival": rival,
    }
    document = REPLAY_FORMAT.stamp(document)
    text = json.dumps(document, separators=(",", ":"), default=lambda song: str(song.path))
    path = Path(path)
    if path.is_dir():
        path = next(own for own in dated_paths(path, replay.env, ".json", "_") if not own.exists())
    write_new(path, f"{text}\n".encode(), overwrite=False)
    return path


def _strikes(actions: Sequence[int]) -> list[list[int]]:
    return [[step, lanes] for step, lanes in enumerate(actions, 1) if lanes]


def load(path: str | Path) -> Replay:
    """Read a replay's file. One that is damaged or too large raises a `ValueError`."""
    path = Path(path)
    try:
        with path.open("rb") as file:
            content = file.read(MAX_BYTES + 1)
        if len(content) > MAX_BYTES:
            raise UserError(f"it is larger than the limit of {MAX_BYTES // 2**20} MiB")
        return _from_document(check("its content", json.loads(decode_text(content)), Table()), path)
    except KeyError as missing:
        raise _fault(path, f"it has no {missing}") from None
    except (UserError, OSError) as error:
        raise _fault(path, error) from None
    except (ValueError, RecursionError) as error:
        raise _fault(path, f"it is damaged, or is not JSON ({error})") from None


def _fault(path: Path | None, cause: object) -> UserError:
    return UserError(printable(f"cannot use the replay{f' {path}' if path else ''}: {cause}"))


def _from_document(document: dict[str, Any], path: Path) -> Replay:
    document = REPLAY_FORMAT.migrate(document, document["format"])
    steps, duel = check("steps", document["steps"], Whole(1, MAX_STEPS)), {}
    if document.get("rival") is not None:
        rival = check("rival", document["rival"], Table())
        duel = {
            "rival": rival["player"],
            "rival_actions": _actions(rival["actions"], steps),
            "recorded_rival_score": rival["score"],
        }
    return Replay(
        actions=_actions(document["actions"], steps),
        recorded_score=document["score"],
        path=path,
        **{name: document[name] for name in ("env", "options", "seed", "player", "by_person")},
        **duel,
    )


def _actions(strikes: Any, steps: int) -> bytes:
    if not isinstance(strikes, list) or any(
        not isinstance(pair, list) or len(pair) != 2 for pair in strikes
    ):
        raise UserError("actions must be a list of [step, lanes] pairs")
    actions, last = bytearray(steps), 0
    for step, lanes in strikes:
        last = check("the next action's step", step, Whole(last + 1, steps))
        actions[last - 1] = check("an action", lanes, _DUEL_ACTIONS)
    return bytes(actions)


def find(path: str | Path) -> list[Path]:
    """The file itself, or the .json files in a folder, in order of name."""
    path = Path(path)
    if not path.is_dir():
        return [path] if path.is_file() else []
    return sorted(file for file in path.glob("[!.]*.[jJ][sS][oO][nN]") if file.is_file())


def load_all(path: str | Path) -> list[Replay]:
    """One replay, or all those in a folder."""
    files = find(path)
    if not files:
        raise UserError(printable(f"there is no replay at {path}"))
    return [load(file) for file in files]


def make_env(env: str, options: Mapping[str, Any]) -> HeroEnv:
    """The env that replays are recorded on, and played on."""
    named: Any = (ENV_IDS | DUEL_IDS)[env] | named_options(options)
    return HeroEnv(obs_type="vector", action_type="discrete", **named)


def make_duel(replay: Replay, **spaces: Any) -> ReplayedDuels:
    """A replay's duel, with its rival as recorded. `spaces` are those of the other seat."""
    named: Any = DUEL_IDS[replay.env] | named_options(replay.options)
    env = ReplayedDuels(**spaces, **named)
    env.rival_actions = replay.rival_actions
    return env


def playback(replay: Replay) -> Iterator[tuple[HeroEnv, dict[str, Any]]]:
    """Yield the env and the info after each step. The last info is what `score` returns."""
    try:
        env = make_duel(replay) if replay.rival else make_env(replay.env, replay.options)
        with closing(env):
            # A game that was left early is cut off there, so that it too has final figures.
            env.reset(seed=replay.seed)
            rules, total = env.batch.games["rules"], 0.0
            own_limit = int(rules["max_steps"][0])
            rules["max_steps"] = min(own_limit, len(replay.actions))
            if isinstance(env, ReplayedDuels):
                env.batch.rival.games["rules"]["max_steps"] = rules["max_steps"]
            for step, action in enumerate(replay.actions, 1):
                _, reward, terminated, truncated, info = env.step(action)
                total += reward
                if terminated or truncated:
                    _require_same_game(replay, step, info)
                    reached_goal = info["success"] and not replay.rival  # a lead is no ending
                    finished = terminated or reached_goal or step == own_limit
                    info |= {"return": total, "length": step, "finished": finished}
                yield env, info
    except UserError as error:
        raise _fault(replay.path, error) from None


def _require_same_game(replay: Replay, steps: int, info: Mapping[str, Any]) -> None:
    changed = "the file or its song has changed"
    if steps < len(replay.actions):
        raise UserError(
            f"the game ends after {steps:,} of its {len(replay.actions):,} steps: {changed}"
        )
    for who, points, saved in (
        ("it", info["score"], replay.recorded_score),
        ("its rival", info.get("rival_score"), replay.recorded_rival_score),
    ):
        if points is not None and saved not in (None, points):
            raise UserError(f"{who} scores {points:,}, not {saved:,} as saved: {changed}")


def score(replay: Replay) -> dict[str, Any]:
    """The final info of the game played again, with its `return`, `length` and `finished`."""
    ((_, info),) = deque(playback(replay), maxlen=1)
    return info
