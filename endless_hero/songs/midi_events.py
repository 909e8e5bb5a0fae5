"""The tracks and events of a standard MIDI file, as leniently as the games read them.

mido cannot do this job. It loses running status after SysEx, and it decodes every event of every
track, so a bad key signature among the drums would block the guitar.
"""

import struct
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from endless_hero.songs.errors import SongError
from endless_hero.songs.limits import MAX_TICK, RESOLUTION

# The kinds of event. A meta event's kind is its type, which is below these.
NOTE_OFF, NOTE_ON, SYSEX = 0x80, 0x90, 0xF0
TEXTS = range(0x01, 0x08)
TRACK_NAME, TEMPO = 0x03, 0x51

_META, _ESCAPE, _END_OF_TRACK = 0xFF, 0xF7, 0x2F
_ONE_DATA_BYTE = (0xC0, 0xD0)


@dataclass(frozen=True)
class Track:
    path: Path
    number: int  # from 1
    content: bytes
    cut_short: bool

    def error(self, cause: str) -> SongError:
        return SongError(self.path, f"track {self.number}: {cause}")

    def events(self) -> Iterator[tuple[int, int, bytes]]:
        """The tick, kind and data of each event. A fault is raised only once it is reached."""
        content = self.content
        position = tick = running = 0
        try:
            while position < len(content) or self.cut_short:
                delta, position = self._quantity(position)
                tick += delta
                if tick > MAX_TICK:
                    raise self.error(f"tick {tick:,} is past the limit of {MAX_TICK:,}")
                status = content[position]
                if status == _META:
                    kind = content[position + 1] & 0x7F
                    size, position = self._quantity(position + 2)
                elif status in (SYSEX, _ESCAPE):
                    kind = SYSEX
                    size, position = self._quantity(position + 1)
                else:
                    if status >= 0x80:
                        running, position = status, position + 1
                    if not 0x80 <= running < SYSEX:
                        raise self.error(f"byte {status:#04x} at tick {tick:,} begins no event")
                    kind = running & 0xF0
                    size = 1 if kind in _ONE_DATA_BYTE else 2
                if kind == _END_OF_TRACK:
                    return
                data = content[position : position + size]
                if len(data) < size:
                    raise IndexError
                position += size
                yield tick, NOTE_OFF if kind == NOTE_ON and not data[1] else kind, data
        except IndexError:
            raise self.error(f"it is cut short after tick {tick:,}") from None

    def _quantity(self, start: int) -> tuple[int, int]:
        """A variable-length number, and the position after it."""
        value = 0
        for position in range(start, start + 4):
            byte = self.content[position]
            value = value << 7 | byte & 0x7F
            if byte < 0x80:
                return value, position + 1
        raise self.error(f"a time or a length at byte {start:,} takes more than four bytes")


def split_tracks(path: Path, content: bytes) -> tuple[int, list[Track]]:
    """The resolution and the tracks. If the file ends early, the last track is cut short."""
    if not content.startswith(b"MThd") or len(content) < 14:
        raise SongError(path, "this is not a MIDI file: it does not begin with an MThd header")
    header_size, _, count, resolution = struct.unpack_from(">LHHH", content, 4)
    if resolution & 0x8000:
        raise SongError(path, "the file uses SMPTE timing; save it with ticks per quarter note")
    if RESOLUTION.accept(resolution) is None:
        raise SongError(path, f"the resolution must be {RESOLUTION}, not {resolution}")
    if not count:
        raise SongError(path, "the file has no tracks")

    tracks: list[Track] = []
    position = 8 + header_size
    while len(tracks) < count:
        start = position + 8
        end = start + int.from_bytes(content[position + 4 : start], "big")
        is_track, cut_short = content.startswith(b"MTrk", position), end > len(content)
        if is_track or cut_short:
            tracks.append(Track(path, len(tracks) + 1, content[start:end] * is_track, cut_short))
        if cut_short:
            break
        position = end
    return resolution, tracks
