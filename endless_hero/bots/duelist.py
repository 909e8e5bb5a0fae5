"""The duels' bots. They play alike, from observations alone, and differ in when they attack."""

import numpy as np

from endless_hero.bots.table import AnyEnv, Bot
from endless_hero.checks import Number, UserError, Whole, check
from endless_hero.constants import LANES
from endless_hero.duel.rules import ATTACK, GAUGES
from endless_hero.engine.draw.vectors import BAR_PLANES, NOTE, SLOTS, TOP_SLOT, VECTOR_SIZE
from endless_hero.engine.native.compiled import kernel, rule
from endless_hero.engine.records import PLAIN_BAR, record_dtype
from endless_hero.engine.rules.rows import mix
from endless_hero.engine.rules.scoring import MAX_MULTIPLIER
from endless_hero.envs.registry import DUEL_IDS

REMEMBERED_ROWS = 128
LAST_CALL = 0.2  # the share of the song left when even a patient bot spends its attack
_BARS = (BAR_PLANES + PLAIN_BAR) * SLOTS


class _Mind:
    highway_steps: int
    strike_distance: int
    luck: int  # the key of the stream that decides its slips
    entered: int  # rows that have come in at the top
    answered: int


_MIND = record_dtype(_Mind)


@rule
def _notes_in(vector: np.ndarray, slot: int) -> int:
    notes = 0
    for lane in range(LANES):
        notes |= (vector[lane * SLOTS + slot] == NOTE) << lane
    return notes


@rule
def _play(vector: np.ndarray, mind: _Mind, memory: np.ndarray, slips: float) -> int:
    """Note each lit row, counted from the top, and answer the bars in order."""
    if vector[_BARS + TOP_SLOT] == 1:
        memory[mind.entered % REMEMBERED_ROWS] = 0
        mind.entered += 1
    row = mind.entered
    for slot in range(TOP_SLOT, -1, -1):
        height = vector[_BARS + slot]
        if height > 0:
            row -= 1
            notes = _notes_in(vector, slot)
            if round((slot - 1 + height) * mind.highway_steps / TOP_SLOT) == mind.strike_distance:
                notes |= memory[mind.answered % REMEMBERED_ROWS] * (notes == 0)
                mind.answered += 1
                return notes if mix(mind.luck, mind.answered) >= slips * 2.0**63 else 0
            memory[row % REMEMBERED_ROWS] |= notes
    return 0


@kernel
def _play_all(
    vectors: np.ndarray, minds: np.ndarray, memories: np.ndarray, slips: float, lanes: np.ndarray
) -> None:
    for game in range(len(minds)):
        lanes[game] = _play(vectors[game], minds[game], memories[game], slips)


class Duelist(Bot):
    """Remembers what it saw, but lets a share `slips` of the rows go by.

    It holds its attack until the rival's multiplier is `waits_for`, or the song is nearly over.
    """

    def __init__(self, envs: AnyEnv, waits_for: int, slips: float) -> None:
        super().__init__(envs)
        if self._table.observation_space.shape != (VECTOR_SIZE + len(GAUGES),):
            raise UserError(f"this bot plays only {' and '.join(DUEL_IDS)}, with obs_type=vector")
        self._waits_for = check("waits_for", waits_for, Whole(1, MAX_MULTIPLIER))
        self._slips = check("slips", slips, Number(0, 1))
        self._seed = int(self._table.rng.integers(2**63))
        self._minds = np.zeros(self._table.count, _MIND)
        self._memories = np.zeros((self._table.count, REMEMBERED_ROWS), np.uint8)

    def __call__(self, observations: np.ndarray, starts: np.ndarray) -> np.ndarray:
        for game, options in self._table.beginning(starts, (VECTOR_SIZE,)):
            host, index = self._table.place(game)
            # By the game's own seed and episode, so that it slips alike in a batch of any size.
            luck = hash((self._seed, *host.batch.streams[index].item()))
            self._minds[game] = options.highway_steps, options.strike_distance, luck, 0, 0
        lanes = np.empty(len(self._minds), np.int64)
        vectors = np.ascontiguousarray(observations, np.float32).reshape(len(lanes), -1)
        _play_all(vectors, self._minds.view(_MIND), self._memories, self._slips, lanes)
        gauges = dict(zip(GAUGES, vectors[:, VECTOR_SIZE:].T, strict=True))
        worth_it = gauges["rival_multiplier"] * MAX_MULTIPLIER >= self._waits_for
        attacks = worth_it | (gauges["song_left"] <= LAST_CALL)
        return self._table.actions(lanes | ATTACK * attacks)

    def get_state(self) -> dict[str, np.ndarray]:
        return {"minds": self._minds.view(np.int64).copy(), "memories": self._memories.copy()}

    def set_state(self, state: dict[str, np.ndarray]) -> None:
        self._minds.view(np.int64)[:], self._memories[:] = state["minds"], state["memories"]


class Eager(Duelist):
    """Plays duels from vectors, and attacks as soon as it can."""

    def __init__(self, envs: AnyEnv, waits_for: int = 1, slips: float = 0.03) -> None:
        super().__init__(envs, waits_for, slips)


class Patient(Duelist):
    """Plays duels from vectors, and holds its attack until the rival's multiplier is 2."""

    def __init__(self, envs: AnyEnv, waits_for: int = 2, slips: float = 0.03) -> None:
        super().__init__(envs, waits_for, slips)
