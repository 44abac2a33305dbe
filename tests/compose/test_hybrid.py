import io
import pickle

import numpy as np
import pytest
from estimators import VECTORS
from sklearn.base import clone
from sklearn.decomposition import TruncatedSVD
from sklearn.frozen import FrozenEstimator
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline, make_union
from sklearn.preprocessing import Normalizer, StandardScaler, normalize
from sklearn.svm import LinearSVC
from support import LABELS, REVIEWS, dense
from tiny_models import write_elmo

import sklearn_textrep as textrep
from sklearn_textrep import HybridVectorizer, LsaVectorizer, SmoothedTfidf, Word2Vec


def test_the_rows_are_the_terms_and_the_scaled_dense_rows():
    encoder, texts = (
        textrep.PretrainedVectors(VECTORS),
        ["good", "bad 面条", "面条", "x"],
    )
    hybrid = HybridVectorizer(encoder, SmoothedTfidf(), weight=0.5)
    rows = hybrid.fit_transform(texts).toarray()
    units = normalize(encoder.transform(texts[:3]))
    dense = np.vstack([0.5 * normalize(units - units.mean(axis=0)), [0, 0]])
    terms = SmoothedTfidf().fit_transform(texts).toarray()
    np.testing.assert_allclose(rows, np.hstack([terms, dense]), atol=1e-6)
    assert list(hybrid.get_feature_names_out()[-3:]) == [
        "terms__面条",
        "encoder__0",
        "encoder__1",
    ]


@pytest.mark.parametrize(
    ("n_seen", "n_labelled", "weight"),
    [(400, 104, 1), (4000, 1200, 0.5), (400, 320, 0.25), (400, 400, 0.05)],
)
def test_the_weight_fades_as_the_labels_grow(n_seen, n_labelled, weight):
    texts = REVIEWS * (n_seen // 8)
    encoder = LsaVectorizer(3).fit(texts)
    for given in (encoder, FrozenEstimator(encoder)):
        hybrid = HybridVectorizer(given).fit(texts[:n_labelled])
        assert hybrid.weight_ == pytest.approx(weight)


def test_a_pretrained_network_keeps_its_weight(tmp_path):
    encoder = textrep.ElmoEncoder(**write_elmo(tmp_path))
    assert HybridVectorizer(encoder).fit(REVIEWS * 200).weight_ == 1


@pytest.mark.parametrize(
    "encoder", [LsaVectorizer(3), make_pipeline(SmoothedTfidf(), TruncatedSVD(3))]
)
def test_a_fitted_encoder_is_shared_and_stays_as_it_is(encoder):
    encoder = clone(encoder).fit([*REVIEWS, "other text", "other words"])
    before = pickle.dumps(encoder)
    model = make_pipeline(HybridVectorizer(encoder), LinearSVC())
    search = GridSearchCV(model, {"hybridvectorizer__weight": [0.5, 1]}, cv=2)
    assert search.fit(REVIEWS, LABELS).best_estimator_[0].encoder is encoder
    assert pickle.dumps(encoder) == before


def test_the_parameters_of_a_fitted_encoder_cannot_be_searched():
    hybrid = HybridVectorizer(LsaVectorizer(3).fit(REVIEWS))
    with pytest.raises(ValueError, match=r"encoder__min_df cannot be set.*Frozen"):
        hybrid.set_params(encoder__min_df=1)


def test_an_encoder_that_is_not_fitted_learns_from_the_training_texts():
    encoder = LsaVectorizer()
    hybrid = clone(HybridVectorizer(encoder)).set_params(encoder__n_components=3)
    assert hybrid.fit(REVIEWS).encoder_.n_documents_ == len(REVIEWS)
    assert hybrid.encoder_.transform(["a"]).shape == (1, 3)
    assert not hasattr(hybrid.encoder, "n_documents_")


def test_misuse_is_named():
    with pytest.raises(ValueError, match="gives sparse rows"):
        HybridVectorizer(SmoothedTfidf()).fit(REVIEWS)
    with pytest.raises(ValueError, match="only once"):
        HybridVectorizer(LsaVectorizer(input="file")).fit([io.StringIO("a")])


def test_a_later_fit_of_the_encoder_changes_no_model():
    for encoder in (LsaVectorizer(3), make_pipeline(LsaVectorizer(3), Normalizer())):
        hybrid = HybridVectorizer(encoder).fit(REVIEWS)
        assert hybrid.weight_ == 0.05
        hybrid = HybridVectorizer(encoder.fit(REVIEWS)).fit(REVIEWS)
        assert hybrid.weight_ == 0.05  # It has seen no other text.
        before = dense(hybrid.transform(REVIEWS))
        encoder.fit(REVIEWS[:5])
        assert np.array_equal(dense(hybrid.transform(REVIEWS)), before)


def test_word_vectors_that_saw_no_other_text_fade():
    encoder = Word2Vec(n_components=4, epochs=1)
    assert HybridVectorizer(encoder.fit(REVIEWS)).fit(REVIEWS).weight_ == 0.05
    assert HybridVectorizer(encoder.fit(REVIEWS * 2)).fit(REVIEWS).weight_ == 1


def test_the_default_vectorizer_can_be_tuned():
    hybrid = HybridVectorizer(LsaVectorizer(3)).set_params(vectorizer__max_features=5)
    assert hybrid.fit_transform(REVIEWS).shape == (8, 5 + 3)


@pytest.mark.parametrize("wrap", [lambda e: e, make_pipeline, make_union])
def test_a_grid_never_refits_a_fitted_encoder_in_silence(wrap):
    fitted = wrap(LsaVectorizer(3)).fit(REVIEWS * 3)
    model = make_pipeline(HybridVectorizer(LsaVectorizer(2)), LinearSVC())

    def best(encoder):
        search = GridSearchCV(model, {"hybridvectorizer__encoder": [encoder]}, cv=2)
        return search.fit(REVIEWS, LABELS).best_estimator_[0]

    with pytest.raises(ValueError, match="FrozenEstimator"):
        best(fitted)
    kept = best(FrozenEstimator(fitted)).encoder_
    assert np.array_equal(kept.transform(REVIEWS), fitted.transform(REVIEWS))
    assert best(clone(fitted)).weight_ == 0.05


@pytest.mark.parametrize("wrap", [FrozenEstimator, lambda e: e])
def test_only_the_steps_that_are_not_fitted_learn(wrap):
    meaning = LsaVectorizer(3).fit(REVIEWS * 3)
    encoder = make_pipeline(wrap(meaning), StandardScaler())
    hybrid = clone(HybridVectorizer(encoder))
    hybrid.set_params(encoder__standardscaler__with_mean=False).fit(REVIEWS[:5])
    expected = StandardScaler(with_mean=False).fit_transform(
        meaning.transform(REVIEWS[:5])
    )
    np.testing.assert_allclose(hybrid.encoder_.transform(REVIEWS[:5]), expected)
    assert hybrid.weight_ == 1
    assert encoder[1].with_mean
    assert not hasattr(encoder[1], "scale_")


def test_a_tokenizer_that_was_called_is_no_fit():
    tokenizer = textrep.Tokenizer()
    tokenizer("面条")
    hybrid = HybridVectorizer(make_pipeline(tokenizer, LsaVectorizer(3)))
    assert hybrid.fit(REVIEWS).encoder_[1].n_documents_ == len(REVIEWS)


def test_a_later_fit_of_a_union_changes_no_model():
    svd = make_pipeline(SmoothedTfidf(), TruncatedSVD(2))
    union = make_union(LsaVectorizer(3), svd).fit(REVIEWS)
    hybrid = HybridVectorizer(union).fit(REVIEWS)
    before = dense(hybrid.transform(REVIEWS))
    union.fit(REVIEWS[:5])
    assert np.array_equal(dense(hybrid.transform(REVIEWS)), before)


def test_a_later_batch_of_the_encoder_changes_no_model():
    encoder = SmoothedTfidf(sparse_output=False).partial_fit(REVIEWS)
    hybrid = HybridVectorizer(encoder).fit(REVIEWS)
    before = dense(hybrid.transform(REVIEWS))
    encoder.partial_fit(["other words"])
    assert np.array_equal(dense(hybrid.transform(REVIEWS)), before)
