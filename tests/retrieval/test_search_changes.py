"""The default index finds every match, and any index can change."""

import os
import pickle
import random
import subprocess
import sys
import threading
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from functools import partial
from itertools import count

import jieba
import numpy as np
import pandas as pd
import pytest
from estimators import VECTORS
from sklearn.base import BaseEstimator, TransformerMixin, clone
from sklearn.feature_extraction.text import HashingVectorizer, TfidfVectorizer
from sklearn.frozen import FrozenEstimator
from sklearn.metrics.pairwise import cosine_similarity
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import Normalizer
from support import REVIEWS, corpus, interrupt_at_call
from test_search import zipf_documents

from sklearn_textrep import (
    BM25,
    BagOfWords,
    HashedVectorizer,
    PretrainedVectors,
    SearchIndex,
    SmoothedTfidf,
    TextVectorizer,
    Tokenizer,
    Word2Vec,
)
from sklearn_textrep.retrieval.bm25_part import BM25Part
from sklearn_textrep.retrieval.term_index import TermIndex

DOCUMENTS = ["中国农业银行发布年报", "他毕业于清华大学", "服务太差了", "铁路恢复通车"]
WORDS = "银行 中国农业银行 行 鐵路 铁路 性价比 价比 性价 茶 绿茶".split()
WORDS += "good bad 面条 T恤衫 ，".split()


def ids_of(hits):
    return [id_ for id_, _ in hits]


def texts(seed, n_documents, longest):
    return [" ".join(words) for words in zipf_documents(seed, n_documents, longest)]


@pytest.mark.parametrize(
    ("query", "found"),
    [
        ("银行", 0),
        ("大学", 1),
        ("清华", 1),
        ("太差", 2),
        ("鐵路", 3),
        ("农", 0),
        ("t恤", 5),
    ],
)
def test_a_word_within_a_word_or_in_the_other_script(query, found):
    index = SearchIndex().fit([*DOCUMENTS, "行，银，抚恤", "白色T恤衫"])
    assert ids_of(index.search(query)) == [found]


def test_those_that_hold_the_word_come_first():
    documents = ["性价，价比 " * 3, "性价", "很长的话" * 50 + "性價比", "无关"]
    hits = SearchIndex().fit(documents).search("性价比")
    assert ids_of(hits) == [2, 0, 1]
    assert hits[0][1] > hits[1][1]
    assert SearchIndex().fit(documents).search("性价比", k=1) == hits[:1]


def test_every_real_review_that_holds_a_word_is_found_first():
    reviews = corpus("zh_shopping")[:5000]
    index = SearchIndex().fit(reviews)
    spellings = {
        "服务": "服務",
        "大学": "大學",
        "茶": "茶",
        "性价比": "性價比",
        "洗发水": "洗髮水",
    }
    for word, traditional in spellings.items():
        holders = {
            i for i, text in enumerate(reviews) if word in text or traditional in text
        }
        hits = index.search(word, len(holders))
        assert set(ids_of(hits)) == holders
        assert index.search(traditional, len(holders)) == hits


@pytest.mark.parametrize(
    "vectorizer",
    [
        None,
        BM25(ngram_range=(1, 2), n_jobs=2),
        BM25(max_features=6),
        BM25(max_df=3, vocabulary=["good", "银行", "茶"]),
        SmoothedTfidf(),
        HashingVectorizer(n_features=32),
        PretrainedVectors(VECTORS),
        [None, SmoothedTfidf(), PretrainedVectors(VECTORS)],
    ],
)
@pytest.mark.parametrize("seed", range(2))
@pytest.mark.usefixtures("tiny_batches")
def test_any_changes_equal_a_new_fit(vectorizer, seed):
    rng = random.Random(seed)

    def text():
        return rng.choice(["", " "]).join(rng.choices(WORDS, k=rng.randint(0, 6)))

    held = {"kept": "good 面条"}
    index = SearchIndex(vectorizer).fit(held.values(), ids=held)
    for _ in range(60):
        ids = rng.sample(range(12), rng.randint(0, 4))
        gone = [id_ for id_ in ids if held.pop(id_, None) is not None]
        if rng.random() < 0.4:
            index.remove(gone)
        else:
            held |= {id_: text() for id_ in ids}
            index.add([held[id_] for id_ in ids], ids)
        if rng.random() < 0.05:
            index = pickle.loads(pickle.dumps(index))
        if rng.random() < 0.4:
            fresh = SearchIndex(vectorizer).fit(held.values(), ids=held)
            queries = [text(), *rng.sample(WORDS, 4)]
            for arguments in [(3,), (99, ["kept", 1, 2, 3])]:
                expected = fresh.search_many(queries, *arguments)
                assert index.search_many(queries, *arguments) == expected
            assert index.neighbors(2) == fresh.neighbors(2)
            assert index.duplicates(0.71) == fresh.duplicates(0.71)
            assert (index.ids_, index.n_documents_) == (list(held), len(held))


@pytest.mark.parametrize("vectorizer", [None, SmoothedTfidf(), HashingVectorizer()])
def test_an_index_may_be_emptied_and_saves_nothing_removed(vectorizer):
    index = SearchIndex(vectorizer).fit(["secret", "soup"]).remove([0])
    assert b"secret" not in pickle.dumps(index)
    index.remove([1])
    assert (index.search("soup"), index.neighbors(), index.duplicates(1)) == (
        [],
        [],
        [],
    )
    assert ids_of(pickle.loads(pickle.dumps(index)).add(["soup"]).search("soup")) == [2]


@pytest.mark.parametrize("vectorizer", [BM25(), SmoothedTfidf(idf_formula="textbook")])
def test_among_keeps_the_scores(vectorizer):
    index, among = SearchIndex(vectorizer).fit(texts(0, 500, 30)), range(0, 500, 7)
    for query in texts(1, 30, 8):
        expected = [hit for hit in index.search(query, 500) if hit[0] in among]
        assert index.search(query, 5, among=np.array(among)) == expected[:5]
    assert index.search("w0", among=[]) == []
    with pytest.warns(UserWarning, match="among, such as '7'"):
        index.search("w0", among=["7"])


def test_a_series_gives_positions_unless_its_index_is_passed():
    column = pd.Series(["soup", "tea"], index=[7, 3])
    assert ids_of(SearchIndex().fit(column).search("tea")) == [1]
    assert ids_of(SearchIndex().fit(column, ids=column.index).search("tea")) == [3]
    assert ids_of(SearchIndex().fit(column, column.index).search("tea")) == [3]


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda index: index.add(["tea"]), "needs ids too"),
        (lambda index: index.add(["tea"], "a"), "in a list"),
        (lambda index: index.add(["tea"], [None]), "holds None"),
        (lambda index: index.add(["tea"], ["a", "c"]), "1 documents and 2 ids"),
        (lambda index: index.add(["tea", "tea"], ["c", "c"]), "'c' more than once"),
        (lambda index: index.add(["tea", object()], ["a", "c"]), "row 1"),
        (lambda index: index.add(["tea"], ["a"]), "nothing was changed.*min_df"),
        (lambda index: index.remove(["a", "z"]), "'z'. Nothing was removed"),
        (lambda index: index.remove(["a"]), "min_df"),
    ],
)
def test_a_change_that_fails_leaves_the_index_as_it_was(change, message):
    index = SearchIndex([None, SmoothedTfidf(min_df=2)]).fit(
        ["soup"] * 2, ids=["a", "b"]
    )
    before = index.search("soup tea")
    with pytest.raises((ValueError, KeyError), match=message):
        change(index)
    assert index.search("soup tea") == before


@pytest.mark.filterwarnings("ignore::pytest.PytestUnraisableExceptionWarning")
@pytest.mark.parametrize("error", [KeyboardInterrupt, TimeoutError])
@pytest.mark.parametrize("ids", [[0, 5], [4, 5]])
def test_an_interruption_anywhere_leaves_a_change_in_or_out(error, ids):
    def state(index):
        return index.search("soup tea rice"), index.ids_

    def make():
        return SearchIndex().fit(["soup"]).add(["soup rice"])

    without, whole = state(make()), state(make().add(["tea", "rice"], ids))
    for number in range(10_000):
        index = make()
        if not interrupt_at_call(
            number, lambda i=index: i.add(["tea", "rice"], ids).search(""), error
        ):
            break
        assert state(index) in (without, whole)
    assert number > 50


@pytest.mark.parametrize("vectorizer", [None, SmoothedTfidf()])
def test_searches_beside_changes_lose_nothing(vectorizer):
    index, done = SearchIndex(vectorizer).fit(texts(0, 3000, 9)), threading.Event()

    def read():
        while not done.is_set():
            assert len(index.search("pair", 1000)) % 2 == 0

    with ThreadPoolExecutor(4) as pool:
        readers = [pool.submit(read) for _ in range(2)]
        try:
            list(pool.map(lambda _: index.add(["pair", "pair"]), range(100)))
        finally:
            done.set()
        for reader in readers:
            reader.result()
    assert sorted(ids_of(index.search("pair", 1000))) == list(range(3000, 3200))


@pytest.mark.parametrize(
    "make",
    [
        lambda spy: BM25(analyzer=spy),
        lambda spy: make_pipeline(HashingVectorizer(analyzer=spy), Normalizer()),
    ],
)
def test_only_the_new_documents_are_read(make):
    seen = []
    index = SearchIndex(make(lambda text: seen.append(text) or [text])).fit(REVIEWS)
    seen.clear()
    assert ids_of(index.add(["new"]).remove([0]).search("new")) == [len(REVIEWS)]
    assert seen == ["new", "new"]


def test_a_hybrid_shows_each_fitted_vectorizer():
    index = SearchIndex([BM25(), BagOfWords()]).fit(texts(0, 60, 20))
    assert list(map(type, index.vectorizer_)) == [BM25, BagOfWords]


@pytest.mark.parametrize(
    ("vectorizer", "query", "expected"),
    [
        (None, "銀行 wifi 清华大学", ["银行", "ＷｉＦｉ", "清華大學"]),
        (BM25(analyzer="word", stop_words=["the"]), "the wifi 银行", ["ＷｉＦｉ"]),
        (SmoothedTfidf(analyzer="char", ngram_range=(2, 2)), "农业银", ["农业银"]),
        (PretrainedVectors(VECTORS), "银行", ["银行"]),
    ],
)
def test_highlight(vectorizer, query, expected):
    text = "\u200b中国农业银行 the ＷｉＦｉ，行，清華大學"
    index = SearchIndex(vectorizer).fit([text], ids=["a"])
    assert [text[start:end] for start, end in index.highlight(query, "a")] == expected
    with pytest.raises(KeyError, match="'b'"):
        index.highlight(query, "b")


@pytest.mark.parametrize(
    "vectorizer",
    [
        None,
        BM25(analyzer="word"),
        SmoothedTfidf(),
        SmoothedTfidf(idf_formula="textbook"),
        make_pipeline(BagOfWords(sparse_output=False)),
    ],
)
@pytest.mark.parametrize("min_score", [0.45, 0.69, 0.91, 1])
def test_duplicates_are_those_of_all_pairs(vectorizer, min_score):
    documents = texts(5, 600, 6)
    index = SearchIndex(vectorizer).fit(documents)
    rows = clone(vectorizer or TextVectorizer()).fit_transform(documents)
    is_close, groups = cosine_similarity(rows) >= min_score - 1e-9, {}
    for row in range(len(documents)):
        first = next((first for first in groups if is_close[row, first]), row)
        groups.setdefault(first, []).append(row)
    assert index.duplicates(min_score) == [g for g in groups.values() if g[1:]] != []


def test_unknown_terms_count():
    names, query = ["acme ltd", "zenith"], "acme ltd is far away"
    for vectorizer in (BagOfWords(), SmoothedTfidf()):
        index = SearchIndex(vectorizer).fit(names)
        assert index.search(query) == [(0, pytest.approx(0.4**0.5))]
        assert index.search_many(["zenith", "far"]) == [[(1, pytest.approx(1))], []]


def test_a_method_of_jieba_works_but_says_why_it_cannot_be_saved():
    index = clone(SearchIndex(BM25(tokenizer=jieba.lcut_for_search))).fit(DOCUMENTS)
    assert ids_of(index.search("银行")) == [0]
    with pytest.raises(TypeError, match=r"lcut_for_search.*for_search=True"):
        pickle.dumps(index)


@pytest.mark.parametrize("kind", [list, np.array, pd.Series])
def test_a_mask_is_not_taken_for_ids(kind):
    index, mask = SearchIndex().fit(["a", "b", "c"]), kind([False, False, True])
    with pytest.raises(ValueError, match="not a mask"):
        index.remove(mask)
    with pytest.raises(ValueError, match="not a mask"):
        index.search("a", among=mask)
    assert index.ids_ == [0, 1, 2]


def test_times_are_ids_in_any_form():
    days = pd.date_range("2020-01-01", periods=2)
    times = days.to_numpy().astype("datetime64[ns]")
    index = SearchIndex().fit(["cat", "cat dog"], ids=times)
    assert [id_ for id_, _ in index.search("cat", among=days[1:])] == [days[1]]
    assert index.document(times[1]) == "cat dog"
    assert index.highlight("dog", np.datetime64("2020-01-02T00")) == [(4, 7)]
    index.fit(["cat", "cat dog"], ids=times.astype("datetime64[D]"))
    for day in (days[1].date(), np.datetime64("2020-01-02")):
        assert index.document(day) == "cat dog"


def test_a_new_number_replaces_no_document():
    index = SearchIndex().fit(["a", "b", "c"]).add(["mine"], ids=[3.0]).add(["other"])
    assert (index.document(3), index.document(4)) == ("mine", "other")


def test_an_array_of_tokens_is_copied():
    tokens = np.array(["hot", "soup"])
    index = SearchIndex().fit([tokens, ["tea"]])
    tokens[1] = "rice"
    assert list(index.document(0)) == ["hot", "soup"]


@pytest.mark.parametrize(
    "inner", [pickle.dumps, lambda index: index.add(["inner"], ["inner"])]
)
@pytest.mark.parametrize(
    "outer", [lambda i: i.add(["tea", "rice"], [0, 5]), lambda i: i.search("soup")]
)
def test_a_call_from_within_another_works_or_harms_nothing(outer, inner):
    n_refused = 0
    for number in count(0, 19):
        index = SearchIndex().fit(["soup", "gone"]).remove([1])
        events, outcomes = count(), []

        # It runs between any two steps, as a signal handler does.
        def handler(*_, index=index, events=events, outcomes=outcomes, number=number):
            if next(events) == number:
                outcomes.append(False)
                with suppress(RuntimeError):
                    outcomes[0] = bool(inner(index))

        sys.setprofile(handler)
        try:
            outer(index)
        finally:
            sys.setprofile(None)
        if not outcomes:
            break
        n_refused += not outcomes[0]
        ids = index.ids_
        assert ("inner" in ids) == (outcomes[0] and inner is not pickle.dumps)
        fitted = SearchIndex().fit(map(index.document, ids), ids=ids)
        assert index.search("soup tea rice inner") == fitted.search(
            "soup tea rice inner"
        )
    assert n_refused


def test_an_emptied_index_forgets_its_terms_and_stays_usable():
    index = SearchIndex(SmoothedTfidf()).fit(["zanzibar"]).remove([0])
    assert b"zanzibar" not in pickle.dumps(index)
    with pytest.raises(ValueError, match="nothing was changed"):
        index.add(["!!!"])
    assert index.add(["cat"]).search("cat") == [(1, pytest.approx(1))]


@pytest.mark.parametrize("vectorizer", [None, SmoothedTfidf(), [None, BM25(min_df=1)]])
def test_an_index_may_start_empty(vectorizer):
    texts, ids = ["银行", "铁路银行"], ["a", "b"]
    expected = SearchIndex(vectorizer).fit(texts, ids=ids).search("银行")
    empty = SearchIndex(vectorizer).fit([], ids=[]), SearchIndex(vectorizer).add([])
    for index in pickle.loads(pickle.dumps(empty)):
        assert index.search("银行") == index.neighbors() == []
        assert index.add(texts, ids).search("银行") == expected


def test_highlight_says_when_it_cannot_follow_the_vectorizer():
    index = SearchIndex(TfidfVectorizer(analyzer="char")).fit(["running"])
    with pytest.warns(UserWarning, match="where TfidfVectorizer finds its terms"):
        index.highlight("runn", 0)


def test_a_vectorizer_that_cannot_be_cloned_is_explained():
    vectorizer = TfidfVectorizer(tokenizer=partial(print, threading.RLock()))
    with pytest.raises(TypeError, match="pass a function that calls it"):
        SearchIndex(vectorizer).fit(["a"])


@pytest.mark.parametrize(
    "vectorizer",
    [
        BM25(k1=1.2),
        BM25(tokenizer="auto"),
        BM25(tokenizer=Tokenizer(user_words=["年报"])),
    ],
)
def test_any_bm25_with_the_auto_tokenizer_finds_a_word_within_a_word(vectorizer):
    index = SearchIndex(vectorizer).fit(DOCUMENTS)
    assert ids_of(index.search("銀行")) == [0]
    words = SearchIndex(clone(vectorizer).set_params(analyzer="word")).fit(DOCUMENTS)
    assert words.search("银行") == []


class WithoutSoup(BM25):
    def get_stop_words(self):
        return {"soup"}


@pytest.mark.parametrize(
    "vectorizer",
    [
        BM25(dtype=np.float64),
        BM25(min_df=2),
        BM25(max_df=0.5, min_df=0.1),
        BM25(max_features=5, tie_break="term"),
        BM25(vocabulary=["soup", "w1", "w3", "absent"]),
        WithoutSoup(),
    ],
)
def test_every_bm25_reads_only_what_is_new_and_scores_as_a_fit(vectorizer):
    seen, documents = [], [f"{text} soup" for text in texts(0, 40, 9)]
    vectorizer = clone(vectorizer).set_params(
        tokenizer=lambda text: seen.append(text) or text.split()
    )
    index = SearchIndex(vectorizer).fit(documents[:30])
    seen.clear()
    query = "w0 w1 w2 w3 w9 soup"
    hits = index.add(documents[30:]).remove([0]).search(query, 40)
    assert seen == [*documents[30:], query]
    rows = vectorizer.fit_transform(documents[1:])
    scores = rows @ (vectorizer.transform([query]) != 0).toarray()[0]
    expected = {i + 1: score for i, score in enumerate(scores) if score}
    assert dict(hits) == pytest.approx(expected)


@pytest.mark.parametrize(
    "make",
    [
        lambda path: SmoothedTfidf(stop_words=path),
        lambda path: BM25(stop_words=path, min_df=1.0),
        lambda path: make_pipeline(
            Tokenizer(user_words=path), BagOfWords(stop_words=path)
        ),
        lambda path: Word2Vec(stop_words=path, min_count=1, random_state=0),
    ],
)
def test_an_index_changes_after_its_word_lists_are_gone(make, tmp_path):
    path, later = tmp_path / "stop.txt", ["the rice soup", "the soup tea"]
    path.write_text("the")
    index = SearchIndex(make(path)).fit(["the hot soup"])
    expected = SearchIndex(make(path)).fit(later, ids=[2, 3]).search("the soup")
    path.unlink()
    assert len(index.add(["cold soup"]).search("soup")) == 2
    index = pickle.loads(pickle.dumps(index.remove([0, 1])))
    assert index.add(later).search("the soup") == expected != []


@pytest.mark.skipif(not hasattr(os, "fork"), reason="needs fork")
def test_a_child_may_add_to_an_index_that_its_parent_was_searching():
    program = """
import os, signal, threading, time
from sklearn_textrep import SearchIndex

index = SearchIndex().fit([f"a b{i % 50} c{i % 7}" for i in range(30_000)])

def search():
    while True:
        index.search_many(["a b1 c1 c2"] * 500, 100)

threading.Thread(target=search, daemon=True).start()
codes = set()
for _ in range(5):
    time.sleep(0.02)
    if not os.fork():
        signal.alarm(10)
        os._exit(len(index.add(["new"]).search("new")))
    codes.add(os.waitstatus_to_exitcode(os.wait()[1]))
print(*codes, flush=True)
os._exit(0)
"""
    assert subprocess.check_output([sys.executable, "-c", program]).split() == [b"1"]


@pytest.mark.parametrize("vectorizer", [BM25(min_df=2), SmoothedTfidf(min_df=2)])
def test_a_pruned_term_is_not_highlighted(vectorizer):
    index = SearchIndex(vectorizer).fit(["tea and rice", "rice"])
    assert index.highlight("tea rice", 0) == [(8, 12)]


class DropCommonest(TransformerMixin, BaseEstimator):
    def fit(self, X, y=None):
        self.word_ = Counter(" ".join(X).split()).most_common(1)[0][0]
        return self

    def transform(self, X):
        return [[word for word in text.split() if word != self.word_] for text in X]


@pytest.mark.parametrize(
    "make",
    [
        lambda: make_pipeline(Tokenizer(), BM25(min_df=2)),
        lambda: make_pipeline(DropCommonest(), make_pipeline(BM25())),
        lambda: FrozenEstimator(make_pipeline(Tokenizer(), BM25()).fit(texts(1, 9, 8))),
        lambda: FrozenEstimator(BM25().fit(texts(1, 9, 8))),
    ],
)
def test_a_pipeline_that_ends_in_bm25_scores_by_its_own_rows(make):
    documents, words = [*texts(0, 30, 8), "w5 " * 500, "new"], ["w0", "w1", "w3", "new"]
    index = SearchIndex(make()).fit([], ids=[])
    assert index.search("w1") == []
    index.add(documents[:20], range(20)).add(documents[20:], range(20, 32)).remove([0])
    pipeline = make().fit(documents[1:], None)
    rows, is_asked = pipeline.transform(documents[1:]), pipeline.transform(words) != 0
    expected = {i + 1: s for i, s in enumerate((rows @ is_asked.T).sum(axis=1)) if s}
    for each in index, pickle.loads(pickle.dumps(index)):
        hits = dict(each.search(" ".join(words), 40))
        assert hits == pytest.approx({i: s.item() for i, s in expected.items()})
        assert (each.vectorizer_.transform(documents[1:]) != rows).nnz == 0


def test_a_fit_by_the_user_reads_the_parameters_again():
    index = SearchIndex(BagOfWords(stop_words=["tea"])).fit(["tea soup"]).add(["rice"])
    for each in index, SearchIndex(BagOfWords(stop_words=["tea"])).fit([], ids=[]):
        vectorizer = each.vectorizer_.set_params(stop_words=None)
        assert list(vectorizer.fit(["tea"]).vocabulary_) == ["tea"]


def test_an_empty_index_reads_the_words_of_a_tokenizer_step_at_once(tmp_path):
    (path := tmp_path / "words.txt").write_text("云吞面馆", encoding="utf-8")
    index = SearchIndex(make_pipeline(Tokenizer(user_words=path), BM25()))
    index.fit([], ids=[])
    path.unlink()
    assert list(index.add(["云吞面馆"], ["a"]).vectorizer_[1].vocabulary_) == [
        "云吞面馆"
    ]


@pytest.mark.parametrize("cls", [SmoothedTfidf, HashedVectorizer])
def test_an_empty_index_reads_its_word_lists_at_once(cls, tmp_path):
    (tmp_path / "stop.txt").write_text("the")
    index = SearchIndex(cls(stop_words=tmp_path / "stop.txt")).fit([], ids=[])
    (tmp_path / "stop.txt").unlink()
    assert index.add(["the tea"], ["a"]).search("tea") == [("a", pytest.approx(1))]


@pytest.mark.filterwarnings("ignore::pytest.PytestUnraisableExceptionWarning")
def test_an_interruption_anywhere_leaves_no_lock_held():
    index = SearchIndex().fit(["soup"])
    with ThreadPoolExecutor(1) as pool:
        for number in range(10_000):
            kept = []

            def use(kept=kept):
                try:
                    index.add(["tea"], [1]).search("tea")
                except TimeoutError as error:
                    kept.append(error)  # As a notebook keeps the last one.
                    raise

            if not interrupt_at_call(number, use, TimeoutError):
                break
            pool.submit(index.add, ["rice"], [2]).result(timeout=10)
    assert number > 50


def test_single_adds_are_indexed_together_and_equal_a_fit(monkeypatch):
    documents, sizes = texts(0, 2500, 8), []
    prepare = BM25Part.prepare
    monkeypatch.setattr(
        BM25Part, "prepare", lambda p, c: sizes.append(len(c.added)) or prepare(p, c)
    )
    index = SearchIndex().fit(documents[:10])
    for document in documents[10:]:
        index.add([document])
    assert (index.n_documents_, index.document(2499)) == (2500, documents[-1])
    with pytest.raises(ValueError, match="row 1"):
        index.add(["fine", object()])
    assert len(sizes) < 9
    index = pickle.loads(pickle.dumps(index.add(["new"]).remove([2500]).add(["last"])))
    fitted = SearchIndex().fit([*documents, "last"], ids=[*range(2500), 2501])
    queries = ["last", "new", *documents[:20]]
    assert index.search_many(queries) == fitted.search_many(queries)


def test_an_emptied_index_keeps_a_vectorizer_that_learns_nothing(tmp_path):
    (path := tmp_path / "vectors.txt").write_text("2 2\nred 1 0\napple 0 1\n")
    index = SearchIndex(PretrainedVectors(path)).fit(["red", "apple"])
    path.unlink()
    assert index.remove([0, 1]).search("red") == []
    assert index.add(["red"]).search("red") == [(2, 1.0)]


def test_a_search_after_a_change_to_a_hybrid_does_not_copy_bm25s_counts(monkeypatch):
    index = SearchIndex([None, HashedVectorizer()]).fit(DOCUMENTS)
    monkeypatch.delattr(TermIndex, "counts")
    assert ids_of(index.remove([0]).search("铁路")) == [3]


def test_a_frozen_bm25_finds_duplicates_by_its_own_rows():
    frozen = FrozenEstimator(BM25().fit(["red apple", "green pear", "blue sky"]))
    documents = ["red apple one two three", "red apple four five six", "blue sky"]
    assert SearchIndex(frozen).fit(documents).duplicates(0.9) == [[0, 1]]
