"""A song's audio files, decoded and mixed. SDL's own resampler loses a millisecond a second."""

import io
import itertools
from collections.abc import Iterator, Sequence
from pathlib import Path

import av
import numpy as np
from av.container import InputContainer

from endless_hero.checks import UserError
from endless_hero.songs import SongError
from endless_hero.songs.files import read_bytes
from endless_hero.songs.limits import MAX_AUDIO_BYTES, MAX_AUDIO_HOURS

RATE = 44_100
# FFmpeg goes by a file's content, and would also follow a playlist to wherever it points.
_ONLY_AUDIO = {"format_whitelist": "ogg,mp3,wav,flac,aiff,aac,mov,matroska"}
_LOUDEST = 32_767


def mix(stems: Sequence[Path]) -> np.ndarray:
    """Samples x 2, of 16 bits at `RATE`. It is turned down if it would clip."""
    total = np.zeros((1, 2), np.float32)
    for stem in stems:
        blocks = _decode(stem)
        if (more := sum(map(len, blocks)) - len(total)) > 0:
            total = np.pad(total, ((0, more), (0, 0)))
        start = 0
        for block in blocks:
            total[start : start + len(block)] += block
            start += len(block)
    total *= _LOUDEST / max(_LOUDEST, total.max(), -total.min())
    return total.astype(np.int16)


def _decode(stem: Path) -> list[np.ndarray]:
    blocks, samples = [], 0
    try:
        for block in _blocks(read_bytes(stem, MAX_AUDIO_BYTES)):
            blocks.append(block)
            if (samples := samples + len(block)) > MAX_AUDIO_HOURS * 3600 * RATE:
                raise SongError(stem, f"it is longer than the limit of {MAX_AUDIO_HOURS} hours")
    except (av.FFmpegError, OSError, ValueError) as error:
        cause = error.cause if isinstance(error, SongError) else getattr(error, "strerror", error)
        raise UserError(f"cannot read {stem.name} ({cause})") from None
    if not blocks:
        raise UserError(f"cannot read {stem.name} (it holds no sound)")
    return blocks


def _blocks(content: bytes) -> Iterator[np.ndarray]:
    """Up to a second at a time, as samples x channels. Mono stays mono, to keep its loudness."""
    with av.open(
        io.BytesIO(content), "r", container_options=_ONLY_AUDIO, metadata_errors="ignore"
    ) as file:
        # Files that were joined end to end change format part-way, and a resampler takes just one.
        for (*_, channels), frames in itertools.groupby(_frames(file), _format_of):
            resampler = av.AudioResampler("s16", "mono" if channels == 1 else "stereo", RATE, RATE)
            for frame in itertools.chain(frames, [None]):
                for block in resampler.resample(frame):
                    yield block.to_ndarray().reshape(-1, min(channels, 2))


def _format_of(frame: av.AudioFrame) -> tuple[int, str, str, int]:
    return frame.rate, frame.format.name, frame.layout.name, frame.layout.nb_channels


def _frames(file: InputContainer) -> Iterator[av.AudioFrame]:
    last = None
    for stream in file.streams.audio[:1]:
        for packet in file.demux(stream):
            try:
                frames = packet.decode()
            except av.InvalidDataError:  # left out, it would make all that follows early
                frames = [_silence_like(last)] if last else []
            for last in frames:
                yield last


def _silence_like(frame: av.AudioFrame) -> av.AudioFrame:
    nothing = np.zeros_like(frame.to_ndarray())
    silence = av.AudioFrame.from_ndarray(nothing, frame.format.name, frame.layout.name)
    silence.rate = frame.rate
    return silence
