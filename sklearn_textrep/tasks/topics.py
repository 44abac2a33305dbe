"""From texts with no labels to named topics."""

from dataclasses import KW_ONLY, dataclass
from typing import Any, Self
from zlib import crc32

import numpy as np
from scipy import sparse
from sklearn.base import ClusterMixin, clone
from sklearn.preprocessing import normalize

from .._core.base import shallow_copy
from .._core.records import Record, parameters_for
from .._core.typing import Array, Documents, Matrix
from .._core.validation import (
    N_JOBS,
    NONE,
    VERBOSE,
    InvalidInputError,
    Rule,
    integer,
    one_of,
)
from ..compose.members import (
    TRANSFORMER,
    WithParts,
    fit_part,
    is_fitted,
    listed,
    rows_of,
    snapshot,
)
from ..counting.vocabulary import EmptyVocabularyError
from ..embeddings.lsa import LsaVectorizer
from ..phrases.keywords import KeywordExtractor
from ..text.read import Reader, check_not_numbers
from .clusters import find_centres, nearest_centres
from .topic_map import draw_map
from .topic_names import name_first, name_of, phrases_of_topics
from .topic_summary import Breakdown, TopicSummary, summarize


@dataclass(frozen=True, eq=False)
class Topics(Record, kind="topic_model"):
    encoder: Any
    keywords: KeywordExtractor
    # A row for each topic, the largest first.
    centres: Array
    names: tuple[str, ...]
    # Of the training documents.
    labels: Array


@dataclass(repr=False, eq=False)
class TopicModel(ClusterMixin, WithParts[Topics]):
    """Find what a corpus is about: group its texts, and name each group.

    The same texts give the same topics, in any order and with no seed.

    Parameters
    ----------
    n_topics : int or "auto", default="auto"
        The number of topics. ``"auto"`` chooses from 8 to 50, or fewer for a small
        corpus. There are never more topics than distinct texts.
    encoder : transformer, default=None
        Gives the dense rows that are grouped. None is ``LsaVectorizer()``. A fitted
        encoder stays as it is, and any other learns from the texts.
    keywords : KeywordExtractor, default=None
        Finds the topics' phrases. None is ``KeywordExtractor()``. Its `stop_words` keep
        words out of the names.
    n_jobs : int, default=None
        The number of threads that work on the texts. It changes no result.
    verbose : bool, default=False
        Whether to show progress bars.

    Attributes
    ----------
    labels_ : ndarray of shape (n_documents,)
        Each training document's topic. Topic 0 is the largest. A document that is
        empty, or has nothing that the encoder knows, gets -1.
    names_ : list of str
        Each topic's name, or ``"(no common phrase)"``.
    sizes_ : ndarray of shape (n_topics,)
        The number of training documents in each topic.
    encoder_ : transformer
        The fitted encoder.

    See Also
    --------
    LsaVectorizer : The rows, for any other clusterer.
    KeywordExtractor : Its `extract_groups` gives the phrases of any groups.

    Notes
    -----
    The topics are k-means clusters of the encoder's rows, scaled to length 1.
    ``"auto"`` takes the middle one of the numbers whose silhouette, on a sample, is
    within a tenth of the best. A name has up to three phrases. Each is in at least 5%
    of the topic's texts, and is at least 1.5 times as common there as in the rest.

    A model holds none of the texts, so `summary` and `plot` take them again.

    Examples
    --------
    >>> from sklearn_textrep import TopicModel
    >>> texts = ["电池很耐用", "电池发热", "换了电池", "早餐很丰富", "早餐太贵", ""]
    >>> topics = TopicModel(2).fit(texts)
    >>> topics.labels_.tolist()
    [0, 0, 0, 1, 1, -1]
    >>> topics.names_
    ['电池', '早餐']
    >>> topics.predict(["没有早餐"]).tolist()
    [1]
    """

    n_topics: int | str = "auto"
    encoder: Any = None
    keywords: KeywordExtractor | None = None
    _: KW_ONLY
    n_jobs: int | None = None
    verbose: bool = False

    _may_be_fitted = "encoder"
    _rules = {
        "n_topics": one_of("auto") | integer(1),
        "encoder": NONE | TRANSFORMER,
        "keywords": NONE
        | Rule("a KeywordExtractor", lambda value: isinstance(value, KeywordExtractor)),
        "n_jobs": N_JOBS,
        "verbose": VERBOSE,
    }

    def fit(self, X: Documents, y: object = None) -> Self:
        """Find the topics of the documents `X`."""
        self._check_parameters()
        documents, keywords = listed(X), self._new_keywords()
        check_not_numbers(documents)
        order = _order_to_read(list(Reader.of(keywords).texts(documents)))
        shuffled = [documents[row] for row in order]
        encoder, rows = self._fit_encoder(shuffled, keywords)

        n_topics = None if isinstance(self.n_topics, str) else int(self.n_topics)
        centres = find_centres(rows[rows.any(axis=1)], n_topics, bool(self.verbose))
        centres = _largest_first(centres, nearest_centres(rows, centres))
        labels = np.full(len(documents), -1)
        labels[order] = nearest_centres(rows, centres)

        extractor = self._as_set_to_run(keywords)
        phrases = phrases_of_topics(extractor, shuffled, labels[order], len(centres))
        names = tuple(map(name_of, phrases))
        self._model = Topics(encoder, keywords, centres, names, labels)
        return self

    def predict(self, X: Documents) -> Array:
        """Give each document's nearest topic, or -1 if it has nothing to go by."""
        model = self._fitted
        _, rows = self._read(model, listed(X))
        return nearest_centres(rows, model.centres)

    def summary(self, X: Documents, by: Any = None) -> TopicSummary:
        """Give a table of the topics in `X`, which may be new documents.

        Parameters
        ----------
        X : collection of documents
        by : collection, default=None
            A value for each document, in order. For numbers, the table adds each
            topic's mean. For labels, it adds the share of the topic's documents that
            have each. Missing values are left out.

        Returns
        -------
        summary : table
            A row for each topic: its name from the fit, and in `X` its size and share,
            its phrases with their counts, and three typical texts. It shows as a table
            in a terminal and a notebook. ``to_frame()`` gives a pandas frame.
        """
        model, documents = self._fitted, listed(X)
        breakdown = None if by is None else Breakdown.of(by, len(documents))
        texts, rows = self._read(model, documents)
        labels = nearest_centres(rows, model.centres)
        extractor = self._as_set_to_run(model.keywords)
        phrases = phrases_of_topics(extractor, documents, labels, len(model.names))
        shown = [p[: extractor.top_k] for p in map(name_first, phrases, model.names)]
        return summarize(texts, rows, labels, model.names, shown, breakdown)

    def plot(self, X: Documents) -> Any:
        """Draw a map of the topics in `X`. Needs the ``plot`` extra.

        Each topic is an island, whose area shows its share and whose dots are its
        texts, or a sample of them. Topics that are alike tend to lie near each other.

        Returns
        -------
        figure : matplotlib.figure.Figure
            It has the shape of a slide. Save it with its ``savefig``.
        """
        model = self._fitted
        _, rows = self._read(model, listed(X))
        labels = nearest_centres(rows, model.centres)
        return draw_map(rows, labels, model.centres, model.names)

    def set_params(self, **params: Any) -> Self:
        """Set parameters. Those of an encoder that is fitted cannot be set."""
        for name, default in ("encoder", LsaVectorizer), ("keywords", KeywordExtractor):
            is_tuned = any(key.startswith(f"{name}__") for key in params)
            if is_tuned and params.get(name, getattr(self, name)) is None:
                params[name] = default()
        return super().set_params(**params)

    @property
    def labels_(self) -> Array:
        """Each training document's topic, or -1."""
        return self._fitted.labels

    @property
    def names_(self) -> list[str]:
        """Each topic's name."""
        return list(self._fitted.names)

    @property
    def sizes_(self) -> Array:
        """The number of training documents in each topic."""
        return np.bincount(self.labels_[self.labels_ >= 0])

    @property
    def encoder_(self) -> Any:
        """The fitted encoder."""
        return self._fitted.encoder

    def _new_keywords(self) -> Any:
        """Give an extractor that has read its word lists, and no document."""
        given = self.keywords
        if given is None:
            given = KeywordExtractor(**parameters_for(Reader, self.encoder))
        if is_fitted(given):
            return snapshot(given)
        return clone(given).set_params(method="phrases").fit()

    def _fit_encoder(self, documents: list[Any], keywords: Any) -> tuple[Any, Array]:
        if not documents:
            raise _too_few_texts("there is no text")
        encoder = self.encoder
        if encoder is None:
            encoder = LsaVectorizer(**parameters_for(Reader, keywords))
        try:
            encoder, rows = fit_part(self._as_set_to_run(encoder), documents)
        except EmptyVocabularyError as error:
            raise _too_few_texts("these share no term") from error
        if not (rows := _unit_rows(rows)).any():
            raise _too_few_texts("the encoder finds nothing that tells these apart")
        return encoder, rows

    def _read(self, model: Topics, documents: list[Any]) -> tuple[list[str], Array]:
        """Give the texts and their rows. A blank text gets zeros, with any encoder."""
        texts = list(Reader.of(model.keywords).texts(documents))
        rows = np.zeros((len(texts), model.centres.shape[1]), np.float32)
        if filled := [row for row, text in enumerate(texts) if text.strip()]:
            encoder = self._as_set_to_run(model.encoder)
            rows[filled] = _unit_rows(rows_of(encoder, [documents[i] for i in filled]))
        return texts, rows

    def _as_set_to_run(self, part: Any) -> Any:
        """Give a twin of a default part, with this `n_jobs` and `verbose`."""
        if isinstance(part, LsaVectorizer | KeywordExtractor):
            part = shallow_copy(part)
            part.n_jobs, part.verbose = self.n_jobs or part.n_jobs, self.verbose
        return part


def _order_to_read(texts: list[str]) -> list[int]:
    """Shuffle the places of the texts that are not blank, by the texts alone.

    So sorting a table changes no topic, and evenly spaced rows are a fair sample.
    """

    def key(row: int) -> tuple[int, str]:
        return crc32(texts[row].encode("utf-8", "surrogatepass")), texts[row]

    return sorted((row for row, text in enumerate(texts) if text.strip()), key=key)


def _unit_rows(rows: Matrix) -> Array:
    if sparse.issparse(rows):
        raise InvalidInputError(
            "encoder must give dense rows, as LsaVectorizer and SentenceEncoder do, "
            "but gives sparse ones. Use one of those, or end a Pipeline with "
            "TruncatedSVD."
        )
    return np.asarray(normalize(np.asarray(rows, np.float32)))


def _largest_first(centres: Array, labels: Array) -> Array:
    """Sort the centres, and drop any that is the nearest to no text."""
    used, sizes = np.unique(labels[labels >= 0], return_counts=True)
    return np.asarray(centres[used[np.argsort(-sizes, kind="stable")]])


def _too_few_texts(reason: str) -> InvalidInputError:
    return InvalidInputError(
        "Finding topics needs several different texts with words in common, but "
        f"{reason}. Pass more texts."
    )
