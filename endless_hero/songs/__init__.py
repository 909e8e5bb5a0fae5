"""Song files: .chart, .mid, song folders, archives, and libraries of them."""

from endless_hero.songs.errors import SongError
from endless_hero.songs.loading import files_of, is_library, load_library, load_song, skipped_in
from endless_hero.songs.song import Library, Notes, Section, Song

__all__ = [
    "Library",
    "Notes",
    "Section",
    "Song",
    "SongError",
    "files_of",
    "is_library",
    "load_library",
    "load_song",
    "skipped_in",
]
