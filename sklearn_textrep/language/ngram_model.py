"""The n-gram language model."""

from collections.abc import Sequence
from copy import copy
from dataclasses import KW_ONLY, dataclass
from typing import Any, Self

import numpy as np
from sklearn.base import TransformerMixin
from sklearn.utils import check_random_state

from .._core.base import Estimator
from .._core.files import replacing
from .._core.typing import Array, Documents, FilePath
from .._core.validation import STRING, InvalidInputError, integer, number, one_of
from .._kernels.language.ngram_tree import NGramTree
from .._kernels.text.term_table import TermTable
from ..text.options import TEXT_RULES, TextOptions, TextParameters
from ..text.positions import TokenStream
from ..text.stream import Stream
from ..text.terms import Terms
from . import smoothing
from .arpa_model import ArpaModel
from .arpa_reader import MAX_ORDER, read_arpa
from .arpa_settings import Preparation, settings_line
from .backoff import BackoffModel
from .markers import END, FIRST_WORD, MARKERS, START, UNKNOWN

_SET_BY_THE_FILE = ("order", "smoothing", "alpha")


@dataclass(repr=False, eq=False)
class NGramLanguageModel(TextParameters, TransformerMixin, Estimator[BackoffModel]):
    """The probability of each word, given the few before it.

    Each document is one sentence, between the markers ``"<s>"`` and ``"</s>"``. Any
    word that `fit` did not see is ``"<unk>"``. Logarithms are natural.

    Parameters
    ----------
    order : int, default=3
        The length of the n-grams: a word depends on the ``order - 1`` before it.
    smoothing : {"kneser_ney", "additive", "none"}, default="kneser_ney"
        Interpolated modified Kneser-Ney, adding `alpha` to every count, or plain
        relative frequencies.
    alpha : float, default=1.0
        What ``"additive"`` adds.
    analyzer : {"word", "char", "char_nospace"}, default="word"
        Whether the model is over words or characters.
    tokenizer : str, Tokenizer or callable, default=None
        How text is cut into words. None is `token_pattern` if given, else ``"auto"``.
    token_pattern : str, default=None
        A regular expression that matches a token.
    lowercase : bool, default=True
        Whether to lowercase.
    strip_accents : {"ascii", "unicode"} or callable, default=None
        Removes accents. ``"ascii"`` removes Chinese as well.
    preprocessor : callable, default=None
        Prepares each document, in place of `lowercase` and `strip_accents`.
    stop_words : str, collection of str or path, default=None
        Words to leave out, or ``"english"``, ``"chinese"`` or ``"chinese+english"``.
    input : {"content", "filename", "file"}, default="content"
        Whether a document is text, a path or an open file.
    encoding : str, default="utf-8"
        How bytes and files are decoded.
    decode_error : {"strict", "ignore", "replace"}, default="strict"
        What to do with bytes that are not in `encoding`.
    n_jobs : int, default=None
        The number of threads. -1 is one for each core.
    verbose : bool, default=False
        Whether to show a progress bar.

    Attributes
    ----------
    vocabulary_ : dict
        An id for each word that can come next.

    See Also
    --------
    NGramVectorizer : Counts of runs of words or characters.

    Notes
    -----
    Let h be the words before w, h' be h without its first word, and V the size of
    `vocabulary_`. With ``smoothing="none"`` and ``"additive"``:

        P(w | h) = count(h w) / count(h)
        P(w | h) = (count(h w) + alpha) / (count(h) + alpha * V)

    Kneser-Ney takes a discount D from each count, and shares out what it took as the
    shorter context predicts:

        P(w | h)   = (c(h w) - D(c(h w))) / total(h) + backoff(h) * P(w | h')
        total(h)   = sum over w of c(h w)
        backoff(h) = (sum over w of D(c(h w))) / total(h)

    For the empty context, P(w | h') is 1 / V. For the longest n-grams, and those that
    start a sentence, c is the count. For the others it is the number of distinct words
    seen before the n-gram. Each length has its own discounts. If n(k) of its n-grams
    have c = k, then

        D(k) = k - (k + 1) * Y * n(k + 1) / n(k)    for k = 1, 2, 3
        Y    = n(1) / (n(1) + 2 * n(2))

    D(0) is 0, and counts above 3 use D(3). Where the corpus is too small to give three
    positive discounts, they are 0.5, 1 and 1.5. With ``"kneser_ney"`` and ``"none"``,
    a context that was never seen gives P(w | h').

    References
    ----------
    - R. Kneser and H. Ney (1995). "Improved Backing-off for M-gram Language
      Modeling". ICASSP, pages 181-184. doi:10.1109/ICASSP.1995.479394.
    - S. F. Chen and J. Goodman (1998). "An Empirical Study of Smoothing Techniques
      for Language Modeling". Technical Report TR-10-98, Harvard University.

    Examples
    --------
    >>> from sklearn_textrep import NGramLanguageModel
    >>> model = NGramLanguageModel(order=2, smoothing="none")
    >>> model = model.fit(["我 想 吃 面", "我 想 吃 饭", "我 想 睡觉", "你 想 吃 面"])
    >>> model.probability("吃", "我 想")
    0.75
    >>> [word for word, _ in model.predict_next("吃")]
    ['面', '饭']
    """

    order: int = 3
    smoothing: str = "kneser_ney"
    _: KW_ONLY
    alpha: float = 1.0
    analyzer: str = "word"

    _rules = {
        **TEXT_RULES,
        "order": integer(1, MAX_ORDER),
        "smoothing": one_of("kneser_ney", "additive", "none"),
        "alpha": number(1e-12, 1e12),
        "analyzer": one_of("word", "char", "char_nospace"),
    }

    def fit(self, X: Documents, y: object = None) -> Self:
        """Count the n-grams of the documents `X`, and smooth them."""
        self._model = self._fit(X)
        return self

    def fit_transform(self, X: Documents, y: object = None) -> Array:  # type: ignore[override]
        """Fit on the documents `X` and transform them, reading them once."""
        streams: list[TokenStream] = []
        model = self._fit(X, streams)
        means = [model.score(stream) / (stream.lengths + 1) for stream in streams]
        self._model = model
        return np.concatenate(means)[:, None]

    def transform(self, X: Documents) -> Array:
        """Give each document's mean log-probability of a token, as one column."""
        logs, n_tokens = self._score(X)
        means: Array = logs / n_tokens
        return means[:, None]

    def score_samples(self, X: Documents) -> Array:
        """Give the log-probability of each document, its end included."""
        return self._score(X)[0]

    def score(self, X: Documents, y: object = None) -> float:
        """Give the mean log-probability of a token in `X`. Higher is better."""
        logs, n_tokens = self._score(X)
        if not len(logs):
            raise InvalidInputError("There are no documents to score.")
        return float(logs.sum() / n_tokens.sum())

    def perplexity(self, X: Documents) -> float:
        """Give the perplexity of `X`, unknown words and sentence ends included."""
        return float(np.exp(-self.score(X)))

    def probability(self, word: str, context: Any = None) -> float:
        """Give the probability that `word` comes next.

        Parameters
        ----------
        word : str
            One token, or a marker.
        context : str or list of str, default=None
            The sentence so far, as text or as tokens.
        """
        STRING.check("word", word)
        model = self._fitted
        # Unless the model has it as spelt, it is cut and folded as text is.
        ids = model.ids_of(
            [word] if word in MARKERS or word in model.vocabulary else word
        )
        if len(ids) != 1:
            raise InvalidInputError(
                f"word={word!r} must be one token of the model, and is not."
            )
        return float(model.next_word_probabilities(model.history_of(context))[ids[0]])

    def predict_next(self, context: Any = None, k: int = 10) -> list[tuple[str, float]]:
        """Give the `k` likeliest words after `context`, with their probabilities.

        ``"</s>"`` is the end of the sentence. Ties go by word, markers last.
        """
        integer(1).check("k", k)
        model = self._fitted
        probabilities = model.next_word_probabilities(model.history_of(context))
        k = min(k, len(probabilities))
        least = np.partition(probabilities, -k)[-k]
        ids = np.flatnonzero((probabilities >= least) & (probabilities > 0)).tolist()
        ids.sort(key=lambda i: (-probabilities[i], i < FIRST_WORD, model.names[i]))
        return [(model.names[i], float(probabilities[i])) for i in ids[:k]]

    def sample(
        self,
        n_samples: int = 1,
        *,
        context: Any = None,
        max_length: int = 100,
        random_state: int | np.random.RandomState | None = None,
    ) -> list[list[str]]:
        """Draw sentences as lists of tokens. ``"<unk>"`` is never drawn.

        Parameters
        ----------
        n_samples : int, default=1
            The number of sentences.
        context : str or list of str, default=None
            A beginning to go on from. It is not part of the result.
        max_length : int, default=100
            The most tokens to draw for one sentence.
        random_state : int or RandomState, default=None
            The same seed gives the same sentences.
        """
        integer(0).check("n_samples", n_samples)
        integer(1).check("max_length", max_length)
        model, generator = self._fitted, check_random_state(random_state)
        beginning = model.history_of(context)
        sentences = []
        for _ in range(n_samples):
            history = list(beginning)
            while len(history) - len(beginning) < max_length:
                probabilities = model.next_word_probabilities(history)
                probabilities[UNKNOWN] = 0
                bounds = np.cumsum(probabilities)
                if not bounds[-1]:
                    raise InvalidInputError(
                        "The model has no word but <unk> to draw next."
                    )
                drawn = generator.random_sample() * bounds[-1]
                word = int(np.searchsorted(bounds, drawn, side="right"))
                if word == END:
                    break
                history.append(word)
            words = np.array(history[len(beginning) :], int) - FIRST_WORD
            sentences.append(model.terms.names[words].tolist())
        return sentences

    def to_arpa(self, path: FilePath) -> None:
        """Write the model in the ARPA format, compressed if `path` ends in ``.gz``.

        A comment on the first line says how text is prepared, for `from_arpa`. It
        holds no stop words, user words or dictionary.
        """
        model = self._fitted
        with replacing(path) as file:
            file.write(settings_line(model.analyzer).encode())
            for text in model.arpa_text():
                file.write(text.encode())

    @classmethod
    def from_arpa(cls, path: FilePath, **parameters: Any) -> Self:
        """Read a model in the ARPA format, as KenLM, SRILM and `to_arpa` write it.

        It scores as KenLM does, and cannot be fitted again.

        Parameters
        ----------
        path : str or path
            A file in UTF-8, compressed if it ends in ``.gz``, ``.bz2`` or ``.xz``.
        **parameters
            Any of the class's but `order`, `smoothing` and `alpha`. They win over what
            the file says. One from `to_arpa` says how text is prepared, and needs only
            the parameters that held functions or word lists. For any other, text is
            cut at white space, and takes the case of the file's words if they have
            only one.
        """
        for name in _SET_BY_THE_FILE:
            if name in parameters:
                raise TypeError(f"from_arpa takes no {name}: the file decides that.")
        cls(**parameters)._check_parameters()  # Before a long read.
        file = read_arpa(path)
        preparation = Preparation.of(file, parameters)
        self = cls(**preparation.parameters)
        self._check_parameters()
        analyzer = preparation.analyzer(TextOptions.of(self))
        self._model = ArpaModel.of(file, analyzer, preparation.is_known)
        self.order = self._model.order
        return self

    def get_feature_names_out(
        self, input_features: Sequence[str] | None = None
    ) -> Array:
        """Name the one column of `transform`."""
        return np.array(["mean_log_probability"], dtype=object)

    @property
    def vocabulary_(self) -> dict[str, int]:
        """An id for each word that can come next, ``"<unk>"`` and ``"</s>"`` too."""
        return self._fitted.vocabulary

    def set_params(self, **params: Any) -> Self:
        """Set parameters. After `from_arpa`, only `n_jobs` and `verbose` can change."""
        if isinstance(self._model, ArpaModel):
            # The others would apply at the next fit, and this model cannot be fitted.
            now = self.get_params()  # type: ignore[no-untyped-call]
            for name in sorted(params.keys() & now.keys() - {"n_jobs", "verbose"}):
                old, new = now[name], params[name]
                if new is old or (np.isscalar(new) and np.isscalar(old) and new == old):
                    continue
                is_fixed = name in _SET_BY_THE_FILE
                fix = "The file decides it" if is_fixed else "Give it to from_arpa"
                raise InvalidInputError(
                    f"{name} cannot be changed in a model from an ARPA file. {fix}."
                )
        super().set_params(**params)  # type: ignore[no-untyped-call]
        return self

    def __sklearn_clone__(self) -> Self:
        if not isinstance(self._model, ArpaModel):
            return super().__sklearn_clone__()
        unfitted = copy(self)
        unfitted._model = None
        twin = unfitted.__sklearn_clone__()
        # Or cross-validation would train a new model in place of the file's.
        twin._model = self._model
        return twin

    def _fit(self, X: Documents, kept: list[TokenStream] | None = None) -> BackoffModel:
        if isinstance(self._model, ArpaModel):
            raise InvalidInputError(
                "This model was read from an ARPA file, which has no counts to add to. "
                "To use it in a Pipeline, wrap it in sklearn.frozen.FrozenEstimator. "
                "To train on your own text, make a new NGramLanguageModel."
            )
        self._check_parameters()
        analyzer = TextOptions.of(self).resolve_for_fit()
        table, tree = TermTable(), NGramTree(self.order)
        documents = Stream.of(analyzer, X, self, fits=True)
        for batch in documents.batches:
            stream = analyzer.scan(batch, table, grow=True)
            tree.count(*stream)
            if kept is not None:
                kept.append(stream)
        if not len(table):
            raise InvalidInputError(
                "There is nothing to model: the documents have no tokens."
            )
        ngrams = smoothing.NGrams(*tree.release())
        del tree
        n_words = len(table) + 2  # With the end and the unknown word.
        if self.smoothing == "kneser_ney":
            probability, backoff = smoothing.kneser_ney(ngrams, n_words)
        elif self.smoothing == "additive":
            probability, backoff = smoothing.additive(ngrams, n_words, self.alpha)
        else:
            probability, backoff = smoothing.relative_frequency(ngrams)
        probability[1 + START] = smoothing.ALMOST_ZERO  # It is never predicted.
        backoff[0] = 1  # Every word has an n-gram of its own.
        return BackoffModel(
            analyzer,
            Terms.from_table(table),
            int(self.order),
            ngrams.context,
            ngrams.word,
            np.log(np.minimum(probability, 1, out=probability), out=probability),
            np.log(backoff, out=backoff),
            expects_texts=list not in documents.forms,
        )

    def _score(self, X: Documents) -> tuple[Array, Array]:
        """Give each document's log-probability and its number of tokens."""
        model = self._fitted
        stream = Stream.of(model.analyzer, X, self, expects_texts=model.expects_texts)
        if isinstance(model, ArpaModel) and not model.knows_its_text:
            stream = stream._replace(batches=model.checking(stream.batches))

        def score(tokens: TokenStream) -> tuple[Array, Array, int]:
            return model.score(tokens), tokens.lengths, int((tokens.ids < 0).sum())

        results = (np.empty(0), np.empty(0), 0), *stream.scan(model.terms, score)
        logs, lengths, n_unknown = zip(*results, strict=True)
        n_words = np.concatenate(lengths)
        if isinstance(model, ArpaModel) and not model.knows_its_text:
            model.check_unknown(sum(n_unknown), int(n_words.sum()))
        return np.concatenate(logs), n_words + 1
