"""Fallible players for balance tests. They are scripts: no figure here was measured on people."""

import dataclasses
from dataclasses import dataclass
from typing import Any

import numpy as np

from endless_hero.bots.sight import public_options
from endless_hero.bots.table import AnyEnv, Bot
from endless_hero.checks import Number, UserError, check_table, kinds_of, setting
from endless_hero.constants import LANES
from endless_hero.engine.draw import vectors
from endless_hero.engine.records import CALL_BAR, LANE_BITS, LANE_FLAGS, START_BAR
from endless_hero.modes.registry import REGISTERED

_TEACHERS = (None, "notes", "calls", "verdicts")  # the values of `Mode.taught_by`
_UNKNOWN, _NOTES, _CALLS, _VERDICTS = range(len(_TEACHERS))
_KEPT_ROWS = 256
_MOST_OUTSIDE_WINDOW_S = 0.1
_PUBLIC = np.dtype(
    [
        (name, np.int64)
        for name in ("teacher", "lanes", "highway_steps", "window", "highest_curtain", "rate")
    ]
)
_PLANNED = np.dtype(
    [(name, np.int64) for name in ("game", "number", "due", "strike_at", "bar", "notes", "seen")]
)


@dataclass(frozen=True)
class Skill:
    timing_ms: float = setting(
        35.0, Number(0, 1_000), "Standard deviation of a strike's timing, at leisure."
    )
    pace: float = setting(
        8.0, Number(0.1, 1_000), "Notes a second at which the variance of timing doubles."
    )
    memory_rows: float = setting(
        5.0, Number(0, _KEPT_ROWS), "Hidden rows that it holds. More of them share that room."
    )
    memory_seconds: float = setting(
        10.0, Number(0.01, 10**9), "Half-life of a row that is out of sight."
    )

    def changed(self, **traits: Any) -> "Skill":
        return dataclasses.replace(self, **check_table("trait", traits, kinds_of(Skill)))


SKILLS = {"weak": Skill(50, 4, 3, 4), "middle": Skill(), "strong": Skill(20, 12, 7, 30)}


class _Watcher(Bot):
    """Reads a whole batch of vector observations at once, which is what makes it quick."""

    def __init__(self, envs: AnyEnv) -> None:
        super().__init__(envs)
        if self._table.observation_space.shape != (vectors.VECTOR_SIZE,):
            raise UserError("a scripted player needs obs_type=vector")
        self._rng = self._table.rng
        self._public = np.zeros(self._table.count, _PUBLIC)

    def _look(self, observations: np.ndarray, starts: np.ndarray) -> None:
        for game, own in self._table.beginning(starts, observations.shape[1:]):
            host, index = self._table.place(game)
            rate = host.batch.games[index]["rules"]["steps_per_second"]
            shape = own.lanes, own.highway_steps, own.window, own.highest_curtain
            self._public[game] = _TEACHERS.index(REGISTERED[own.mode].taught_by), *shape, rate
        planes = observations[:, : vectors.VERDICT].reshape(-1, vectors.PLANES, vectors.SLOTS)
        bars = planes[:, vectors.BAR_PLANES :].transpose(0, 2, 1)
        # An entry for each row on any screen: by game, and then nearest first.
        games, slot, self._bar = np.unravel_index(np.flatnonzero(bars > 0), bars.shape)
        heights = slot - 1 + bars[games, slot, self._bar]
        highway = self._public["highway_steps"][games]
        self._game = games
        self._distance = np.rint(heights * highway / vectors.TOP_SLOT).astype(int)
        cells = planes[games, :LANES, slot]
        self._notes = (cells == vectors.NOTE) @ LANE_BITS
        self._seen = (cells != vectors.DARK) @ LANE_BITS & self._live(games)

    def _live(self, games: np.ndarray) -> np.ndarray:
        return (1 << self._public["lanes"][games]) - 1

    def _any_lane(self, choices: np.ndarray) -> np.ndarray:
        """One lane out of each set of lanes."""
        return 1 << (LANE_FLAGS[choices] * self._rng.random((len(choices), LANES))).argmax(axis=1)


class RandomInTime(_Watcher):
    """Strikes one random lane exactly on every bar: luck, with the rhythm given for free."""

    def __call__(self, observations: np.ndarray, starts: np.ndarray) -> np.ndarray:
        self._look(observations, starts)
        games = self._game[(self._distance == 1) & (self._bar != CALL_BAR)]
        lanes = np.zeros(len(starts), np.int64)
        lanes[games] = self._any_lane(self._live(games))
        return self._table.actions(lanes)


class Scripted(_Watcher):
    """Aims at every bar and errs in time, more so when busy. It guesses what it cannot recall.

    Like `reader`, it has only observations, its own actions and the public options.
    """

    def __init__(self, envs: AnyEnv, **traits: float) -> None:
        super().__init__(envs)
        self._skill, self._time, count = Skill().changed(**traits), 0, self._table.count
        self._planned = np.zeros(0, _PLANNED)
        self._notes_a_second = np.zeros(count)
        # Counting bars is free. Only what it knows of lanes is limited.
        self._counts = np.zeros((6, count), np.int64)
        self._learned, self._arrived, self._riff_row = self._counts[:3]
        self._lit, self._guess, self._ruled_out = self._counts[3:]
        self._rows, self._seen_at = np.zeros((2, count, _KEPT_ROWS), np.int64)

    def __call__(self, observations: np.ndarray, starts: np.ndarray) -> np.ndarray:
        self._time += 1
        self._look(observations, starts)
        if len(unknown := np.flatnonzero(self._public["teacher"] == _UNKNOWN)):
            mode = public_options(*self._table.place(unknown[0])).mode
            raise UserError(f"scripted players cannot play {mode}: use reader with memory_steps")
        self._counts[:, starts] = self._notes_a_second[starts] = 0
        self._planned = self._planned[~starts[self._planned["game"]]]
        self._study_rows()
        self._study_verdicts(observations)
        self._plan_strikes()
        now = self._planned["strike_at"] <= self._time
        rows, self._planned = self._planned[now], self._planned[~now]
        lanes = np.zeros(len(starts), np.int64)
        np.bitwise_or.at(lanes, rows["game"], self._answer(rows))
        # A running count of its own strikes over about the last second.
        self._notes_a_second *= 1 - 1 / self._public["rate"]
        self._notes_a_second += LANE_FLAGS[lanes].sum(axis=1)
        return self._table.actions(lanes)

    def _study_rows(self) -> None:
        """Rows enter at the very top, one at a time, so counting them there names them."""
        teacher = self._public["teacher"][self._game]
        teaches = np.where(teacher == _CALLS, self._bar == CALL_BAR, teacher == _NOTES)
        game, distance = self._game[teaches], self._distance[teaches]
        entering = game[distance == self._public["highway_steps"][game]]
        self._rows[entering, self._learned[entering] % _KEPT_ROWS] = 0
        self._learned[entering] += 1
        ends = np.bincount(game, minlength=len(self._learned)).cumsum()
        number = self._learned[game] - ends[game] + np.arange(len(game))
        lit = self._seen[teaches] > 0
        place = game[lit], number[lit] % _KEPT_ROWS
        self._rows[place] |= self._notes[teaches][lit]
        self._seen_at[place] = self._time
        self._lit[:] = np.bincount(game[lit], minlength=len(self._lit))

    def _study_verdicts(self, observations: np.ndarray) -> None:
        """The verdict on a guess finds a row or rules a lane out."""
        games = np.flatnonzero(self._guess)
        found, wrong = (
            games[observations[games, vectors.VERDICT + offset] > 0] for offset in (0, 1)
        )
        self._ruled_out[wrong] |= self._guess[wrong]
        place = found, self._learned[found] % _KEPT_ROWS
        self._rows[place], self._seen_at[place] = self._guess[found], self._time
        self._learned[found] += 1
        self._ruled_out[found] = self._guess[:] = 0

    def _plan_strikes(self) -> None:
        """Choose the moment for each bar that draws near, and keep up with what near rows show."""
        public, skill = self._public, self._skill
        outside = np.ceil(_MOST_OUTSIDE_WINDOW_S * public["rate"]).astype(int)
        top = np.where(
            public["highest_curtain"], public["highest_curtain"], public["highway_steps"]
        )
        lead = np.minimum(public["window"] + 1 + outside, top)
        games = self._game[(self._distance == lead[self._game]) & (self._bar != CALL_BAR)]
        spread_ms = skill.timing_ms * np.hypot(1, self._notes_a_second[games] / skill.pace)
        error = np.rint(self._rng.normal(0, spread_ms * public["rate"][games] / 1_000))
        new, reach = np.zeros(len(games), _PLANNED), lead[games] - 1
        new["game"], new["number"], new["due"] = games, self._arrived[games], self._time + reach
        new["strike_at"] = new["due"] + error.clip(-reach, reach)
        self._arrived[games] += 1
        planned = self._planned = np.concatenate([self._planned, new])

        stride = public["highway_steps"].max() + 1
        coming = np.flatnonzero(planned["due"] >= self._time)
        wanted = (planned["game"] * stride + planned["due"] - self._time + 1)[coming]
        row = np.searchsorted(self._game * stride + self._distance, wanted)
        for name, shown in ("bar", self._bar), ("notes", self._notes), ("seen", self._seen):
            planned[name][coming] = shown[row]

    def _answer(self, rows: np.ndarray) -> np.ndarray:
        game, skill = rows["game"], self._skill
        teacher, live = self._public["teacher"][game], self._live(game)
        in_riff = teacher != _NOTES
        number = np.where(
            in_riff, self._riff_row[game] * (rows["bar"] != START_BAR), rows["number"]
        )
        self._riff_row[game] = number + 1

        held = self._learned[game] - np.where(in_riff, 0, number + self._lit[game])
        place = game, number % _KEPT_ROWS
        age = (self._time - self._seen_at[place]) / self._public["rate"][game]
        chance = np.minimum(1, skill.memory_rows / np.maximum(1, held))
        chance *= 0.5 ** (age / skill.memory_seconds)
        behind = self._learned[game] - number
        recalled = (self._rng.random(len(game)) < chance) & (behind > 0) & (behind <= _KEPT_ROWS)
        rehearsed = recalled & in_riff
        self._seen_at[game[rehearsed], place[1][rehearsed]] = self._time

        dark, is_new = live & ~rows["seen"], (teacher == _VERDICTS) & (behind <= 0)
        untried = dark & ~(self._ruled_out[game] * is_new)
        guess = self._any_lane(np.where(untried, untried, dark))
        lanes = rows["notes"] | np.where(recalled, self._rows[place], guess) & dark
        self._guess[game[is_new]] = lanes[is_new]
        return lanes
