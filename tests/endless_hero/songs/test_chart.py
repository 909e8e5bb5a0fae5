import pickle
import random
import re
from copy import deepcopy

import pytest
from song_files import FULL_CHART, PLAIN_CHART, chart, contents, rows

from endless_hero import SongError


def test_a_chart_gives_its_names_sections_and_notes(load):
    song = load(FULL_CHART)
    assert (song.name, song.artist, song.shift_s) == ("Café Señor \u2013 Live", "Ünder Tøne", 0.25)
    assert song.sections == (("Début", 0.5), ("Outro", 2.5))
    assert list(song.difficulties) == ["easy", "expert"]
    assert rows(song.notes("Expert"), "lane", "sustain_s", "is_star", "is_open") == [
        (0.5, 0, 0, True, False),
        (0.5, 2, 0.25, True, False),
        (1.0, 0, 1.5, False, True),  # half a second at 120 BPM, then one at 60
        (2.5, 4, 0, False, False),
    ]


@pytest.mark.parametrize(
    ("song", "sync", "seconds"),
    [
        (["Resolution = 480"], ["0 = B 120000"], 1.0),
        (["Resolution = 100"], ["0 = B 150500"], 9.6 * 60 / 150.5),
        ([], ["0 = B 60000"], 5.0),
        (None, None, 2.5),
        ([], ["384 = B 60000"], 1 + 3),
        ([], ["768 = B 240000", "0 = B 60000", "384 = B 120000"], 2 + 1 + 0.25),
        ([], ["0 = B 60000", "0 = B 240000"], 1.25),
        ([], ["0 = TS 6 3", "0 = B 120000", "192 = TS 0", "384 = A 2250000"], 2.5),
    ],
    ids=[
        "resolution",
        "thousandths of a BPM",
        "192 if absent",
        "no header sections",
        "120 BPM until the first tempo",
        "unsorted tempos",
        "the last tempo at a tick",
        "signatures and anchors",
    ],
)
def test_time_adds_up_the_spans_before_a_note(load, song, sync, seconds):
    notes = load(chart("960 = N 0 0", song=song, sync=sync)).notes("expert")
    assert notes.time_s.tolist() == pytest.approx([seconds])


@pytest.mark.parametrize(
    ("text", "shift"),
    [("0,5", 0.5), ("-1.25", -1.25), (".5", 0.5), ('"2"', 2), ("1E-05", 1e-5), ("", 0)],
)
def test_an_offset_is_in_seconds_and_leaves_the_next_field_alone(load, text, shift):
    song = load(chart("480 = N 0 0", song=[f"Offset = {text}", "Resolution = 480"]))
    assert (song.shift_s, rows(song.notes("expert"))) == (shift, [(0.5,)])


def test_flags_solos_and_unknown_events_are_not_notes(load):
    extras = ["N 5 0", "N 6 0", "N 32 0", "E solo", "E soloend", "H 1 2", "S 0 999", "S 64 999"]
    lines = [f"{tick} = {event}" for tick in (0, 192) for event in extras]
    song = load(chart(*lines, "192 = N 3 0", "240 = N 4 0"), ini="[song]\nhopo_frequency = 170")
    assert rows(song.notes("expert"), "lane", "is_star") == [(0.5, 3, False), (0.625, 4, False)]


def test_a_star_phrase_covers_its_first_tick_but_not_its_end(load):
    notes = [f"{tick} = N 0 0" for tick in (191, 192, 383, 384, 576, 577)]
    song = load(chart(*notes, "192 = S 2 192", "200 = S 2 5", "576 = S 2 0", EasySingle=notes))
    assert song.notes("expert").is_star.tolist() == [False, True, True, False, True, False]
    assert not song.notes("easy").is_star.any()


def test_sustains_have_no_cutoff_and_can_differ_in_a_chord_and_overlap(load):
    text = chart("0 = N 0 768", "0 = N 1 12", "192 = N 0 96")
    assert load(text).notes("expert").sustain_s.tolist() == [2, 0.03125, 0.25]
    cut = load(text, ini="[song]\nsustain_cutoff_threshold = 96")
    assert cut.notes("expert").sustain_s.tolist() == [2, 0, 0.25]


def test_duplicates_count_once_in_any_order_of_lines(load):
    lines = ["384 = N 1 0", "0 = N 2 0", "0 = N 2 96", "0 = N 0 0", "384 = N 1 0"]
    for seed in range(4):
        random.Random(seed).shuffle(lines)
        notes = load(chart(*lines)).notes("expert")
        assert rows(notes, "lane", "sustain_s") == [(0, 0, 0), (0, 2, 0.25), (1, 1, 0)]


def test_an_open_note_and_a_green_one_on_a_tick_count_twice_and_play_once(load):
    notes = load(chart("0 = N 7 192", "0 = N 1 0", "0 = N 0 0", "192 = N 7 0")).notes("expert")
    assert (len(notes), notes.is_open.sum()) == (4, 2)
    playable = rows(notes.playable(), "lane", "sustain_s", "is_open")
    assert playable == [(0, 0, 0.5, False), (0, 1, 0, False), (0.5, 0, 0, True)]


def test_a_missing_or_empty_difficulty_is_an_error_that_lists_those_present(load):
    song = load(chart("0 = N 0 0", EasySingle=["0 = N 5 0"], HardSingle=["0 = N 0 0"]))
    for name in ("easy", "medium"):
        with pytest.raises(SongError, match=rf"notes\.chart: .* no {name} .* has hard, expert$"):
            song.notes(name)


def test_a_drums_only_chart_loads_and_says_that_it_has_no_lead_guitar(load):
    song = load(chart(ExpertDrums=["0 = N 1 0"], ExpertGHLGuitar=["0 = N 1 0"]))
    assert song.difficulties == {}
    with pytest.raises(SongError, match="no lead guitar"):
        song.notes("expert")


def test_oddities_outside_lead_guitar_do_not_block_the_song(load):
    odd = ["what", "-5 = N x", "9" * 5000 + " = N 0 0", "0 = B 0", '9999999999 = E "section Far"']
    text = chart("192 = N 0 0", "384 = N 1 0", Events=odd, ExpertDrums=odd, Future=odd)
    assert contents(load(text + "[HardDrums]\n{\n  0 = N")) == contents(load(PLAIN_CHART))


def test_quotes_braces_and_brackets_in_text_stay_text(load):
    events = ['0 = E "section The "Big" {One} [2]"', '9 = E "lyric }"', '192 = E "[section A=B]"']
    song = load(chart("0 = N 0 0", song=[r'Name = "12" [Mix] = \n {x}"'], Events=events))
    assert song.name == r'12" [Mix] = \n {x}'
    assert song.sections == (('The "Big" {One} [2]', 0), ("A=B", 0.5))
    assert len(song.notes("expert")) == 1


def test_a_section_that_occurs_twice_loses_no_notes(load):
    song = load(PLAIN_CHART + "[ExpertSingle]\n{\n0 = N 4 0\n}\n")
    assert song.notes("expert").lane.tolist() == [4, 0, 1]


def outside_quotes(change):
    return lambda text: re.sub(r'("[^"]*")|[^"]+', lambda m: m[1] or change(m[0]), text)


RESAVES = {
    "CRLF": lambda text: text.replace("\n", "\r\n"),
    "CR": lambda text: text.replace("\n", "\r"),
    "blank lines": lambda text: "\n" + text.replace("\n", "\n \n\n"),
    "no last line end": str.rstrip,
    "tabs": outside_quotes(lambda text: text.replace(" ", "\t")),
    "tight": lambda text: text.replace(" = ", "=").replace("\n  ", "\n"),
    "loose": outside_quotes(lambda text: text.replace(" ", "   ").replace("\n", " \t\n  ")),
    "no-break spaces": outside_quotes(lambda text: text.replace(" ", "\xa0")),
    "brace beside the header": lambda text: text.replace("]\n{", "] {"),
    "upper case": outside_quotes(str.upper),
    "lower case": outside_quotes(str.lower),
    "comments": lambda text: text.replace("{\n", "{\n// mine\n") + "the end\x1a",
    "zero bytes after": lambda text: text + "\0" * 99,
}


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-be", "cp1252"])
def test_a_chart_saved_another_way_gives_the_same_song(load, encoding):
    clean, mark = contents(load(FULL_CHART)), "\ufeff" * (encoding == "utf-16-be")
    for name, resave in RESAVES.items():
        content = (mark + resave(FULL_CHART)).encode(encoding)
        assert contents(load(content, name="notes.chart")) == clean, name


@pytest.mark.parametrize("encoding", ["utf-8", "cp1252"])
def test_one_accent_deep_in_a_long_chart_is_decoded(load, encoding):
    filler = [f"{tick} = N 0 0" for tick in range(3000)]
    text = chart(*filler, ExpertDrums=filler, Events=['0 = E "section Pré"'])
    assert load(text.encode(encoding), name="notes.chart").sections == (("Pré", 0),)


def test_a_song_and_its_copies_cannot_be_changed(load):
    song = load(FULL_CHART)
    for copy in (song, deepcopy(song), pickle.loads(pickle.dumps(song))):
        copy.difficulties.clear()
        assert contents(copy) == contents(song) and len(copy.difficulties) == 2
        with pytest.raises(ValueError, match="read-only"):
            copy.notes("expert").time_s[0] = 9
