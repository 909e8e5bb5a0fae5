"""What a folder holds: its charts, its song.ini and its audio. Names match in any letter case."""

import os
from pathlib import Path, PureWindowsPath

CHART_SUFFIXES = (".mid", ".chart")  # the first wins
_AUDIO_SUFFIXES = (".ogg", ".opus", ".mp3", ".wav")
# Each stem, with the count of numbered stems that can replace it.
_STEMS = {
    "song": 0,
    "guitar": 0,
    "rhythm": 0,
    "bass": 0,
    "keys": 0,
    "drums": 4,
    "vocals": 2,
    "crowd": 0,
}


class Folder:
    """One listing of a folder. Hidden entries, such as macOS's `._notes.chart`, are left out."""

    def __init__(self, path: Path) -> None:
        self.path = path
        with os.scandir(path) as listing:
            entries = sorted(
                (entry.name.lower(), entry.name, os.path.isdir(entry))  # noqa: PTH112
                for entry in listing
                if not entry.name.startswith(".")
            )
        self.subfolders = [path / name for _, name, is_folder in entries if is_folder]
        self._files = {key: name for key, name, is_folder in entries if not is_folder}
        self.ini = self._find("song", (".ini",))

    def files(self, suffixes: tuple[str, ...]) -> list[Path]:
        return [self.path / name for key, name in self._files.items() if key.endswith(suffixes)]

    def charts(self) -> list[Path]:
        """One chart for each song. Beside notes.mid or notes.chart, any other is a draft."""
        if notes := self._find("notes", CHART_SUFFIXES):
            return [notes]
        stems = dict.fromkeys(chart.stem.lower() for chart in self.files(CHART_SUFFIXES))
        return [chart for stem in stems if (chart := self._find(stem, CHART_SUFFIXES))]

    def audio(self, music_stream: str) -> tuple[Path, ...]:
        """The stems, or failing those the file that the chart names, if it is in this folder."""
        found: list[Path] = []
        for stem, count in _STEMS.items():
            found += self._audio(*(f"{stem}_{n + 1}" for n in range(count))) or self._audio(stem)
        # The name is often stale: a path on the charter's computer, or a file since converted.
        named = PureWindowsPath(music_stream.lower())
        if not found and named.stem != "preview":
            if named.suffix in _AUDIO_SUFFIXES and named.name in self._files:
                return (self.path / self._files[named.name],)
            found = self._audio(named.stem)
        return tuple(found)

    def _audio(self, *stems: str) -> list[Path]:
        return [path for stem in stems if (path := self._find(stem, _AUDIO_SUFFIXES))]

    def _find(self, stem: str, suffixes: tuple[str, ...]) -> Path | None:
        names = (self._files.get(stem + suffix) for suffix in suffixes)
        return next((self.path / name for name in names if name), None)
