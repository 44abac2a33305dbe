import pytest
from support import needs_chinese_font

from sklearn_textrep import use_chinese_font

matplotlib = pytest.importorskip("matplotlib")
figures = pytest.importorskip("matplotlib.figure")


def draw_chinese():
    figure = figures.Figure()
    figure.suptitle("词向量 word vectors −1")
    figure.draw_without_rendering()


def test_chinese_is_drawn_and_the_users_font_stays_first():
    needs_chinese_font()
    with matplotlib.rc_context({"font.family": "DejaVu Serif"}):
        with pytest.warns(UserWarning, match="missing from"):
            draw_chinese()
        use_chinese_font()
        use_chinese_font()
        draw_chinese()  # A missing glyph would warn, which is an error here.
        first, _ = matplotlib.rcParams["font.family"]
        assert first == "DejaVu Serif"


def test_with_no_font_it_names_one(monkeypatch):
    monkeypatch.setattr(matplotlib.font_manager, "findSystemFonts", list)
    before = list(matplotlib.rcParams["font.family"])
    with pytest.warns(UserWarning, match="Noto Sans CJK"):
        use_chinese_font()
    assert matplotlib.rcParams["font.family"] == before
