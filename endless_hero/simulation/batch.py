"""A batch of games in arrays, with each game's options. Both Gymnasium envs are views of one."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

import numpy as np
from gymnasium import spaces
from gymnasium.error import ResetNeeded

from endless_hero.checks import UserError, Whole, check, plain
from endless_hero.engine import episodes
from endless_hero.engine.draw import painters, palette
from endless_hero.engine.draw.look_art import Costume, costume
from endless_hero.engine.kernels import play_frames, play_vectors
from endless_hero.engine.programs import ADDRESSES
from endless_hero.engine.records import (
    BEGIN,
    GAME,
    LOOK,
    NEVER,
    PLAYER,
    REPORT,
    RULES,
    SCREEN,
    STREAM,
    TWIN,
)
from endless_hero.looks import DEFAULT_LOOK
from endless_hero.options import DIFFICULTIES, OBS_SIZES
from endless_hero.simulation import state
from endless_hero.simulation.columns import (
    columns_of,
    fill,
    game_columns,
    games_of,
    give_modes_their_fields,
)
from endless_hero.simulation.episode_plans import EpisodePlan, make_plan
from endless_hero.simulation.observation_buffer import ObservationBuffer
from endless_hero.simulation.programs import load_programs, load_programs_of, show_game
from endless_hero.simulation.song_cache import SongCache
from endless_hero.simulation.threads import Stepper, ThreadTeam
from endless_hero.simulation.timed_songs import TimedSong, timed_song
from endless_hero.songs import Song
from endless_hero.storage.formats import Document, Format

MAX_GAMES = 65_536
MAX_OBSERVATION_BYTES = 2**31
SCREENS = 128  # games that a thread steps before it draws them, when it does the two apart

# Fills some games' observations, given those and the games' screens.
Painter = Callable[[np.ndarray, np.ndarray], None]


def _pickle_columns(attributes: Document) -> Document:
    """From format 1, which held records in their layout of the time."""
    renamed = {"_crew": "_threads", "_reused": "buffer", "shelf": "song_cache"}
    attributes = {renamed.get(name, name): own for name, own in attributes.items()}
    games = give_modes_their_fields(columns_of(attributes["games"], "game"))
    return attributes | {"games": games, "streams": columns_of(attributes["streams"], "stream")}


PICKLE = Format(_pickle_columns)


def check_seed(seed: Any) -> int | None:
    seed = plain(seed)
    if seed is not None and (not isinstance(seed, int) or seed < 0):
        raise UserError(f"seed must be a whole number, 0 or more, not {seed!r}")
    return None if seed is None else int(seed)


def _paints(size: int, channels: int) -> tuple[np.ndarray, ...]:
    """What one thread draws the default look with."""
    return *palette.prepare(size, channels), palette.unknown_codes(1, size)[0]


class Batch:
    _has_own_kernel = True  # else it goes by screens, where a subclass can change the picture

    def __init__(
        self,
        count: int,
        space: spaces.Box,
        base_options: dict[str, Any],
        time_limit: int | None = None,
        num_threads: int = 1,
        song_cache: SongCache | None = None,
    ) -> None:
        self.count: int = check("num_envs", count, Whole(1, MAX_GAMES))
        if self.count * space.low.nbytes > MAX_OBSERVATION_BYTES:
            raise UserError(
                f"num_envs={count} at obs_size={space.shape[0]} needs "
                f"{self.count * space.low.nbytes / 2**30:.1f} GiB for one step's observations; "
                f"the limit is {MAX_OBSERVATION_BYTES // 2**30} GiB"
            )
        self.space = space
        self._observations_shape = (self.count, *space.shape)
        self.time_limit = NEVER
        if time_limit is not None:
            self.time_limit = check("max_episode_steps", time_limit, Whole(1, 10**12))
        self._threads = ThreadTeam(self.count, check("num_threads", num_threads, Whole(1, 256)))
        self.buffer: ObservationBuffer | None = None

        self.games = np.zeros(self.count, GAME)
        self.streams = np.zeros(self.count, STREAM)
        self.begun = False
        # The values that games' current episodes drew from lists, by game.
        self.drawn: dict[int, dict[str, Any]] = {}
        # Of the games now playing a song file: the option that names it, and its notes.
        self.songs: dict[int, tuple[str | Song, TimedSong]] = {}
        self.looks: dict[int, str] = {}  # of those not in the default look

        self.base_options, self.song_cache = base_options, song_cache or SongCache()
        plan = self.make_plan({})
        self.plans = [plan] * self.count
        self.first_frame_rate = int(plan.rules["steps_per_second"][0])
        self._follow_plans()

    def _follow_plans(self) -> None:
        """Make all that follows from the games and their plans."""
        self._upcoming = np.zeros(self.count, RULES)
        self._with_draws: set[int] = set()
        self._programs: set[tuple[int, int]] = set()  # known to be loaded
        followers: dict[int, list[int]] = {}
        for index, plan in enumerate(self.plans):
            followers.setdefault(id(plan), []).append(index)
        for indices in followers.values():
            Batch.set_plan(self, self.plans[indices[0]], indices)
        self.bind()

    def bind(self) -> None:
        """Point the kernels at the arrays, and the games at their songs and looks."""
        self.frame_rates = self.games["rules"]["steps_per_second"]
        self.extras = self.drawn  # what games' infos gain at a reset and on the last step
        self._beginners = np.empty(self.count, np.int64)
        self._arts = np.zeros(self.count, np.int64)
        self._costumes: dict[int, Costume] = {}
        self._by_screens: Stepper | None = None
        for index, (_, notes) in self.songs.items():
            self.games["rules"]["chart"][index] = notes.address
        for index in self.songs.keys() | self.looks.keys():
            self._dress(index, self.games["rules"]["lanes"].item(index))
        self._usual = self._kernel_stepper() if self._has_own_kernel else self._screen_stepper()

    def _kernel_stepper(self) -> Stepper:
        """Each thread has a screen of its own to draw from."""
        arrays, rest = (self.games, self._upcoming, self.streams), (ADDRESSES, self.time_limit)
        by_seat = [(*arrays, np.zeros(1, SCREEN), *rest) for _ in self._threads.parts]
        if len(self.space.shape) == 1:
            return self._threads.share(play_vectors, by_seat)
        _, size, channels = self.space.shape
        shown = self.buffer.shown if self.buffer else palette.unknown_codes(0, size)
        by_seat_painted = [(*own, *_paints(size, channels), shown) for own in by_seat]
        return self._threads.share(play_frames, by_seat_painted)

    def _screen_stepper(self) -> Stepper:
        """Each thread plays its games in runs, which `_play_by_screens` steps and then draws."""
        by_seat = []
        for part in self._threads.parts:
            screens, runs = np.zeros(min(SCREENS, part.stop - part.start), SCREEN), []
            for first in range(part.start, part.stop, SCREENS):
                run = slice(first, min(first + SCREENS, part.stop))
                arrays = self.games[run], self._upcoming[run], self.streams[run], screens
                within_part = slice(run.start - part.start, run.stop - part.start)
                runs.append((within_part, arrays, self._painter(run)))
            by_seat.append((runs, screens))
        return self._threads.split(self._play_by_screens, by_seat)

    def _painter(self, games: slice) -> Painter:
        if len(self.space.shape) == 1:
            return painters.paint_vectors
        rest = self.games[games], self._arts[games], *_paints(*self.space.shape[1:])
        return lambda frames, screens: painters.paint_frames(frames, screens, *rest)

    def _play_by_screens(
        self,
        commands: np.ndarray,
        reports: np.ndarray,
        observations: np.ndarray,
        runs: list[tuple[slice, tuple[Any, Any, Any, Any], Painter]],
        screens: np.ndarray,
    ) -> None:
        """The way that plays any game. The usual kernel is quicker, since it leaves things out."""
        for run, arrays, paint in runs:
            episodes.play_screens(commands[run], reports[run], *arrays, ADDRESSES, self.time_limit)
            paint(observations[run], screens)

    def __getstate__(self) -> dict[str, Any]:
        derived = "_usual", "_by_screens", "_costumes", "_upcoming", "frame_rates"
        columns = {"games": game_columns(self.games), "streams": columns_of(self.streams, "stream")}
        return PICKLE.stamp(vars(self) | dict.fromkeys(derived) | columns)

    def __setstate__(self, attributes: dict[str, Any]) -> None:
        version = attributes.get("format", 1)
        vars(self).update(PICKLE.migrate(attributes, version, "the pickled env"))
        self.games = games_of(vars(self)["games"], self.count)
        self.streams = fill(np.zeros(self.count, STREAM), "stream", vars(self)["streams"])
        self._follow_plans()

    def get_state(self) -> dict[str, np.ndarray]:
        self.require_reset()
        return self.write_state()

    def write_state(self) -> dict[str, np.ndarray]:
        parts = self.games, self.streams, self.plans, self.drawn, self.songs, self.looks
        return state.write_state(state.Snapshot(*parts))

    def set_state(self, saved: Mapping[str, np.ndarray]) -> None:
        self.restore(self.read_state(saved))

    def read_state(self, saved: Mapping[str, np.ndarray]) -> state.Snapshot:
        return state.read_state(saved, self.count, self.base_options, self.song_cache)

    def restore(self, snapshot: state.Snapshot) -> None:
        self.games[:], self.streams[:] = snapshot.games, snapshot.streams
        self.drawn, self.songs = dict(snapshot.drawn), dict(snapshot.songs)
        self.looks, self.plans = dict(snapshot.looks), list(snapshot.plans)
        self._follow_plans()
        self.begun = True

    def close(self) -> None:
        self._threads.close()

    def require_reset(self) -> None:
        if not self.begun:
            raise ResetNeeded("call reset() first: the game has not begun")

    @property
    def over(self) -> np.ndarray:
        return self.games["terminated"] | self.games["truncated"]

    def make_plan(self, options: Any) -> EpisodePlan:
        return make_plan(self.base_options, options, self.song_cache)

    def set_plan(self, plan: EpisodePlan, indices: Sequence[int]) -> None:
        """From their next episodes on, these games follow the plan."""
        for index in indices:
            self.plans[index] = plan
        if not plan.programs <= self._programs:
            self._lacks_programs = True
        self._upcoming[indices] = plan.rules[0]
        self._upcoming["song_seed"][indices] = plan.song_seeds[0]
        # A game also stays listed until it has dropped what it drew under an earlier plan.
        self._with_draws.update(index for index in indices if plan.draws or index in self.drawn)

    def seed(self, index: int, seed: int) -> None:
        self.streams[index] = (seed % 2**63, 0)

    def play(self, commands: np.ndarray, reports: np.ndarray, observations: np.ndarray) -> None:
        """Give each game a set of lanes to strike, BEGIN or LOOK. Fills the other two arrays."""
        if self._lacks_programs:
            self._load_programs()
        if self._with_draws:
            self._prepare_episodes(commands)
        step, buffer = self._usual, self.buffer
        if self.songs or self._costumes:
            step = self._by_screens = self._by_screens or self._screen_stepper()
        if buffer and (step is not self._usual or buffer.handed_out.flags.writeable):
            buffer.forget()
        step((commands, reports, observations))

    def _load_programs(self) -> None:
        """As late as can be, so that a mode that is named but never played is never compiled."""
        needed = set().union(*(plan.programs for plan in self.plans))
        load_programs(needed)
        if self.begun:
            load_programs_of(self.games)
        self._programs |= needed
        self._lacks_programs = False

    def begin(self, mask: np.ndarray, observations: np.ndarray) -> np.ndarray:
        """Begin the masked games and draw all. Returns `Report`s, zero outside the mask."""
        reports = np.empty(self.count, REPORT)
        self.play(np.where(mask, BEGIN, LOOK), reports, observations)
        self.begun = True
        return reports

    def observe(self, observations: np.ndarray) -> np.ndarray:
        self.begin(np.zeros(self.count, bool), observations)
        return observations

    def empty_observations(self) -> np.ndarray:
        """The array for the next `play` to fill."""
        if self.buffer:
            return self.buffer.observations
        return np.empty(self._observations_shape, self.space.dtype)

    def reuse_observations(self) -> None:
        """From now on, every `play` fills the same array."""
        is_vector = len(self.space.shape) == 1
        self.buffer = ObservationBuffer(
            self._observations_shape, self.space.dtype, writeable=is_vector
        )
        self.bind()

    def _prepare_episodes(self, commands: np.ndarray) -> None:
        """Make the draws of the games that are about to begin."""
        count = episodes.list_beginners(commands, self.games, self._beginners)
        for index in self._beginners[:count].tolist() if count else ():
            if index in self._with_draws:
                self._prepare_episode(index, self.plans[index])

    def _prepare_episode(self, index: int, plan: EpisodePlan) -> None:
        combination, seed, song, look = episodes.list_draws(self.streams, index)
        combination %= len(plan.rules)
        drawn = plan.drawn[combination]
        if plan.draws_rules:
            self._upcoming[index] = plan.rules[combination]
            self._upcoming["song_seed"][index] = plan.song_seeds[seed % len(plan.song_seeds)]
        self.songs.pop(index, None)
        if plan.songs:
            picks, rules = plan.songs[combination], self._upcoming[index]
            pick, difficulty = picks[song % len(picks)], list(DIFFICULTIES)[rules["difficulty"]]
            notes = timed_song(pick.song, difficulty, int(rules["steps_per_second"]))
            notes.put_into(rules)
            self.songs[index] = pick.source, notes
            drawn = drawn | {"song": pick.source} if pick.is_drawn else drawn
        self.looks.pop(index, None)
        if plan.looks:
            look, group = divmod(look, len(plan.looks))
            drawn = drawn | plan.looks[group][look % len(plan.looks[group])]
            if drawn["visuals"] != DEFAULT_LOOK:
                self.looks[index] = drawn["visuals"]
        self._dress(index, self._upcoming["lanes"].item(index))
        self.drawn[index] = drawn
        if not plan.draws:
            self._with_draws.remove(index)
            del self.drawn[index]

    def _dress(self, index: int, lanes: int) -> None:
        """Only a costume can draw sustains and stars, so song files wear one in any look."""
        if len(self.space.shape) == 3 and (index in self.looks or index in self.songs):
            look = self.looks.get(index, DEFAULT_LOOK)
            self._costumes[index] = worn = costume(look, *self.space.shape[1:], lanes)
            self._arts[index] = worn.address
        elif self._costumes.pop(index, None):
            self._arts[index] = 0

    def values_drawn(self, name: str) -> list[Any]:
        """What each game's episode drew from an option's list, or None."""
        drawn = self.drawn
        return [drawn[game].get(name) if game in drawn else None for game in range(self.count)]

    def song_of(self, index: int) -> Song | None:
        return self.songs[index][1].song if index in self.songs else None

    def audio_start_step(self, repeat: int, index: int) -> int:
        if index not in self.songs:
            raise UserError("the game plays a generated song, which has no audio")
        notes = self.songs[index][1]
        first_due = self.games["rules"]["first_due"].item(index)
        return first_due - notes.first_step + repeat * notes.period

    def look_frame(self, index: int, size: int) -> np.ndarray | None:
        """A game's RGB observation at any size, if it has a look other than the default."""
        if index not in self.looks:
            return None
        size, rules = check("size", size, OBS_SIZES), self.games[index]["rules"]
        worn = costume(self.looks[index], size, 3, int(rules["lanes"]))
        frames, screens = np.empty((1, size, size, 3), np.uint8), np.zeros(1, SCREEN)
        show_game(self.games, index, screens, TWIN if rules["reveal"] else PLAYER)
        games, arts = self.games[index : index + 1], np.array([worn.address], np.int64)
        painters.paint_frames(frames, screens, games, arts, *_paints(size, 3))
        return frames[0]
