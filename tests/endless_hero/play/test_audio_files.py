import io

import av
import numpy as np
import pytest
from song_files import write

from endless_hero.checks import UserError
from endless_hero.play import audio_files
from endless_hero.play.audio_files import RATE, mix

CODECS = {"adts": "aac", "opus": "libopus", "mp3": "libmp3lame", "flac": "flac", "wav": "pcm_s16le"}


def click(kind, rate, at_s, layout="mono"):
    """A file that is silent but for a click, and ends a tenth of a second later."""
    channels = av.AudioLayout(layout).nb_channels
    samples = np.zeros((round(rate * (at_s + 0.1)), channels), np.int16)
    samples[round(rate * at_s) :][: rate // 2_000] = 20_000
    frame = av.AudioFrame.from_ndarray(samples.reshape(1, -1), "s16", layout)
    frame.rate, content = rate, io.BytesIO()
    with av.open(content, "w", kind) as file:
        stream = file.add_stream(CODECS[kind], rate, layout=layout)
        file.mux(stream.encode(frame) + stream.encode(None))
    return content.getvalue()


@pytest.mark.parametrize(
    ("kind", "rate", "layout"),
    [
        ("opus", 48_000, "mono"),
        ("mp3", 48_000, "stereo"),
        ("mp3", 22_050, "mono"),
        ("flac", 96_000, "mono"),
        ("wav", 32_000, "5.1"),
    ],
)
def test_audio_at_any_rate_keeps_time(tmp_path, kind, rate, layout):
    """A click at the start and one later are alike to a sample: under 5 ms in ten minutes."""
    times = []
    for at_s in (0.2, 6.2):
        stem = write(tmp_path, {f"song.{kind}": click(kind, rate, at_s, layout)}) / f"song.{kind}"
        energy = mix([stem])[:, 0].astype(float) ** 2
        times.append(np.average(np.arange(len(energy)), weights=energy) / RATE - at_s)
    assert abs(times[0]) < 0.001 and abs(times[1] - times[0]) * 100 < 0.005


@pytest.mark.parametrize("kind", ["mp3", "adts"])
@pytest.mark.parametrize("first", [(44_100, "mono"), (48_000, "stereo"), (22_050, "mono")])
def test_audio_whose_rate_or_channels_change_part_way_keeps_time(tmp_path, kind, first):
    joined = click(kind, first[0], 2, first[1]) + click(kind, 44_100, 3, "stereo")
    loud = np.flatnonzero(mix([write(tmp_path, {"song": joined}) / "song"])[:, 1] > 8_000) / RATE
    # Each part keeps its encoder's padding.
    assert [loud[0], loud[-1]] == pytest.approx([2, 2.1 + 3], abs=0.2)


def test_tags_in_any_encoding_and_junk_at_the_end_do_not_block_an_mp3(tmp_path):
    clean = click("mp3", 44_100, 0.2)
    tagged = clean + b"LYRICSBEGIN" * 300 + b"TAG" + "ソング".encode("shift_jis").ljust(125, b"\0")
    write(tmp_path, {"clean.mp3": clean, "tagged.mp3": tagged})
    assert np.array_equal(
        *(mix([tmp_path / name])[:10_000] for name in ("clean.mp3", "tagged.mp3"))
    )


def test_a_damaged_stretch_is_silent_and_what_follows_keeps_time(tmp_path):
    content = bytearray(click("mp3", 44_100, 0.5))
    with av.open(io.BytesIO(content)) as file:
        start = list(file.demux())[5].pos
    content[start + 4 : start + 21] = b"\x00" * 4 + b"\xff" * 13
    loudest = mix([write(tmp_path, {"song.mp3": content}) / "song.mp3"])[:, 0].argmax()
    assert loudest / RATE == pytest.approx(0.5, abs=0.001)


@pytest.mark.parametrize("content", [b"", b"noise", b"ffconcat version 1.0\nfile other.wav\n"])
def test_what_is_not_audio_is_refused_by_name(tmp_path, monkeypatch, content):
    monkeypatch.chdir(write(tmp_path, {"song.ogg": content, "other.wav": click("wav", 8_000, 0)}))
    with pytest.raises(UserError, match=r"cannot read song\.ogg"):
        mix([tmp_path / "song.ogg"])


def test_audio_past_the_limit_of_length_is_refused(tmp_path, monkeypatch):
    monkeypatch.setattr(audio_files, "MAX_AUDIO_HOURS", 1 / 3600)
    with pytest.raises(UserError, match="longer than the limit"):
        mix([write(tmp_path, {"song.wav": click("wav", 8_000, 1)}) / "song.wav"])
