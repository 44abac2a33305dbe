"""Large models are saved in a compact form, which loses no bit."""

import copy
import pickle
import random

import numpy as np
import pytest
from sklearn.feature_extraction.text import TfidfVectorizer

from sklearn_textrep import SearchIndex, SmoothedTfidf, TextVectorizer
from sklearn_textrep._saved.compact import compacted, expanded


def texts(n=300):
    rng = random.Random(0)
    words = [
        "".join(rng.choices("abcde面条香", k=rng.randint(1, 5))) for _ in range(999)
    ]
    return [" ".join(rng.choices(words, k=30)) for _ in range(n)]


@pytest.mark.parametrize("dtype", ["i4", "i8", "u4", "f4", "f8", ">f8"])
@pytest.mark.parametrize("n_values", [1, 254, 255, 256, 400, 10**6])
def test_an_array_keeps_every_bit(dtype, n_values):
    values = np.random.default_rng(0).integers(n_values, size=40_000).astype(dtype)
    if values.dtype.kind == "f":
        values[1:5] = [0.0, -0.0, np.nan, -np.inf]
    saved = compacted({"record": "any", "values": values})
    loaded = expanded(saved)["values"]
    assert (loaded.dtype, loaded.tobytes()) == (values.dtype, values.tobytes())
    assert isinstance(saved["values"], dict) == (n_values <= 400)


@pytest.mark.parametrize("order", ["sorted", "first_seen"])
def test_terms_of_any_length_come_back(order):
    terms = ["x" * n + end for n in range(600) for end in ("", "y", "\ud800")]
    terms += [f"{n}{'z' * n}" for n in range(520)]
    model = SmoothedTfidf(analyzer=list, vocabulary_order=order).fit([terms])
    names = pickle.loads(pickle.dumps(model)).get_feature_names_out().tolist()
    assert names == (sorted(terms) if order == "sorted" else terms)


def test_a_saved_vectorizer_is_half_of_scikit_learns_and_goes_on_learning():
    documents = texts()
    ours = SmoothedTfidf(tokenizer="whitespace", ngram_range=(1, 2)).fit(documents)
    theirs = TfidfVectorizer(token_pattern=r"\S+", ngram_range=(1, 2)).fit(documents)
    assert len(pickle.dumps(ours)) < len(pickle.dumps(theirs)) / 2
    loaded = pickle.loads(pickle.dumps(ours)).partial_fit(documents[:9])
    theirs.fit(documents + documents[:9])
    np.testing.assert_allclose(loaded.idf_, theirs.idf_, rtol=1e-12)


def test_an_index_is_saved_in_that_form_too():
    index = SearchIndex().fit(texts())
    assert b"coded_array" in (saved := pickle.dumps(index))
    assert pickle.loads(saved).search_many(texts(5)) == index.search_many(texts(5))


def test_damage_to_the_compact_form_is_refused_or_harmless():
    rng, model, n_refused = random.Random(0), TextVectorizer().fit(texts()), 0
    sound = model.__getstate__()
    del sound["checksum"]  # So that the damage reaches the decoders.
    for _ in range(200):
        state = copy.deepcopy(sound)
        counted = state["model"]["statistics"]
        record, name = rng.choice(
            [(counted["terms"], "code"), (counted["term_frequency"], "codes")]
        )
        record[name][rng.randrange(len(record[name]))] = rng.choice([0, 9, 254, 255])
        record[name] = record[name][: rng.choice([None, None, -1, 5])]
        loaded = TextVectorizer()
        try:
            loaded.__setstate__(state)
            assert loaded.transform(["a"]).shape[1] == len(model.idf_)
        except ValueError as error:
            n_refused += "damaged" in str(error)
    assert n_refused > 50
