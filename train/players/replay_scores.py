"""Scoring replays, with agents on the same songs, so that people and agents share one table."""

import dataclasses
import itertools
import warnings
from collections import defaultdict
from collections.abc import Mapping, Sequence
from contextlib import closing
from pathlib import Path
from typing import Any

import numpy as np

from endless_hero import replay
from endless_hero.checks import UserError, Whole, check
from endless_hero.options import BASE_STEPS_PER_SECOND
from endless_hero.replay import Replay
from endless_hero.train.figures import episode_figures, meaningless_figures, summarise
from endless_hero.train.games import Task
from endless_hero.train.players.entrants import Entrant, Seated
from endless_hero.train.players.player import Player
from endless_hero.train.players.rival import Rival
from endless_hero.train.seeds import Purpose, derive_seed


def load_replays(
    source: str | Path, options: Mapping[str, Any] | None, **fixed: Any
) -> list[Replay]:
    """A replay fixes its own game, but `song` may say where its song now lies."""
    given = [name for name, value in {**fixed, **(options or {})}.items() if value is not None]
    if refused := [name for name in given if name != "song"]:
        raise UserError(f"a replay fixes its own game, so it takes no {', '.join(refused)}")
    return [
        dataclasses.replace(one, options={**one.options, **options})
        if options and one.options.get("song")
        else one
        for one in replay.load_all(source)
    ]


def score_replays(replays: Sequence[Replay], rivals: Sequence[Player], cap: int) -> dict[str, Any]:
    """`evaluate`'s result over all the replays, with `groups`: one for each task and player."""
    cap = check("cap", cap, Whole(1, replay.MAX_STEPS))
    by_task: dict[str, list[Replay]] = defaultdict(list)
    for one in replays:
        by_task[repr((one.env, one.rival, sorted(_task_options(one).items())))].append(one)
    groups, all_rows = [], []
    for games in by_task.values():
        task: dict[str, Any] = {"env": games[0].env, "options": _task_options(games[0])}
        task |= {"rival": games[0].rival} if games[0].rival else {}
        for (label, by_person), own in itertools.groupby(sorted(games, key=_who), _who):
            rows = [_figures(one) for one in own]
            all_rows += rows
            groups.append(_group(label, by_person, False, task, rows))
        for player in rivals:
            if not games[0].rival:
                rows = [_figures(_same_song(Rival(player), one, cap)) for one in games]
            elif _keeps_time(player, games[0]):
                rows = [_same_duel(player, one) for one in games]
            else:
                warnings.warn(
                    f"{player.name} is left out of the duels that were played at another number "
                    "of steps a second than its own",
                    stacklevel=1,
                )
                continue
            seen = any(player.has_seen(Task(one.env, None, one.options)) for one in games)
            groups.append(
                _group(player.name, False, player.privileged, task, rows) | {"seen": seen}
            )
    labels = ", ".join(sorted({one.player for one in replays}))
    task = task if len(by_task) == 1 else {"env": None, "options": {}}
    overall = _group(labels, all(one.by_person for one in replays), False, task, all_rows)
    return {**overall, "seed": None, "cap": None, "capped": 0, "groups": groups}


def _who(one: Replay) -> tuple[str, bool]:
    return one.player, one.by_person


def _task_options(one: Replay) -> dict[str, Any]:
    return {name: value for name, value in one.options.items() if name != "song_seed"}


def _figures(one: Replay) -> dict[str, float]:
    info = replay.score(one)
    return episode_figures(info, info["return"], info["length"])


def _same_song(rival: Rival, one: Replay, cap: int) -> Replay:
    options = rival.own_options(one.options)
    endless = one.options.get("endless", one.env.startswith("Endless"))
    steps = rival.actions(one.env, options, one.seed)
    actions = bytes(itertools.islice(steps, cap if endless else replay.MAX_STEPS))
    return Replay(one.env, options, one.seed, actions, rival.label)


def _keeps_time(player: Player, duel: Replay) -> bool:
    """Both sides share one clock. A bot keeps up with any, but others know only their own."""
    rate = duel.options.get("steps_per_second") or BASE_STEPS_PER_SECOND
    return player.is_bot or Rival(player).own_options({})["steps_per_second"] == rate


def _same_duel(player: Player, one: Replay) -> dict[str, float]:
    """In the person's seat, against what the rival pressed then: so under the same attacks."""
    entrant = Entrant({**player.args, "player": player.source}, {"obs_type": "vector"})
    seen = {name: entrant.spaces[name] for name in ("obs_type", "obs_size")}
    with closing(replay.make_duel(one, **seen)) as env:
        seated = Seated(entrant, env.batch, derive_seed(one.seed, Purpose.EVALUATED_POLICY))
        (observation, info), total, steps, over = env.reset(seed=one.seed), 0.0, 0, False
        while not over:
            press = seated.presses(observation[None], np.array([steps == 0])).item()
            observation, reward, terminated, truncated, info = env.step(press)
            seated.observe_rewards(np.array([reward]))
            total, steps, over = total + reward, steps + 1, terminated or truncated
    return episode_figures(info | {"finished": True}, total, steps)


def _group(
    label: str,
    by_person: bool,
    privileged: bool,
    task: Mapping[str, Any],
    rows: list[dict[str, float]],
) -> dict[str, Any]:
    return {
        "player": label,
        "by_person": by_person,
        "privileged": privileged,
        "seen": False,
        **task,
        "episodes": len(rows),
        "unfinished": sum(not row["finished"] for row in rows),
        **summarise([{key: row[key] for key in row if key != "finished"} for row in rows]),
        "meaningless": meaningless_figures([Task(task["env"], None, task["options"])])
        if task["env"]
        else [],
    }
