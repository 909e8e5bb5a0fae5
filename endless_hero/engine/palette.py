"""The layout and the colours of a pixel observation, prepared as ready-made scanlines."""

import functools

import numpy as np

from endless_hero.engine.records import BAR_KINDS, record_dtype
from endless_hero.options import LANES

# Red, green, blue, then the level in grayscale, which is chosen for contrast and not computed.
BACKDROP = (18, 14, 30, 16)
LIT_ROAD = (44, 44, 62, 44)
DARK_ROAD = (0, 0, 0, 0)
STRIKE_LINE = (128, 84, 52, 60)
NOTES = (
    (40, 230, 70, 255),
    (255, 50, 50, 255),
    (255, 230, 40, 255),
    (60, 140, 255, 255),
    (255, 140, 20, 255),
)
# By kind of bar: plain, call, response, start.
LIT_BARS = ((150, 150, 168, 120), (70, 235, 235, 150), (205, 110, 255, 180), (255, 255, 255, 210))
DARK_BARS = ((92, 92, 104, 76), (40, 140, 140, 90), (135, 72, 170, 104), (185, 185, 185, 135))
VERDICTS = (BACKDROP, (150, 255, 170, 255), (255, 40, 110, 128))

LANE_SETS = 1 << LANES
# Where each group of scanlines starts.
ROAD_LINES = 0  # by number of lanes, then by the lanes that are lit
BAR_LINES = ROAD_LINES + (LANES + 1) * LANE_SETS  # by kind, then by the lanes that are lit
VERDICT_LINES = BAR_LINES + BAR_KINDS * LANE_SETS
NOTE_LINE = VERDICT_LINES + len(VERDICTS)
EMPTY_FRAMES = NOTE_LINE + 1  # whole pictures without rows: by number of lanes, then dark or lit


class Layout:
    """In pixels. A row at distance 0 has its top at `track`; the top row has its top at 0."""

    size: int
    channels: int
    track: int
    row_height: int
    road_left: int
    note_left: int
    note_width: int
    lane_width: int
    frets_top: int
    verdict_top: int


LAYOUT = record_dtype(Layout)


def lay_out(size: int, channels: int) -> np.ndarray:
    """A `Layout`, in an array of one."""
    track, lane_width = size * 6 // 7, size // 6
    row_height, left = track // 24, (size - LANES * lane_width) // 2
    inset = max(1, lane_width // 7)
    frets_top = track + row_height
    verdict_top = size - max(1, size // 42)
    notes = left + inset, lane_width - 2 * inset
    fields = size, channels, track, row_height, left, *notes, lane_width, frets_top, verdict_top
    return np.array([fields], LAYOUT)


@functools.lru_cache(maxsize=8)
def prepare(size: int, channels: int) -> tuple[np.ndarray, np.ndarray]:
    """A `Layout` (in an array of one) and the scanlines that pictures of this size are made of."""
    layout = lay_out(size, channels)
    _, _, track, row_height, left, note_left, _, lane_width, frets_top, verdict_top = layout.item()
    inset = note_left - left

    lines = np.full((EMPTY_FRAMES + (LANES + 1) * 2 * size, size, 4), BACKDROP, np.uint8)
    lines[BAR_LINES:VERDICT_LINES] = np.repeat(LIT_BARS, LANE_SETS, axis=0)[:, None]
    lines[VERDICT_LINES:NOTE_LINE] = np.array(VERDICTS)[:, None]
    frames = lines[EMPTY_FRAMES:].reshape(LANES + 1, 2, size, size, 4)
    roads = lines[ROAD_LINES:BAR_LINES].reshape(LANES + 1, LANE_SETS, size, 4)
    bars = lines[BAR_LINES:VERDICT_LINES].reshape(BAR_KINDS, LANE_SETS, size, 4)
    for lane in range(LANES):
        road = slice(left + lane * lane_width, left + (lane + 1) * lane_width)
        note = slice(road.start + inset, road.stop - inset)
        lit = np.arange(LANE_SETS) >> lane & 1 == 1
        roads[lane + 1 :, lit, road.start : road.stop - 1] = LIT_ROAD
        roads[lane + 1 :, ~lit, road.start : road.stop - 1] = DARK_ROAD
        bars[:, ~lit, road] = np.array(DARK_BARS)[:, None, None]
        lines[NOTE_LINE, note] = NOTES[lane]
        frames[lane + 1 :, :, frets_top : verdict_top - 1, note] = np.array(NOTES[lane]) // 2
    frames[:, :, :frets_top] = roads[:, [0, -1], None]
    frames[:, :, track + row_height // 2] = STRIKE_LINE
    return layout, np.ascontiguousarray(lines[..., :3] if channels == 3 else lines[..., 3:])
