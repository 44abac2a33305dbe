import pickle

import numpy as np
import pytest
from sklearn.compose import make_column_transformer
from sklearn.pipeline import make_pipeline

from sklearn_textrep import BagOfWords, JoinColumns, TextVectorizer

COLUMNS = {"title": ["很好", None, "good", None], "body": ["吃 soup", "冷", None, None]}
JOINED = ["很好\n吃 soup", "冷", "good", ""]


@pytest.mark.parametrize(
    ("library", "maker"),
    [("pandas", "DataFrame"), ("polars", "DataFrame"), ("pyarrow", "table")],
)
def test_frames(library, maker):
    frame = getattr(pytest.importorskip(library), maker)(COLUMNS)
    assert JoinColumns().fit_transform(frame) == JOINED
    with pytest.raises(ValueError, match=r"JoinColumns.*PairVectorizer"):
        TextVectorizer().fit(frame)


def test_arrays_rows_and_numbers():
    rows = list(zip(*COLUMNS.values(), strict=True))
    for X in (rows, iter(rows), np.array(rows, object)):
        assert JoinColumns().transform(X) == JOINED
    assert JoinColumns().transform([[666.0, np.nan, 1.5]]) == ["666\n1.5"]
    with pytest.raises(ValueError, match="got one str"):
        JoinColumns().transform("soup")


def test_the_words_of_two_columns_never_run_together():
    words = make_pipeline(JoinColumns(), BagOfWords()).fit(
        [["北", "京"], ["to", "day"]]
    )
    assert set(words.get_feature_names_out()) == {"北", "京", "to", "day"}


@pytest.mark.parametrize("output", ["default", "pandas"])
def test_in_a_column_transformer(output):
    frame = pytest.importorskip("pandas").DataFrame(COLUMNS, index=[7, 5, 3, 1])
    text = make_pipeline(JoinColumns(), BagOfWords(sparse_output=False))
    columns = make_column_transformer((text, list(COLUMNS))).set_output(
        transform=output
    )
    rows = columns.fit_transform(frame)
    assert np.array_equal(rows, BagOfWords().fit_transform(JOINED).toarray())
    assert output == "default" or list(rows.index) == [7, 5, 3, 1]


def test_among_texts_a_number_is_its_text():
    for X in ([666, "好", 7.0, None], np.array([666, "好", 7.0, np.nan], object)):
        assert BagOfWords().fit(X).vocabulary_.keys() == {"666", "好", "7"}
    for X in ([None, 1, 2.5], np.arange(3)):
        with pytest.raises(ValueError, match="all numbers"):
            BagOfWords().fit(X)
    assert BagOfWords().fit([666, "好"]).transform([666, 233, 666, 1]).sum() == 2


def test_a_column_may_be_named_as_an_attribute_of_arrow_is():
    frame = pytest.importorskip("pandas").DataFrame({"column_names": ["tea", "rice"]})
    assert JoinColumns().fit_transform(frame.assign(b="x")) == ["tea\nx", "rice\nx"]
    assert BagOfWords().fit(frame).vocabulary_.keys() == {"tea", "rice"}


def test_other_columns_than_in_the_fit_are_refused():
    frame = pytest.importorskip("pandas").DataFrame(COLUMNS)
    join = pickle.loads(pickle.dumps(JoinColumns().fit(frame)))
    assert join.transform(frame.to_numpy()) == JOINED
    for X in (frame.assign(label="good"), frame[["title"]].to_numpy()):
        with pytest.raises(
            ValueError, match=r"fitted on the columns \['title', 'body'"
        ):
            join.transform(X)
