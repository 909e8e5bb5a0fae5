"""Seeds that share nothing. Game i of a batch plays seed s + i, so neighbours must not be used."""

import enum

import numpy as np


class Purpose(enum.IntEnum):
    WEIGHTS = 0
    ACTING = 1
    GAMES = 2
    CURRICULUM = 3
    EVALUATION = 4
    EVALUATED_POLICY = 5
    DATASET = 6
    EXAMS = 20
    STOPPING = 21


def derive_seed(seed: int, purpose: Purpose, *more: int) -> int:
    sequence = np.random.SeedSequence(seed, spawn_key=(purpose, *more))
    return int(sequence.generate_state(1, np.uint64)[0] >> np.uint64(2))
