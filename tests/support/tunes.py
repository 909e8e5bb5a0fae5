"""Made-up songs for the engine to play."""

import random
from pathlib import Path

import numpy as np

from endless_hero.songs import Notes, Song


def tune(*notes, shift_s=0.0, difficulty="easy"):
    """A song from notes of (seconds, lane), then if wanted a sustain in seconds and a star."""
    whole = sorted((*note, *(0, False)[len(note) - 2 :]) for note in notes)
    kinds = np.float64, np.int8, np.float64, bool
    columns = map(np.array, zip(*whole, strict=True), kinds)
    part = Notes(difficulty, *columns, np.zeros(len(notes), bool))
    return Song("Tune", "", Path("/made/up.chart"), shift_s, (), (), (part,))


def random_notes(seed, rows=24, gaps=(0.02, 0.05, 0.1, 0.15, 0.4, 1.5)):
    """Uneven rows, with chords, stars and sustains that overlap later notes."""
    rng, time, notes = random.Random(seed), 0.0, []
    for _ in range(rows):
        for lane in rng.sample(range(5), rng.choice([1, 1, 2, 3])):
            notes.append((time, lane, rng.choice([0, 0, 0.3, 2.0]), rng.random() < 0.3))
        time += rng.choice(gaps)
    return notes
