"""What a song file may hold. Anything past a limit is refused."""

from endless_hero.checks import Number, Whole

MAX_CHART_BYTES = 16 * 2**20
MAX_INI_BYTES = 2**20
MAX_TICK = 2**31 - 1
MAX_SONG_HOURS = 12
MAX_SHIFT_S = 3_600
MAX_LIBRARY_FOLDERS = 100_000

TICKS = Whole(0, MAX_TICK)
RESOLUTION = Whole(1, 100_000)
BPM = Number(0.001, 1_000_000)
