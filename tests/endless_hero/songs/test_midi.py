import pytest
from song_files import (
    FULL_CHART,
    FULL_MIDI,
    guitar_midi,
    meta,
    midi,
    note,
    rows,
    saved_by_mido,
    sysex,
    tempo,
    track,
)

TEMPOS = track(None, tempo(0, 120))
GUITAR = track("PART GUITAR", note(192, 98))


def lanes(song):
    return {name: notes.lane.tolist() for name, notes in song.difficulties.items()}


@pytest.mark.parametrize("content", [FULL_MIDI, saved_by_mido(FULL_MIDI)], ids=["raw", "resaved"])
def test_a_midi_gives_the_same_song_as_its_chart(load, content):
    song, twin = load(content), load(FULL_CHART)
    assert song.sections == twin.sections
    assert song.notes("expert") == twin.notes("expert")
    assert song.name == "Made Up"


def test_each_difficulty_has_five_pitches_and_the_rest_are_ignored(load):
    song = load(guitar_midi(*(note(pitch * 4, pitch) for pitch in range(128))))
    for name, green in {"easy": 60, "medium": 72, "hard": 84, "expert": 96}.items():
        expected = [(round((green + lane) / 96, 6), lane) for lane in range(5)]
        assert rows(song.notes(name), "lane") == expected


def test_time_follows_the_resolution_and_the_first_tracks_tempos(load):
    signature = meta(0, "time_signature", numerator=6, denominator=8)
    tempos, drums = track(None, signature, tempo(960, 60)), track("PART DRUMS", tempo(0, 10))
    guitar = track("PART GUITAR", note(480, 96, 960), note(1440, 97))
    notes = load(midi(tempos, drums, guitar, resolution=480)).notes("expert")
    assert rows(notes, "sustain_s") == [(0.5, 1.5), (2, 0)]


@pytest.mark.parametrize("name", ["PART GUITAR", "T1 GEMS", "Part Guitar", "PART GUITAR \0"])
def test_lead_guitar_is_found_by_its_whole_name(load, name):
    others = [track(other, note(0, 96)) for other in ("PART GUITAR COOP", "PART GUITAR GHL", "x")]
    assert lanes(load(midi(TEMPOS, *others, track(name, note(0, 99))))) == {"expert": [3]}


@pytest.mark.parametrize(
    "content",
    [
        midi(track(None, tempo(0, 60), note(192, 73)), kind=0),
        midi(track(None, tempo(0, 60)), track(None, note(192, 73))),
        midi(
            track(None, tempo(0, 60)), track("Track 1", note(192, 73)), track("EVENTS", note(0, 60))
        ),
        midi(track("title"), track("riff", tempo(0, 60), note(192, 73)), b"\x00\xf4"),
    ],
    ids=["type 0", "no name", "any name", "its own tempo, and a broken neighbour"],
)
def test_frets_on_fire_songs_use_the_only_track_with_notes(load, content):
    assert rows(load(content).notes("medium"), "lane") == [(1, 1)]


@pytest.mark.parametrize(
    "names", [["PART DRUMS"], ["PART GUITAR COOP"], ["PART GUITAR GHL"], ["piano", "flute"], []]
)
def test_other_parts_are_not_taken_for_lead_guitar(load, names):
    assert lanes(load(midi(TEMPOS, *(track(name, note(0, 96)) for name in names)))) == {}


@pytest.mark.parametrize(
    ("text", "opens"), [("ENHANCED_OPENS", 1), ("[ENHANCED_OPENS]", 1), ("[idle]", 0)]
)
def test_the_open_column_counts_only_with_its_text_event(load, text, opens):
    notes = [note(0, pitch) for pitch in (59, 71, 83, 95, 61, 73, 85, 97)]
    song = load(guitar_midi(*notes, meta(50, "text", text=text)))
    expected = [(0, 0, True)] * opens + [(0, 1, False)]
    assert [rows(part, "lane", "is_open") for part in song.parts] == [expected] * 4


@pytest.mark.parametrize(
    ("difficulty", "kind", "opened"),
    [
        (0, 1, ["easy"]),
        (3, 1, ["expert"]),
        (0xFF, 1, ["easy", "expert"]),
        (0xFF, 4, []),
        (9, 1, []),
    ],
)
def test_a_sysex_span_opens_its_notes_but_not_at_its_end_tick(load, difficulty, kind, opened):
    notes = [note(tick, pitch) for tick in (0, 192, 383, 384) for pitch in (62, 98)]
    span = sysex(192, difficulty, kind, 1) + sysex(384, difficulty, kind, 0)
    for name, part in load(guitar_midi(*notes, span)).difficulties.items():
        assert part.lane.tolist() == ([2, 0, 0, 2] if name in opened else [2] * 4)
        assert part.is_open.tolist() == (part.lane == 0).tolist()


@pytest.mark.parametrize(
    ("markers", "ini", "stars"),
    [
        ({116: 0, 103: 192, 104: 384}, "", [True, False, False]),
        ({103: 192, 104: 384}, "", [False, True, False]),
        ({116: 0, 103: 192}, "multiplier_note = 103", [False, True, False]),
        ({116: 0, 103: 192}, "star_power_note = 103", [False, True, False]),
        ({103: 192}, "multiplier_note = 116", [False, False, False]),
        ({116: 0, 103: 192}, "multiplier_note = 0", [True, False, False]),
    ],
)
def test_star_power_is_116_or_else_103_and_excludes_its_end(load, markers, ini, stars):
    notes = [note(tick, 96) for tick in (0, 192, 384)]
    content = guitar_midi(*notes, *(note(tick, pitch, 192) for pitch, tick in markers.items()))
    assert load(content, ini=f"[song]\n{ini}").notes("expert").is_star.tolist() == stars


@pytest.mark.parametrize(
    ("cutoff", "ticks"),
    [("", [0, 64, 192]), (-1, [0, 64, 192]), (0, [63, 64, 192]), (100, [0, 0, 192])],
)
def test_notes_under_a_third_of_a_beat_or_the_inis_cutoff_are_unsustained(load, cutoff, ticks):
    content = guitar_midi(note(0, 96, 63), note(0, 97, 64), note(0, 98, 192))
    notes = load(content, ini=f"[song]\nsustain_cutoff_threshold = {cutoff}").notes("expert")
    assert (notes.sustain_s * 384).tolist() == pytest.approx(ticks)


def test_velocity_0_ends_a_note_and_running_status_outlasts_meta_and_sysex(load):
    content = guitar_midi(
        [(0, b"\x91\x60\x64")],
        meta(10, "text", text="[play]"),
        [(96, b"\x60\x00")],
        sysex(100, 0xFF, 4, 1),
        [(192, b"\x61\x64"), (384, b"\x61\x00"), (384, b"\xc1\x05"), (384, b"\xe1\x00\x40")],
    )
    assert rows(load(content).notes("expert"), "lane", "sustain_s") == [(0, 0, 0.25), (0.5, 1, 0.5)]


def test_ons_and_offs_pair_up_when_doubled_swapped_or_missing(load):
    on, off = b"\x90\x60\x64", b"\x80\x60\x00"
    doubled = [(0, off), (0, on), (0, on), (96, off), (96, off)]
    swapped = [(192, on), (384, on), (384, off), (576, off)]
    notes = load(guitar_midi(doubled, swapped, [(768, on)])).notes("expert")
    assert rows(notes, "sustain_s") == [(0, 0.25), (0.5, 0.5), (1, 0.5), (2, 0)]


BAD_KEY = [(0, b"\xff\x59\x02\x63\x63")]


@pytest.mark.parametrize(
    "content",
    [
        midi(track(None, BAD_KEY), track("PART DRUMS", BAD_KEY, [(5, b"\xf4")]), GUITAR),
        midi(TEMPOS, track("EVENTS", [(5, b"\x01\x02")]), b"\xff" * 9, GUITAR),
        midi(TEMPOS, GUITAR, track("PART BASS", note(0, 96)))[:-7],
        midi(TEMPOS, GUITAR) + b"\0 trailing bytes",
        midi(TEMPOS, GUITAR).replace(b"MTrk", b"XFIH\0\0\0\2hiMTrk", 1),
    ],
    ids=["bad events", "unreadable tracks", "cut short", "trailing bytes", "unknown chunk"],
)
def test_oddities_outside_lead_guitar_do_not_block_the_song(load, content):
    assert rows(load(content).notes("expert"), "lane") == [(0.5, 2)]
