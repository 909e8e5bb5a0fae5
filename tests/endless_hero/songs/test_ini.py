import pytest
from song_files import PLAIN_CHART, chart, guitar_midi, note, rows

NAMED = chart("0 = N 0 0", song=['Name = "Chart"', 'Artist = "Band"', 'Charter = "Me"'])


@pytest.mark.parametrize(
    ("delay", "offset", "shift"),
    [
        ("500", 0, 0.5),
        ("-250", 0, -0.25),
        ("500", 0.5, 0.5),
        ("100", 2, 0.1),
        ("0", -2, -2),
        ("", 2, 2),
        ("12,5", 0, 0.0125),
        ('"75" ; checked', 0, 0.075),
    ],
)
def test_the_shift_is_the_delay_in_milliseconds_or_else_the_offset(load, delay, offset, shift):
    song = load(chart("192 = N 0 0", song=[f"Offset = {offset}"]), ini=f"[song]\ndelay = {delay}")
    assert (song.shift_s, rows(song.notes("expert"))) == (shift, [(0.5,)])


def test_the_delay_applies_to_a_midi(load):
    assert load(guitar_midi(note(0, 96)), ini="[song]\ndelay=40").shift_s == 0.04


def test_the_ini_outranks_the_chart_where_it_says_something(load):
    song = load(NAMED, ini="[song]\nname = Ini\nartist =\ncharter = You\nsong_length = soon")
    assert (song.name, song.artist, song.charter) == ("Ini", "Band", "You")


@pytest.mark.parametrize(
    ("ini", "name"),
    [
        ("[song]\nname = A=B = C", "A=B = C"),
        ("[song]\nname = 100% %(x)s", "100% %(x)s"),
        ("[song]\nname = #1; or 2\n; name = no\n# name = no\n;[other]", "#1; or 2"),
        ("[song]\nname = <color=#ff0000><b>Red</b></color> <3 <live>", "Red <3 <live>"),
        ("[SONG]\n\tNAME\t=\tLoud  \n    artist = indented", "Loud"),
        ("[song]\nname = Old\nstray words\nname = New", "New"),
        ("[song]\nname = Mine\n[scores]\nname = Theirs", "Mine"),
        ('[song]\nname = "Quoted"', "Quoted"),
        ('[song]\nname = "A" to "B"', '"A" to "B"'),
        ("name = Headless", "Headless"),
        ("[song]\nname = a\x1b[2Jb", r"a\x1b[2Jb"),
        ("", "Chart"),
        (" \r\n", "Chart"),
        ("\0" * 363, "Chart"),
    ],
    ids=lambda value: ascii(value)[:30],
)
def test_values_are_read_as_players_write_them(load, ini, name):
    assert load(NAMED, ini=ini).name == name


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
def test_an_ini_in_any_of_the_encodings_gives_the_same_song(load, encoding, line_end):
    for name in ("Zoë", "É", "Mötör “Crÿ” — 5€ ½", "°°°"):
        ini = f"[song]{line_end}name = {name}{line_end}delay = 30{line_end}".encode(encoding)
        song = load(PLAIN_CHART, ini=ini)
        assert (song.name, song.shift_s) == (name, 0.03)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
@pytest.mark.parametrize("name", ["夜の歌", "Песня", "★🎸★"])
def test_names_in_other_scripts_survive(load, encoding, name):
    assert load(PLAIN_CHART, ini=f"[song]\nname = {name}".encode(encoding)).name == name
