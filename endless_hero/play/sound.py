"""Tones and a song's audio. With no sound device, all of it does nothing."""

import tempfile
import wave
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import pygame

from endless_hero.checks import UserError

RATE = 44_100
LANE_PITCHES = (220.0, 261.63, 293.66, 329.63, 392.0)  # a pentatonic scale: any chord sounds well


def _pluck(pitches: Sequence[float], seconds: float, loudness: float) -> pygame.mixer.Sound:
    time = np.arange(round(RATE * seconds)) / RATE
    shape = sum(
        np.sin(2 * np.pi * pitch * overtone * time)
        * np.exp(-2 * overtone * time / seconds)
        / overtone
        for pitch in pitches
        for overtone in range(1, 7)
    ) * np.minimum(time * 500, 1 - time / seconds)
    samples = (shape * loudness * 32_767 / np.abs(shape).max()).astype(np.int16)
    return pygame.mixer.Sound(buffer=samples.repeat(2).tobytes())


class Speaker:
    def __init__(self) -> None:
        self.music_seconds = 0.0
        self._sounds: dict[str | int, pygame.mixer.Sound] = {}
        self._stems: tuple[Path, ...] = ()
        self._folder = tempfile.TemporaryDirectory(prefix="endless-hero-")
        self._started_at = 0.0
        try:
            pygame.mixer.init(RATE, -16, 2, 512, allowedchanges=0)
        except pygame.error:
            return
        pygame.mixer.set_num_channels(24)
        self._sounds = {
            **{lane: _pluck([pitch], 0.55, 0.25) for lane, pitch in enumerate(LANE_PITCHES)},
            "mistake": _pluck([82.4, 87.3], 0.14, 0.22),
            "beat": _pluck([1_320], 0.025, 0.1),
            "count": _pluck([880], 0.08, 0.25),
        }

    @property
    def works(self) -> bool:
        return bool(self._sounds)

    def sound(self, name: str | int) -> None:
        """A lane's tone by its number, or else a mistake, a beat or a count."""
        if self.works:
            self._sounds[name].play()

    def load_music(self, stems: tuple[Path, ...]) -> None:
        """Mix the stems into one file, so that they cannot drift apart. This takes a while."""
        if not self.works or stems == self._stems:
            return
        pygame.mixer.music.unload()
        self._stems, self.music_seconds = (), 0.0
        if stems:
            samples, path = _mix(stems), Path(self._folder.name, "mix.wav")
            with wave.open(str(path), "wb") as file:
                file.setparams((2, 2, RATE, 0, "NONE", ""))
                file.writeframes(samples.data)
            pygame.mixer.music.load(path)
            self._stems, self.music_seconds = stems, len(samples) / RATE

    def play_music(self, start_s: float) -> None:
        pygame.mixer.music.play(start=start_s)
        self._started_at = start_s

    def music_position(self) -> float | None:
        """In seconds, by the samples that the device has taken. None if nothing is playing."""
        played_ms = pygame.mixer.music.get_pos() if self.music_seconds else -1
        if played_ms < 0 or not pygame.mixer.music.get_busy():
            return None
        return self._started_at + played_ms / 1000

    def stop_music(self) -> None:
        if self.works:
            pygame.mixer.music.stop()

    def close(self) -> None:
        pygame.mixer.quit()
        self._folder.cleanup()


def _mix(stems: Sequence[Path]) -> np.ndarray:
    total = np.zeros((1, 2), np.float32)
    for stem in stems:
        try:
            samples = pygame.sndarray.samples(pygame.mixer.Sound(stem))
        except (pygame.error, OSError) as error:
            raise UserError(f"cannot read {stem.name} ({error})") from None
        if len(samples) > len(total):
            total = np.pad(total, ((0, len(samples) - len(total)), (0, 0)))
        total[: len(samples)] += samples
    total *= 32_767 / max(32_767, total.max(), -total.min())
    return total.astype(np.int16)
