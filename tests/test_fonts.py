import pytest
from support import needs_chinese_font

from sklearn_textrep import WordVectors, use_chinese_font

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
    monkeypatch.setattr("matplotlib.font_manager.get_font_names", list)
    before = list(matplotlib.rcParams["font.family"])
    with pytest.warns(UserWarning, match="Noto Sans CJK"):
        use_chinese_font()
    assert matplotlib.rcParams["font.family"] == before


def test_of_a_collection_the_simplified_face_is_chosen():
    pytest.importorskip("matplotlib", minversion="3.11")
    paths = matplotlib.font_manager.findSystemFonts()
    if not any(path.endswith("NotoSansCJK-Regular.ttc") for path in paths):
        pytest.skip("needs the collection Noto Sans CJK")
    with matplotlib.rc_context():
        use_chinese_font()
        assert matplotlib.rcParams["font.family"][-1] == "Noto Sans CJK SC"


def test_a_map_draws_chinese_punctuation_and_mixed_words():
    needs_chinese_font()
    words = ["，", "。", "c语言"]
    vectors = WordVectors(words, [[1, 0], [0, 1], [1, 1]])
    ax = vectors.plot(words, figures.Figure().subplots())
    ax.figure.draw_without_rendering()
    assert [label.get_text() for label in ax.texts] == words
