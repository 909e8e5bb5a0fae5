"""Describe a song or a library of songs, or export a generated song as a .chart."""

import argparse
from pathlib import Path
from typing import Any

from endless_hero.checks import UserError, printable
from endless_hero.cli.arguments import Parser, add_table
from endless_hero.cli.output import print_table
from endless_hero.envs.export import export_chart
from endless_hero.songs import (
    Notes,
    Song,
    SongError,
    is_library,
    load_library,
    load_song,
    skipped_in,
)
from endless_hero.songs.errors import NO_LEAD_GUITAR
from endless_hero.storage.files import require_new, write_new

_NO_AUDIO = "no audio was found, so the song plays without it"
_COUNTS = ("notes", "open_notes", "star_notes", "sustains")


def add_arguments(parser: Parser) -> None:
    parser.add_argument(
        "path", metavar="PATH", help="A .chart, .mid, .sng or .zip, or a folder of them."
    )
    parser.flag("--export", "First write a generated song to PATH, a .chart.")
    parser.flag("--env ID", "The id to export. Default: Hero-v0.")
    add_table(parser, "options", "Reset options of the song to export.")
    parser.flag("--seed N", "The seed to export. Default: 0.", type=int)
    parser.flag("--overwrite", "Replace the chart if it exists.")


def run(args: argparse.Namespace) -> dict[str, Any]:
    if args.export:
        _export(args)
    elif args.env or args.options or args.seed is not None or args.overwrite:
        raise UserError("--env, --option, --seed and --overwrite go with --export")
    if not is_library(args.path):
        song = _describe(load_song(args.path))
        song["warnings"] += [f"skipped {error}" for error in skipped_in(args.path)]
        return song
    library = load_library(args.path)
    return {
        "path": str(library.path),
        "songs": [_describe(song) for song in library.songs],
        "skipped": [
            {"path": str(error.path), "line": error.line, "cause": error.cause}
            for error in library.skipped
        ],
    }


def _export(args: argparse.Namespace) -> None:
    path = Path(args.path)
    if path.suffix.lower() != ".chart":
        raise UserError(f"--export writes a .chart file, so PATH must end in .chart, not {path}")
    require_new(path, args.overwrite)
    text = export_chart(args.env or "Hero-v0", args.options, args.seed or 0)
    write_new(path, text.encode(), args.overwrite)


def _describe(song: Song) -> dict[str, Any]:
    return {
        "name": song.name,
        "artist": song.artist,
        "charter": song.charter,
        "path": str(song.path),
        "shift_s": song.shift_s,
        "audio": [str(stem) for stem in song.audio],
        "sections": [{"name": name, "time_s": round(time_s, 6)} for name, time_s in song.sections],
        "difficulties": {notes.difficulty: _describe_notes(notes) for notes in song.parts},
        "warnings": [
            *[NO_LEAD_GUITAR] * (not song.parts),
            *[_NO_AUDIO] * (not song.audio),
            *song.warnings,
        ],
    }


def _describe_notes(notes: Notes) -> dict[str, float]:
    return {
        "notes": len(notes),
        "open_notes": int(notes.is_open.sum()),
        "star_notes": int(notes.is_star.sum()),
        "sustains": int((notes.sustain_s > 0).sum()),
        "first_s": round(float(notes.time_s[0]), 6),
        "last_s": round(float(notes.time_s[-1]), 6),
    }


def show(result: dict[str, Any]) -> None:
    if "songs" in result:
        _show_library(result)
    else:
        _show_song(result)


def _show_song(song: dict[str, Any]) -> None:
    print(_title(song))
    facts = {
        "Charter": song["charter"],
        "Chart": song["path"],
        "Audio": ", ".join(Path(stem).name for stem in song["audio"]),
        "Shift": f"{song['shift_s']:g} s",
        "Sections": str(len(song["sections"]) or ""),
    }
    for label, text in facts.items():
        if text:
            print(printable(f"{label}: {text}"))
    if song["difficulties"]:
        print_table(
            ["difficulty", "notes", "open", "star", "sustains", "first (s)", "last (s)"],
            (
                [name, *(f"{part[count]:,}" for count in _COUNTS)]
                + [f"{part[end]:.3f}" for end in ("first_s", "last_s")]
                for name, part in song["difficulties"].items()
            ),
        )
    for warning in song["warnings"]:
        print(f"{warning[0].upper()}{warning[1:]}.")


def _show_library(library: dict[str, Any]) -> None:
    for song in library["songs"]:
        place = Path(song["path"]).relative_to(library["path"])
        facts = ", ".join(song["difficulties"]) + "; no audio" * (not song["audio"])
        print(printable(f"{place}: {_title(song)} ({facts})"))
        for warning in song["warnings"]:
            if warning != _NO_AUDIO:
                print(f"  {warning}")
    for error in library["skipped"]:
        print(f"Skipped {SongError(**error)}")
    print(f"Songs: {len(library['songs']):,}. Skipped: {len(library['skipped']):,}.")


def _title(song: dict[str, Any]) -> str:
    return " by ".join(filter(None, (song["name"], song["artist"])))
