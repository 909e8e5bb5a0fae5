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
from endless_hero.engine.screen import all_lit, lit_lanes
from endless_hero.options import LANES


def row_top(track: int, highway_steps: int, distance: Any) -> Any:
    return track - distance * track // highway_steps


_row_top = rule(row_top)


@rule
def _fill(
    frame: np.ndarray, top: int, bottom: int, layout: Layout, lines: np.ndarray, line: int
) -> None:
    width = layout.size * layout.channels
    for y in range(top, bottom):
        copy_items(frame, y * width, lines, line * width, width)


@rule
def _paint_highway(frame: np.ndarray, screen: Screen, layout: Layout, lines: np.ndarray) -> None:
    """Copy an empty picture, lit or dark, then repaint the bands in which the lights differ.

    Into memory that is not in cache, one long copy is much faster than many short ones.
    """
    highway, live = screen.highway_steps, (1 << screen.lanes) - 1
    lit_steps = screen.light_high[0] - screen.light_low[0]
    mostly_lit = 2 * lit_steps > highway
    empty = EMPTY_FRAMES + (2 * screen.lanes + mostly_lit) * layout.size
    copy_items(frame, 0, lines, empty * layout.size * layout.channels, frame.size)
    if all_lit(screen):
        return

    for lane in range(LANES):
        screen.light_top[lane] = _row_top(layout.track, highway, screen.light_high[lane])
        screen.light_bottom[lane] = (
            _row_top(layout.track, highway, screen.light_low[lane]) + layout.row_height
        )
    roads, strike_line = (
        ROAD_LINES + screen.lanes * LANE_SETS,
        layout.track + layout.row_height // 2,
    )
    top = 0
    while top < layout.frets_top:
        lit, bottom = 0, layout.frets_top
        for lane in range(LANES):
            light_top, light_bottom = screen.light_top[lane], screen.light_bottom[lane]
            lit |= ((light_top <= top) & (top < light_bottom)) << lane
            edge = light_top if top < light_top else light_bottom
            bottom = min(bottom, edge if top < edge else bottom)
        if lit & live != live * mostly_lit:
            _fill(frame, top, min(bottom, strike_line), layout, lines, roads + lit)
            _fill(frame, max(top, strike_line + 1), bottom, layout, lines, roads + lit)
        top = bottom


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

    width, note_bytes = layout.size * layout.channels, layout.note_width * layout.channels
    for lane in range(screen.lanes):
        if screen.notes[row] >> lane & 1:
            left = (layout.note_left + lane * layout.lane_width) * layout.channels
            for y in range(top, bottom):
                copy_items(frame, y * width + left, lines, NOTE_LINE * width + left, note_bytes)


@rule
def paint_frame(frame: np.ndarray, screen: Screen, layout: Layout, lines: np.ndarray) -> None:
    _paint_highway(frame, screen, layout, lines)
    if screen.verdict != NO_VERDICT:
        _fill(frame, layout.verdict_top, layout.size, layout, lines, VERDICT_LINES + screen.verdict)
    for row in range(screen.rows - 1, -1, -1):
        _paint_row(frame, screen, row, layout, lines)
