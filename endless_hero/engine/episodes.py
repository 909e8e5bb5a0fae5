"""Beginning, stepping and reporting on games, whatever their mode."""

import numpy as np

from endless_hero.engine import modes
from endless_hero.engine.compiled import copy_items, kernel, rule
from endless_hero.engine.records import (
    BEGIN,
    GAME,
    LANE_FLAGS,
    LOOK,
    NO_VERDICT,
    PLAYER,
    REPORT,
    TWIN,
    UNSET,
    Game,
    Report,
    Rules,
    Screen,
    Stream,
)
from endless_hero.engine.scoring import METER_START
from endless_hero.engine.screen import clear_screen
from endless_hero.engine.songs import live_lanes, mix
from endless_hero.options import LANES

# Independent random streams: the first three of an episode's key, the last two of its song seed.
SONG_SEED_STREAM, COMBINATION_STREAM, LISTED_SEED_STREAM, NOTE_STREAM, LIGHT_STREAM = range(5)

_EMPTY_REPORT = np.zeros(1, REPORT)
_FRESH = np.zeros(1, GAME)
_FRESH["meter"] = METER_START
_FRESH["flipped_row"] = UNSET


@rule
def _episode_draw(stream: Stream, which: int) -> int:
    return mix(mix(mix(stream.seed, 0), stream.episodes), which)


@kernel
def list_draws(streams: np.ndarray, index: int) -> tuple[int, int]:
    """Two random numbers that choose a game's next episode from lists of options and of seeds."""
    stream = streams[index]
    return _episode_draw(stream, COMBINATION_STREAM), _episode_draw(stream, LISTED_SEED_STREAM)


@rule
def _begin(games: np.ndarray, index: int, rules: Rules, stream: Stream, report: Report) -> None:
    games[index] = _FRESH[0]
    game: Game = games[index]
    game.rules = rules
    if rules.song_seed == UNSET:
        # 53 bits, so that the seed survives JSON readers and float arrays.
        game.rules.song_seed = _episode_draw(stream, SONG_SEED_STREAM) >> 10
    stream.episodes += 1
    game.note_key = mix(game.rules.song_seed, NOTE_STREAM)
    game.light_key = mix(game.rules.song_seed, LIGHT_STREAM)
    report.at_edge = report.ground_truth_known = True
    report.song_seed, report.task_id = game.rules.song_seed, rules.task_id


@rule
def _step(game: Game, strikes: int, time_limit: int) -> None:
    rules = game.rules
    game.time += 1
    game.reward = rules.reward_step
    game.verdict = NO_VERDICT
    modes.advance(game, strikes & live_lanes(rules))
    on_target = game.progress >= rules.target_progress
    game.success |= on_target
    game.truncated = not game.terminated and (on_target or game.time >= rules.max_steps)
    # Like Gymnasium's TimeLimit, the batch's own limit also marks a step that terminates.
    game.truncated |= game.time >= time_limit
    if game.success:
        game.reward += rules.reward_success


@rule
def _report(game: Game, report: Report) -> None:
    report.reward, report.terminated, report.truncated = (
        game.reward,
        game.terminated,
        game.truncated,
    )
    report.hits, report.score, report.progress = game.hits, game.score, game.progress
    due, report.ground_truth_known = modes.due_next(game)
    copy_items(report.ground_truth, 0, LANE_FLAGS, due * LANES, LANES)
    if game.terminated or game.truncated:
        report.ended = report.at_edge = True
        notes = game.hits + game.misses + modes.pending_notes(game)
        report.song_seed, report.task_id = game.rules.song_seed, game.rules.task_id
        report.misses, report.wrong, report.notes = game.misses, game.wrong, notes
        report.best_streak, report.success = game.best_streak, game.success
        report.accuracy = game.hits / max(1, notes + game.wrong)
        report.hit_rate = game.hits / max(1, notes)
        report.memory_bits, report.memory_span = game.memory_bits, game.memory_span


@rule
def obey(
    games: np.ndarray,
    upcoming: np.ndarray,
    streams: np.ndarray,
    reports: np.ndarray,
    index: int,
    command: int,
    time_limit: int,
) -> None:
    """Strike a set of lanes, BEGIN or LOOK. A game that is over begins instead of stepping."""
    game: Game = games[index]
    reports[index] = _EMPTY_REPORT[0]
    if command == LOOK:
        return
    reports[index].played = True
    if command == BEGIN or game.terminated or game.truncated:
        _begin(games, index, upcoming[index], streams[index], reports[index])
    else:
        _step(game, command, time_limit)
        _report(game, reports[index])


@kernel
def pack_strikes(actions: np.ndarray, strikes: np.ndarray) -> bool:
    """Turn rows of five flags, or of one number, into sets of lanes. Are they all in range?"""
    stray_bits = 0
    if actions.shape[1] == LANES:
        for index in range(len(actions)):
            lanes = 0
            for lane in range(LANES):
                lanes |= actions[index, lane] << lane
                stray_bits |= actions[index, lane] >> 1
            strikes[index] = lanes
    else:
        for index in range(len(actions)):
            strikes[index] = actions[index, 0]
            stray_bits |= actions[index, 0] >> LANES
    return stray_bits == 0


@rule
def show_player(game: Game, screen: Screen) -> None:
    clear_screen(screen, game)
    modes.show(game, screen, TWIN if game.rules.reveal else PLAYER)


@kernel
def show_game(games: np.ndarray, index: int, screens: np.ndarray, view: int) -> None:
    """Fill the first screen with any view of a game, for the large picture."""
    clear_screen(screens[0], games[index])
    modes.show(games[index], screens[0], view)


@kernel
def lanes_due(games: np.ndarray, lanes: np.ndarray) -> None:
    for index in range(len(games)):
        lanes[index] = modes.due_next(games[index])[0]
