"""Load time and memory against a chart's size, and how long a bad file takes to refuse.

The largest real chart at hand has 564 kB, most of it for other instruments. These made-up files
are all lead guitar, tempos and star phrases, so every line is parsed. Times are processor times.
"""

import argparse
import itertools
import tempfile
import time
import tracemalloc
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from endless_hero import SongError, load_song
from endless_hero.songs.limits import MAX_CHART_BYTES

LARGEST_REAL_BYTES = 564_074
MULTIPLES = (1, 2, 5, 10)
DIFFICULTIES = ("Easy", "Medium", "Hard", "Expert")


def chart(rows: int) -> bytes:
    ticks = range(0, rows * 48, 48)
    notes = [f"{tick} = N {row % 5} {row % 3 * 24}" for row, tick in enumerate(ticks)]
    notes += [f"{tick} = S 2 384" for tick in ticks[::64]]
    sections = {
        "Song": ["Resolution = 192"],
        "SyncTrack": [f"{tick} = B {180_000 + tick % 997}" for tick in ticks[::16]],
        **{f"{name}Single": notes for name in DIFFICULTIES},
    }
    return "".join(
        f"[{name}]\n{{\n  " + "\n  ".join(lines) + "\n}\n" for name, lines in sections.items()
    ).encode()


def midi(rows: int) -> bytes:
    def row(number: int) -> bytes:
        pitches = [green + number % 5 for green in (60, 72, 84, 96)] + [116] * (number % 8 == 0)
        ons = b"".join(bytes([0, 0x90, pitch, 100]) for pitch in pitches)
        offs = (bytes([48 * (pitch == pitches[0]), 0x80, pitch, 0]) for pitch in pitches)
        return ons + b"".join(offs)

    tempos = b"\x86\x00\xff\x51\x03\x05\x16\x15" * (rows // 16)
    guitar = b"\x00\xff\x03\x0bPART GUITAR" + b"".join(map(row, range(rows)))
    chunks = (b"MTrk" + len(track).to_bytes(4, "big") + track for track in (tempos, guitar))
    return b"MThd\x00\x00\x00\x06\x00\x01\x00\x02\x00\xc0" + b"".join(chunks)


def of_size(make: Callable[[int], bytes], size: int) -> bytes:
    rows = 1_000
    for _ in range(3):  # lines lengthen as ticks grow
        rows = rows * size // len(make(rows)) + 1
    return make(rows)


class Files:
    """Each file has a new name, so that no load comes from the cache."""

    def __init__(self, folder: Path) -> None:
        self._folder, self._numbers = folder, itertools.count()

    def write(self, content: bytes) -> Path:
        suffix = ".mid" if content.startswith(b"MThd") else ".chart"
        path = self._folder / f"{next(self._numbers)}{suffix}"
        path.write_bytes(content)
        return path

    def seconds(self, content: bytes, refused: bool = False) -> float:
        path, song = self.write(content), None
        began = time.process_time()
        with suppress(*[SongError] * refused):
            song = load_song(path)
        elapsed = time.process_time() - began
        if refused and song:
            raise SystemExit(f"{path} should have been refused")
        path.unlink()
        return elapsed


def growth(files: Files, repeats: int) -> None:
    print("| format | MB | notes | seconds | s/MB | peak memory, MB | memory/size |")
    print("|---|" + "---:|" * 6)
    for suffix, make in ((".chart", chart), (".mid", midi)):
        contents = [of_size(make, multiple * LARGEST_REAL_BYTES) for multiple in MULTIPLES]
        # In turns, since the machine's speed drifts.
        rounds = [[files.seconds(content) for content in contents] for _ in range(repeats)]
        for content, times in zip(contents, zip(*rounds, strict=True), strict=True):
            path, size, seconds = files.write(content), len(content) / 1e6, min(times)
            tracemalloc.start()
            notes = sum(map(len, load_song(path).parts))
            peak = tracemalloc.get_traced_memory()[1] / 1e6
            tracemalloc.stop()
            print(
                f"| {suffix} | {size:.2f} | {notes:,} | {seconds:.2f} | {seconds / size:.2f} "
                f"| {peak:.1f} | {peak / size:.1f} |"
            )


def refusals(files: Files) -> None:
    large = of_size(chart, MULTIPLES[-1] * LARGEST_REAL_BYTES)
    cases = {
        "past the size limit": b" " * (MAX_CHART_BYTES + 1),
        "zero resolution": large.replace(b"Resolution = 192", b"Resolution = 0"),
        "zero tempo": large.replace(b"B 180000", b"B 0", 1),
        "an absurd tick on the last line": large.removesuffix(b"}\n") + b"9" * 30 + b" = N 0 0\n}",
    }
    print("\n| fault | MB | seconds to refuse |\n|---|---:|---:|")
    for name, content in cases.items():
        print(f"| {name} | {len(content) / 1e6:.1f} | {files.seconds(content, refused=True):.3f} |")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--repeats", type=int, default=3, help="The least time counts. Default: 3.")
    repeats = parser.parse_args().repeats
    with tempfile.TemporaryDirectory() as folder:
        files = Files(Path(folder))
        files.seconds(chart(10))  # imports
        growth(files, repeats)
        refusals(files)


if __name__ == "__main__":
    main()
