"""Reads song.ini. Real ones repeat keys, indent them and lack headers, unlike configparser's."""

import re
from dataclasses import dataclass
from pathlib import Path

from endless_hero.checks import Number, Whole
from endless_hero.songs.errors import SongError
from endless_hero.songs.limits import MAX_INI_BYTES, MAX_SHIFT_S, MAX_TICK
from endless_hero.songs.text import COMMENT_MARKS, Fields, decode, plain_name, read_bytes, unquote

_DELAY_MS = Number(-MAX_SHIFT_S * 1000, MAX_SHIFT_S * 1000)


@dataclass(frozen=True)
class Ini:
    """What song.ini says. The defaults stand for a song without one."""

    name: str = ""
    artist: str = ""
    charter: str = ""
    delay_s: float = 0.0
    sustain_cutoff: int | None = None  # in ticks
    star_pitch: int | None = None


def read_ini(path: Path) -> Ini:
    fields, in_song = Fields(path), True
    for number, text in enumerate(decode(path, read_bytes(path, MAX_INI_BYTES)).split("\n"), 1):
        line = text.strip()
        if line.startswith("["):
            in_song = line[1:].partition("]")[0].strip().lower() == "song"
        elif in_song and not line.startswith(COMMENT_MARKS):
            fields.add(number, line)

    if re.fullmatch(r"[-+]?[1-9]\d{0,2},\d{3}", delay := fields.bare("delay")):
        raise SongError(
            path,
            f"delay {delay} could mean {delay.replace(',', '')} or {delay.replace(',', '.')} "
            "milliseconds; write it without a comma",
            fields.line("delay"),
        )
    cutoff = fields.number("sustain_cutoff_threshold", Whole(-1, MAX_TICK), -1)
    star_pitches = (fields.bare("multiplier_note"), fields.bare("star_power_note"))
    return Ini(
        name=_name(fields.text("name")),
        artist=_name(fields.text("artist")),
        charter=_name(fields.text("charter") or fields.text("frets")),
        delay_s=fields.number("delay", _DELAY_MS, 0) / 1000,
        sustain_cutoff=None if cutoff < 0 else cutoff,
        star_pitch=next((int(pitch) for pitch in star_pitches if pitch in ("103", "116")), None),
    )


def _name(text: str) -> str:
    """Quotes are optional here, so only a single pair around the whole name is dropped."""
    return plain_name(unquote(text) if text.count('"') == 2 else text)
