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
from endless_hero.engine.screen import all_lit, lit_alike, lit_lanes


def row_top(track: int, highway_steps: int, distance: Any) -> Any:
    return track - distance * track // highway_steps


_row_top = rule(row_top)


@rule
def _fill_part(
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
        copy_items(frame, y * width + left, lines, line * width + left, count)


@rule
def _fill(
    frame: np.ndarray, top: int, bottom: int, layout: Layout, lines: np.ndarray, line: int
) -> None:
    _fill_part(frame, (top, bottom), (0, layout.size), layout, lines, line)


@rule
def _paint_highway(frame: np.ndarray, screen: Screen, layout: Layout, lines: np.ndarray) -> None:
    """Copy an empty picture, lit or dark, and repaint the lesser part.

    Into memory that is not in cache, one long copy is much faster than many short ones.
    """
    track, highway = layout.track, screen.highway_steps
    mostly_lit = 2 * (screen.light_high[0] - screen.light_low[0]) > highway
    empty = EMPTY_FRAMES + (2 * screen.lanes + mostly_lit) * layout.size
    copy_items(frame, 0, lines, empty * layout.size * layout.channels, frame.size)
    if all_lit(screen):
        return

    roads = ROAD_LINES + screen.lanes * LANE_SETS
    together = screen.lanes if lit_alike(screen) else 1
    for lane in range(0, screen.lanes, together):
        left = layout.road_left + lane * layout.lane_width
        columns = left, left + together * layout.lane_width
        top = _row_top(track, highway, screen.light_high[lane])
        bottom = _row_top(track, highway, screen.light_low[lane]) + layout.row_height
        if mostly_lit:
            _fill_part(frame, (0, top), columns, layout, lines, roads)
            _fill_part(frame, (bottom, layout.frets_top), columns, layout, lines, roads)
        else:
            _fill_part(frame, (top, bottom), columns, layout, lines, roads + LANE_SETS - 1)
    strike_line = track + layout.row_height // 2
    _fill(frame, strike_line, strike_line + 1, layout, lines, empty + strike_line)


@rule
def _paint_row(
    frame: np.ndarray, screen: Screen, row: int, layout: Layout, lines: np.ndarray
) -> None:
    top = _row_top(layout.track, screen.highway_steps, screen.distance[row])
    middle, bottom = top + layout.row_height // 2, top + layout.row_height
    seen, live = screen.seen[row], (1 << screen.lanes) - 1
    if seen != live and seen != live & lit_lanes(screen, screen.distance[row]):
        _fill(frame, top, bottom, layout, lines, ROAD_LINES + screen.lanes * LANE_SETS + seen)
    _fill(frame, middle, middle + 1, layout, lines, BAR_LINES + screen.bar[row] * LANE_SETS + seen)

    for lane in range(screen.lanes):
        if screen.notes[row] >> lane & 1:
            left = layout.note_left + lane * layout.lane_width
            columns = left, left + layout.note_width
            _fill_part(frame, (top, bottom), columns, layout, lines, NOTE_LINE)


@rule
def paint_frame(frame: np.ndarray, screen: Screen, layout: Layout, lines: np.ndarray) -> None:
    _paint_highway(frame, screen, layout, lines)
    if screen.verdict != NO_VERDICT:
        _fill(frame, layout.verdict_top, layout.size, layout, lines, VERDICT_LINES + screen.verdict)
    for row in range(screen.rows - 1, -1, -1):
        _paint_row(frame, screen, row, layout, lines)
