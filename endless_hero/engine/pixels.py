"""The pixel observation, copied together from scanlines at its final size."""

from typing import Any

import numpy as np

from endless_hero.engine.compiled import copy_items, rule
from endless_hero.engine.palette import (
    BAR_LINES,
    EMPTY_FRAMES,
    LANE_SETS,
    NOTE_LINE,
    ROAD_LINES,
    VERDICT_LINES,
    Layout,
)
from endless_hero.engine.records import NO_VERDICT, Screen
from endless_hero.engine.screen import lit_alike, lit_lanes


def row_top(track: int, highway_steps: int, distance: Any) -> Any:
    return track - distance * track // highway_steps


top_of_row = rule(row_top)


@rule
def fill_part(
    frame: np.ndarray,
    rows: tuple[int, int],
    columns: tuple[int, int],
    layout: Layout,
    lines: np.ndarray,
    line: int,
) -> None:
    width, left = layout.size * layout.channels, columns[0] * layout.channels
    count = columns[1] * layout.channels - left
    for y in range(rows[0], rows[1]):
        to, start = y * width + left, line * width + left
        if 16 <= count <= 48:  # copies of a fixed size need no call, and may overlap
            for offset in 0, (count - 16) // 2, count - 16:
                copy_items(frame, to + offset, lines, start + offset, 16)
        else:
            copy_items(frame, to, lines, start, count)


@rule
def fill(
    frame: np.ndarray, top: int, bottom: int, layout: Layout, lines: np.ndarray, line: int
) -> None:
    fill_part(frame, (top, bottom), (0, layout.size), layout, lines, line)


@rule
def light_rows(screen: Screen, layout: Layout, lane: int) -> tuple[int, int]:
    top = top_of_row(layout.track, screen.highway_steps, screen.light_high[lane])
    lowest = top_of_row(layout.track, screen.highway_steps, screen.light_low[lane])
    return top, lowest + layout.row_height


@rule
def _paint_highway(frame: np.ndarray, screen: Screen, layout: Layout, lines: np.ndarray) -> None:
    """Copy from the empty pictures, dark and lit.

    Into memory that is not in cache, a few long copies are much faster than many short ones.
    """
    width = layout.size * layout.channels
    dark = (EMPTY_FRAMES + 2 * screen.lanes * layout.size) * width
    lit = dark + frame.size
    if not screen.has_dark:
        copy_items(frame, 0, lines, lit, frame.size)
    elif lit_alike(screen):
        top, bottom = light_rows(screen, layout, 0)
        copy_items(frame, 0, lines, dark, top * width)
        copy_items(frame, top * width, lines, lit + top * width, (bottom - top) * width)
        copy_items(frame, bottom * width, lines, dark + bottom * width, frame.size - bottom * width)
    else:
        copy_items(frame, 0, lines, dark, frame.size)
        lit_road = ROAD_LINES + (screen.lanes + 1) * LANE_SETS - 1
        for lane in range(screen.lanes):
            left = layout.road_left + lane * layout.lane_width
            columns = left, left + layout.lane_width
            fill_part(frame, light_rows(screen, layout, lane), columns, layout, lines, lit_road)
        strike_line = (layout.track + layout.row_height // 2) * width
        copy_items(frame, strike_line, lines, lit + strike_line, width)


@rule
def _paint_row(
    frame: np.ndarray, screen: Screen, row: int, layout: Layout, lines: np.ndarray
) -> None:
    top = top_of_row(layout.track, screen.highway_steps, screen.distance[row])
    middle, bottom = top + layout.row_height // 2, top + layout.row_height
    seen, live = screen.seen[row], (1 << screen.lanes) - 1
    if seen != live and seen != live & lit_lanes(screen, screen.distance[row]):
        fill(frame, top, bottom, layout, lines, ROAD_LINES + screen.lanes * LANE_SETS + seen)
    fill(frame, middle, middle + 1, layout, lines, BAR_LINES + screen.bar[row] * LANE_SETS + seen)

    for lane in range(screen.lanes):
        if screen.notes[row] >> lane & 1:
            left = layout.note_left + lane * layout.lane_width
            columns = left, left + layout.note_width
            fill_part(frame, (top, bottom), columns, layout, lines, NOTE_LINE)


@rule
def paint_frame(frame: np.ndarray, screen: Screen, layout: Layout, lines: np.ndarray) -> None:
    _paint_highway(frame, screen, layout, lines)
    if screen.verdict != NO_VERDICT:
        fill(frame, layout.verdict_top, layout.size, layout, lines, VERDICT_LINES + screen.verdict)
    for row in range(screen.rows - 1, -1, -1):
        _paint_row(frame, screen, row, layout, lines)
