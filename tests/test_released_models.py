"""What a release saved must load, and give the output that it gave in that release.

The files are written by save_samples.py. If a test here fails, change the library:
saving the samples again would hide what users of that release will meet.
"""

import json
import pickle
import re
from pathlib import Path
from typing import NamedTuple

import pytest
from old_cosines import counting_unknown_terms
from save_samples import add_batch, outputs, plain
from sklearn.base import clone
from sklearn.pipeline import make_pipeline
from support import load_samples

from sklearn_textrep import BM25, KeywordExtractor, OneHot, SearchIndex, SmoothedTfidf
from sklearn_textrep._core.records import to_plain
from sklearn_textrep._saved.stemmer import installed_release
from sklearn_textrep.embeddings.word_vectors import VectorTable
from sklearn_textrep.retrieval.bm25_part import BM25Part

# scikit-learn's own estimators in the samples are from its oldest supported release.
pytestmark = pytest.mark.filterwarnings(
    "ignore::sklearn.exceptions.InconsistentVersionWarning",
    # Some samples have settings that their own release warned of.
    "ignore::sklearn_textrep.ParameterWarning",
    "ignore::sklearn_textrep.DataWarning",
)


class Sample(NamedTuple):
    path: Path
    name: str
    texts: list
    batch: list
    record: dict

    def __str__(self):
        return f"{self.path.parent.name}-{self.path.stem}-{self.name}"


def read_samples():
    for folder in sorted((Path(__file__).parent / "saved").glob("v*")):
        for path in sorted(folder.glob("*.pickle")):
            data = json.loads(path.with_suffix(".json").read_text())
            for name, record in data["samples"].items():
                yield Sample(path, name, data["texts"], data["batch"], record)


SAMPLES = list(read_samples())
PARTIAL = [sample for sample in SAMPLES if "outputs_after_batch" in sample.record]
INDEXES = [sample for sample in SAMPLES if "outputs_after_add" in sample.record]


def searching_for_each(part, live, search):
    """Find neighbours as those releases did, so that their samples check the counts."""
    search = search._replace(matches=[[]] * len(live.documents))
    return part.search(live.documents, search)


def in_own_script(ids_of):
    return lambda table, words, folds, *_, **__: ids_of(table, words, folds, False)


@pytest.fixture
def model(sample, monkeypatch, request):
    if sample.path.parent.name == "v2" and "hybrid" in sample.name:
        request.getfixturevalue("fusing_ranks")
    if sample.path.parent.name in ("v1", "v2", "v3"):
        monkeypatch.setattr(BM25Part, "neighbors", searching_for_each)
        if sample.name == "search_pending_dense":  # It fits again, by today's rules.
            monkeypatch.setattr(
                VectorTable, "ids_of", in_own_script(VectorTable.ids_of)
            )
    if "stems" in sample.name and installed_release() != "3.1.0":
        pytest.skip("this sample needs PyStemmer 3.1.0")
    for module in sample.record["needs"]:
        pytest.importorskip(module, reason=f"this sample needs {module}")
    monkeypatch.chdir(sample.path.parent)  # Files are named by relative path.
    saved = load_samples(sample.path)[sample.name]
    return pickle.loads(saved) if isinstance(saved, bytes) else saved


def assert_same(actual, expected, place):
    if isinstance(expected, dict):
        for method in expected:
            assert_same(actual[method], expected[method], f"{place}.{method}")
    elif isinstance(expected, list) and actual != expected:
        assert len(actual) == len(expected), f"{place}: {actual} != {expected}"
        for index, pair in enumerate(zip(actual, expected, strict=True)):
            assert_same(*pair, f"{place}[{index}]")
    elif isinstance(expected, float):
        assert actual == pytest.approx(expected, rel=1e-6, abs=1e-5), place
    else:
        assert actual == expected, place


def released(model, sample, key):
    """Give the recorded outputs. Cosines that ignored unknown terms now count them."""
    expected = sample.record[key]
    ignored = sample.path.parent.name in ("v1", "v2") or sample.name == "index_ignoring"
    if ignored and "search_many" in expected:
        found = counting_unknown_terms(model, sample.texts, expected["search_many"])
        return expected | {"search_many": found}
    if sample.name == "index_synonyms" and sample.path.parent.name == "v3":
        return expected | {"search_many": with_todays_synonyms(model, sample, expected)}
    return expected


def with_todays_synonyms(index, sample, expected):
    """A query with a synonym ranks as in a new index, and any other as it did."""
    # That release also took so, a symbol and up for soup.
    new = clone(index).fit(map(index.document, index.ids_), ids=index.ids_)
    return [
        plain(new.search(text, 3))
        if re.search("颱風|台风|so.?up|ser.vice", text)
        else hits
        for text, hits in zip(sample.texts, expected["search_many"], strict=True)
    ]


# An extractor may rank by today's rules, which cut or weigh texts with these otherwise.
RANKED_ANEW = {
    "phrases": ("\xad", "\u200b", "İ", "doesn't", "mmol/L", "不好", "Www."),
    "tfidf": ("餅乾",),
}


def assert_as_released(model, sample, key="outputs"):
    if isinstance(model, KeywordExtractor) and sample.path.parent.name in ("v2", "v3"):
        results = outputs(model, sample.texts)["extract"], sample.record[key]["extract"]
        for text, *both in zip(sample.texts, *results, strict=True):
            if not any(mark in text for mark in RANKED_ANEW[model.method]):
                assert_same(*both, text)
        return
    assert_same(outputs(model, sample.texts), released(model, sample, key), sample.name)


@pytest.mark.parametrize("sample", SAMPLES, ids=str)
def test_output_is_as_released(model, sample):
    assert_as_released(model, sample)


@pytest.mark.parametrize("sample", SAMPLES, ids=str)
def test_output_survives_saving_again(model, sample):
    assert_as_released(pickle.loads(pickle.dumps(model)), sample)


@pytest.mark.parametrize("sample", SAMPLES, ids=str)
def test_repr_and_clone(model, sample):
    assert repr(model).startswith(f"{type(model).__name__}(")
    copy = clone(model)
    assert type(copy) is type(model)
    assert copy.get_params().keys() == model.get_params().keys()


@pytest.mark.parametrize("is_used_first", [False, True], ids=["at_once", "after_use"])
@pytest.mark.parametrize("sample", PARTIAL, ids=str)
def test_partial_fit_goes_on_as_released(model, sample, is_used_first):
    if is_used_first:
        model.transform(sample.texts)
    model.partial_fit(sample.batch)
    assert_as_released(model, sample, "outputs_after_batch")


@pytest.mark.parametrize("sample", INDEXES, ids=str)
def test_add_goes_on_as_released(model, sample):
    add_batch(model, sample.batch)
    actual = outputs(model, sample.texts) | {"ids_": model.ids_}
    assert_same(actual, released(model, sample, "outputs_after_add"), sample.name)


@pytest.mark.parametrize(
    "sample", [s for s in INDEXES if s.name == "index_synonyms"], ids=str
)
def test_an_index_keeps_its_synonyms(model, sample):
    for synonym, word in ("broth", "soup"), ("风暴", "台风"):
        found = dict(model.search(synonym))
        assert found.keys() == dict(model.search(word)).keys() != set()
    # Its analyzer is a transformer's too, so it gets no later rules.
    if sample.path.parent.name == "v3":
        terms = model.vectorizer_.build_analyzer()("3.10.2 Ελλάδα")
        assert terms == ["3.10.2", "ελλάδα"]


@pytest.mark.parametrize("cls", [SmoothedTfidf, BM25])
def test_an_empty_index_of_format_3_keeps_its_word_lists(cls):
    index = SearchIndex(make_pipeline(cls(stop_words="gone.txt")))
    state = SearchIndex(OneHot()).fit([], ids=[]).__getstate__()
    state["format_version"], state["attributes"] = 3, vars(index)
    state["model"]["parts"]["items"][0] |= {
        "vectorizer": index.vectorizer,
        "counts_unknown_terms": False,
        "kept_analyzers": to_plain((cls(stop_words=["the"]).build_analyzer(),)),
    }
    index.__setstate__(state)
    assert list(index.add(["the tea"], ["a"]).vectorizer_[0].vocabulary_) == ["tea"]
