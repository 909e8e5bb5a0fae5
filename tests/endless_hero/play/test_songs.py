import io
import time
import wave
from contextlib import closing

import numpy as np
import pytest
from song_files import chart, sng, write, zipped
from stagehand import Ear

from endless_hero import replay
from endless_hero.checks import UserError
from endless_hero.cli import main
from endless_hero.play.conductor import Conductor
from endless_hero.play.match import SongMatch
from endless_hero.play.setup import Setup
from endless_hero.play.songbook import open_songbook
from endless_hero.play.sound import RATE, Speaker
from endless_hero.train import evaluate

# Notes at 0.75 s and 1.25 s of the audio: a starred green with a tail, and then a red.
TUNE = chart("192 = N 0 384", "192 = S 2 1", "384 = N 1 0", song=['Name = "Tune"', "Offset = 0.25"])
EXPERT = {"difficulty": "expert"}


def wav(samples=(0,) * RATE * 2):
    content = io.BytesIO()
    with wave.open(content, "wb") as file:
        file.setparams((1, 2, RATE, 0, "NONE", ""))
        file.writeframes(np.asarray(samples, np.int16).tobytes())
    return content.getvalue()


def song(folder, *stems):
    return write(folder, {"notes.chart": TUNE, **dict.fromkeys(stems, wav())})


def match_of(env, folder, **options):
    return SongMatch(Setup.of(env, {"song": folder, **EXPERT, **options}, 0), "Script")


@pytest.mark.parametrize("start", [0, 30_870, RATE + 7])
def test_the_device_gets_the_stems_mixed_from_the_very_sample_asked_for(
    start, tmp_path, monkeypatch
):
    def heard():
        return np.trim_zeros(np.fromfile(tmp_path / "heard", np.int16)[::2])

    mix = np.random.default_rng(0).integers(1, 9_000, 2 * RATE)
    write(tmp_path, {"song.wav": wav(mix), "drums.wav": wav([100] * 32_000)})
    mix[:32_000] += 100
    monkeypatch.setenv("SDL_AUDIODRIVER", "disk")
    monkeypatch.setenv("SDL_DISKAUDIOFILE", str(tmp_path / "heard"))
    with closing(Speaker()) as speaker:
        speaker.load_music((tmp_path / "drums.wav", tmp_path / "song.wav"))
        speaker.play_music(start / RATE)
        while speaker.music_position() is not None and len(heard()) < 4_000:
            time.sleep(0.01)
    assert np.array_equal(heard()[:4_000], mix[start:][:4_000])


@pytest.mark.parametrize(("env", "repeats"), [("Hero-v0", 1), ("Endless-Hero-v0", 3)])
def test_each_note_is_due_as_the_audio_reaches_it_through_slow_frames(env, repeats, tmp_path):
    match, ear = match_of(env, song(tmp_path, "song.wav"), max_steps=700), Ear(music_seconds=5)
    conductor, seat, positions = Conductor(match, ear), match.seats[0], []
    conductor.resume(0, counts=0)
    while not match.over:
        due = seat.info["ground_truth"].nonzero()[0].tolist()
        for lane in due:
            conductor.press(lane)
        ear.now += 0.5 if seat.game["time"] == 60 else 1 / 60
        conductor.update(ear.now + 1e-6)
        positions += [ear.music_position()] * len(due)
    assert positions == pytest.approx([0.75, 1.25] * repeats, abs=0.001)
    assert seat.info["accuracy"] == 1 and ear.heard == []  # the song has its own guitar


@pytest.mark.parametrize(
    ("env", "reveal", "stems", "heard"),
    [
        ("Hero-v0", False, "song guitar", "song guitar"),
        ("BlindHero-v0", False, "song Guitar drums", "song drums"),
        ("SpotlightHero-v0", False, "song guitar", "song"),
        ("BlindHero-v0", False, "song drums", ""),
        ("BlindHero-v0", False, "guitar", ""),
        ("BlindHero-v0", True, "song", "song"),
    ],
)
def test_no_guitar_is_heard_while_notes_are_hidden(env, reveal, stems, heard, tmp_path):
    folder = song(tmp_path, *(f"{stem}.wav" for stem in stems.split()))
    soundtrack = match_of(env, folder, reveal=reveal).soundtrack
    assert [stem.stem for stem in soundtrack.stems] == heard.split()
    assert ("hidden notes" in soundtrack.notice) == (stems != heard) != soundtrack.has_lead


@pytest.mark.parametrize(
    ("files", "message"), [({}, "no audio files"), ({"song.ogg": "noise"}, "cannot read song.ogg")]
)
def test_missing_or_broken_audio_is_named_and_the_song_plays(
    hand, files, message, tmp_path, capsys
):
    hand.start(song=write(song(tmp_path / "tune"), files), **EXPERT)
    hand.until(116)
    hand.tap("a")
    hand.frame()
    assert hand.game["hits"] == 1 and message in capsys.readouterr().err


def test_a_song_plays_without_audio_when_its_mix_cannot_be_written(hand, tmp_path, capsys):
    hand.session.speaker._folder.cleanup()
    hand.start(song=song(tmp_path / "tune", "song.wav"), **EXPERT)
    hand.until(116)
    hand.tap("a")
    hand.frame()
    assert hand.game["hits"] == 1 and "without audio" in capsys.readouterr().err


def test_a_packed_song_plays_with_its_audio_and_its_replay_finds_it(hand, tmp_path):
    files = {"notes.chart": TUNE.replace("Offset", 'GuitarStream = "lead.wav"\nOffset')}
    files |= {"song.wav": wav([9] * 441), "lead.wav": wav([9] * 882)}
    archive = write(tmp_path, {"a.zip": zipped({"b.sng": sng(files)})}) / "a.zip"
    hand.start("BlindHero-v0", song=archive, **EXPERT)
    assert hand.session.speaker.music_seconds == 0.01  # the guitar is muted
    hand.start(song=archive, **EXPERT)
    assert hand.session.speaker.music_seconds == 0.02
    hand.until(116)
    hand.tap("a")
    hand.wait_for("Results")
    (game,) = replay.load_all(hand.session.replay_folder)
    assert game.options["song"] == str(archive / "b.sng/notes.chart")
    assert replay.score(game)["score"] == 10


def test_tails_and_stars_are_drawn(hand, tmp_path):
    pictures = []
    for notes in (["192 = N 0 0"], ["192 = N 0 384"], ["192 = N 0 0", "192 = S 2 1"]):
        folder = write(tmp_path / str(len(pictures)), {"notes.chart": chart(*notes, "960 = N 1 0")})
        hand.start(song=folder, **EXPERT)
        hand.until(90)
        pictures.append(hand.picture()[240:720])
    tail, star = (
        np.nonzero((picture != pictures[0]).any(axis=(0, 2)))[0] for picture in pictures[1:]
    )
    assert tail.min() < 100 and tail.max() > 320 and 290 < star.min() < star.max() < 400


def test_the_menu_offers_a_library_and_keeps_to_a_songs_difficulties(hand, tmp_path):
    other = chart(song=['Name = "Waltz"'], HardSingle=["0 = N 0 0"])
    files = {"a/notes.chart": TUNE, "b/notes.chart": other, "c/notes.chart": "broken"}
    hand.session.songbook = book = open_songbook(None, write(tmp_path / "songs", files))
    assert [error.path.parent.name for error in book.skipped] == ["c"]
    hand.choose("Song")
    hand.tap("right")
    assert (hand.scene.chosen.value, hand.session.setup["difficulty"]) == ("Tune", "expert")
    hand.tap("return", "w", "return", "up", "right")
    assert hand.session.setup.drawn()[1]["song"].endswith("b/notes.chart")
    assert hand.session.setup["difficulty"] == "hard"
    hand.choose("Mode")
    hand.tap("right", "right")
    assert "song" not in hand.session.setup.drawn()[1]  # echo plays a riff
    hand.tap("right", "right")
    assert hand.session.setup.drawn()[1]["song"].endswith("b/notes.chart")


def test_a_replay_names_the_song_drawn_from_a_library_and_can_follow_it(hand, tmp_path):
    library = write(tmp_path / "songs", {"a/notes.chart": TUNE, "b/notes.chart": TUNE})
    assert open_songbook(str(library)).named.name == "Any of 2"
    hand.start(song=library, **EXPERT)
    hand.until(116)
    hand.tap("a")
    hand.wait_for("Results")
    (game,) = replay.load_all(hand.session.replay_folder)
    assert game.options["song"].endswith("notes.chart")
    groups = evaluate(game.path, versus=["reader"])["groups"]
    assert [group["means"]["hits"] for group in groups] == [1, 2]

    moved = library.rename(tmp_path / "moved")
    with pytest.raises(UserError, match="no such file"):
        evaluate(game.path)
    assert evaluate(game.path, options={"song": moved / "a"})["means"]["score"] == 10


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        ("--option song=. difficulty=easy", "it has expert"),
        ("--option song=.", "no display"),
        ("EchoHero-v0 --option song=.", "song is for hero, blind, spotlight, not echo"),
        ("--songs absent", "no such file"),
    ],
)
def test_a_song_that_cannot_be_played_exits_2(flags, message, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(song(tmp_path))
    monkeypatch.setenv("SDL_VIDEODRIVER", "dummy")
    assert main(["play", *flags.split()]) == 2 and message in capsys.readouterr().err
