import pytest
from play import due_rows
from stagehand import Ear

from endless_hero.play.conductor import Conductor
from endless_hero.play.match import SongMatch
from endless_hero.play.setup import Setup
from endless_hero.play.soundtrack import Soundtrack


def conduct(ear, env="Hero-v0", latency_ms=0, **options):
    match = SongMatch(Setup.of(env, {"can_fail": False, **options}, 0), "Script")
    if ear.music_seconds:
        match.soundtrack = Soundtrack(has_lead=True, start_of=lambda repeat: 0.5 + 1000 * repeat)
    conductor = Conductor(match, ear, latency_ms)
    conductor.resume(ear.now, counts=0)
    return conductor, match.seats[0]


def frames(conductor, ear, count, seconds=1 / 60):
    for _ in range(count):
        ear.now += seconds
        conductor.update(ear.now + 1e-6)


@pytest.mark.parametrize("rate", [20, 60, 240])
def test_steps_keep_the_clocks_time_at_any_rate_and_through_slow_frames(rate):
    conductor, seat = conduct(ear := Ear(), steps_per_second=rate)
    frames(conductor, ear, 30)
    frames(conductor, ear, 2, seconds=0.75)
    assert seat.game["time"] == 2 * rate


def test_a_tap_between_two_steps_strikes_on_the_next_and_two_taps_both_count():
    conductor, seat = conduct(ear := Ear(), steps_per_second=10)
    frames(conductor, ear, 7)
    for control in (0, 2, 0):
        conductor.press(control)
        frames(conductor, ear, 1)
    assert list(seat.actions) == [0]
    frames(conductor, ear, 14)
    assert list(seat.actions) == [0, 0b101, 0b001, 0]


def test_a_tap_during_a_slow_frame_lands_in_its_middle():
    conductor, seat = conduct(ear := Ear())
    conductor.press(1)
    frames(conductor, ear, 1, seconds=0.2)
    assert list(seat.actions) == [0] * 5 + [2] + [0] * 6


@pytest.mark.parametrize("latency_ms", [0, 120, -80])
def test_a_slow_frame_leaves_the_notes_in_time_with_the_audio(latency_ms):
    conductor, seat = conduct(ear := Ear(music_seconds=60), latency_ms=latency_ms)
    # The first slow frame spans the moment when the audio should start.
    for count, seconds in (10, 1 / 60), (1, 0.9), (30, 1 / 60), (1, 1.5):
        frames(conductor, ear, count, seconds)
    assert ear.music_position() == pytest.approx(seat.seconds - 0.5 + latency_ms / 1000, abs=1 / 60)
    assert len(ear.starts) == 1


def test_the_notes_follow_a_sound_card_whose_clock_drifts():
    conductor, seat = conduct(ear := Ear(music_seconds=60, speed=1.02))
    frames(conductor, ear, 480)
    frames(conductor, ear, 1, seconds=2)
    assert seat.seconds > 10.15 and len(ear.starts) == 1
    assert ear.music_position() == pytest.approx(seat.seconds - 0.5, abs=0.025)


def test_a_pause_stops_notes_and_audio_and_both_go_on_together_after_a_count_in():
    conductor, seat = conduct(ear := Ear(music_seconds=60))
    frames(conductor, ear, 60)
    conductor.pause()
    ear.now += 100
    conductor.resume(ear.now)
    conductor.press(0)
    frames(conductor, ear, 107)
    assert seat.game["time"] == 60 and ear.music_position() is None
    assert [name for _, name in ear.heard] == ["count"] * 3
    frames(conductor, ear, 31)
    assert seat.game["time"] == 90 and not any(seat.actions)
    assert ear.music_position() == pytest.approx(1, abs=0.001)


def test_each_hit_sounds_its_lanes_tone_and_each_bar_ticks():
    options = {"difficulty": "hard", "song_rows": 8}
    due = due_rows("Hero-v0", steps_per_second=60, **options)
    conductor, seat = conduct(ear := Ear(), **options)
    expected = []
    while not seat.over:
        for lane in range(5):
            if due.get(seat.game["time"] + 1, 0) >> lane & 1:
                conductor.press(lane)
                expected.append(lane)
        frames(conductor, ear, 1)
    assert [name for _, name in ear.heard if name != "beat"] == expected
    assert [time for time, name in ear.heard if name == "beat"] == pytest.approx(
        [1.2 + 0.2 * row for row in range(8)]
    )


@pytest.mark.parametrize(
    "env", ["BlindHero-v0", "EchoHero-v0", "MysteryHero-v0", "SpotlightHero-v0"]
)
def test_songs_that_differ_in_a_note_that_was_not_hit_sound_the_same(env):
    """Green is struck on every bar. The first note is red in one, and yellow in the other."""
    heard = []
    for note in (0b010, 0b100):
        conductor, seat = conduct(ear := Ear(), env, density=1.0)
        first = next(iter(due_rows(env, density=1.0).values()))
        seat.game["flipped_row"], seat.game["flipped_lanes"] = 0, first ^ note
        for _ in range(10):
            conductor.press(0)
            frames(conductor, ear, 24)
        heard.append(ear.heard)
    assert heard[0] == heard[1] and "mistake" in [name for _, name in heard[0]]
