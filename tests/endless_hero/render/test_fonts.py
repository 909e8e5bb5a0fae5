import warnings

import pygame
import pytest

from endless_hero.render import canvas, fonts
from endless_hero.train.reports.charts import Chart

pytestmark = pytest.mark.draws
PAIRS = [("さくら", "ひかり"), ("月光", "山水"), ("바다", "하늘")]
needs_a_font = pytest.mark.skipif(
    not any("cjk" in name for name in pygame.font.get_fonts()), reason="needs a CJK font"
)


def drawn(text):
    surface = pygame.Surface((120, 40), depth=32)
    canvas.Canvas(surface).text(text, (60, 20), 30)
    return pygame.image.tobytes(surface, "RGB")


def plotted(text):
    chart = Chart(text, panel_size=(3, 1.5))
    chart.line(chart.panels[0], text, [(0, -1)])
    chart.panels[0].set_xticks([0], [text])
    return chart.render()


@needs_a_font
@pytest.mark.parametrize(("one", "other"), PAIRS, ids=ascii)
def test_titles_that_the_usual_font_lacks_are_told_apart(one, other):
    assert drawn(one) != drawn(other)


@needs_a_font
def test_a_plot_has_every_letter_of_its_title_ticks_and_legend():
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        plotted("さくら 月光 바다")
    assert not [warning for warning in caught if "Glyph" in str(warning.message)]


def test_text_that_the_usual_font_has_keeps_it():
    assert fonts.fallback_font("Süß  ·  Дом") is None


@pytest.mark.filterwarnings("ignore:Glyph")
def test_without_a_usable_font_nothing_fails(monkeypatch, tmp_path):
    (tmp_path / "damaged.ttf").write_text("no font")
    listed = [str(tmp_path / name) for name in ("damaged.ttf", "gone.ttf")]
    monkeypatch.setattr(fonts, "_system_fonts", lambda: listed)
    assert any(drawn("夜空")) and plotted("夜空").startswith(b"\x89PNG")
