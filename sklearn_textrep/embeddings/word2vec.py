"""Word2vec."""

from collections.abc import Iterator
from dataclasses import KW_ONLY, dataclass

import numpy as np

from .._core.progress import with_progress
from .._core.resources import count_threads, map_in_threads
from .._core.typing import Array, Counts, FilePath, Ids
from .._core.validation import NONE, InvalidInputError, integer, number, one_of
from .._kernels.embeddings.word2vec import Trainer
from ..text.options import TEXT_RULES
from .corpus import END_OF_DOCUMENT, Corpus
from .input_rows import InputRows, with_words_of
from .lanes import aligned_zeros
from .trainer import VectorTrainer
from .vector_file import VectorFile, source_of
from .word_vectors import VECTORS, VectorTable, WordVectors, named_folds

_FEWEST_EPOCHS = 5
# subsample="auto" thins the words that are above both this share and this count.
_FREQUENT_SHARE, _FREQUENT_COUNT = 0.001, 10
_WORDS_IN_A_JOB = 50_000
# The learning rate falls linearly, and ends at this fraction of its first value.
_FINAL_RATE = 0.004
# Negative samples are drawn in proportion to their counts raised to this power.
_NOISE_POWER = 0.75


def keep_probabilities(counts: Counts, subsample: float | str) -> Array:
    """Give the chance that each occurrence of a word is trained on."""
    if isinstance(subsample, str):
        # In a few sentences every word has a large share, and none would be trained.
        subsample = max(_FREQUENT_SHARE, _FREQUENT_COUNT / int(counts.sum()))
    if not subsample:
        return np.ones(len(counts), np.float32)
    rarity = subsample * counts.sum() / counts
    chances: Array = np.minimum(np.sqrt(rarity) + rarity, 1)
    return chances.astype(np.float32)


def split_into_jobs(text: Ids) -> Iterator[Ids]:
    """Split the text between documents. Only one longer than a job is cut inside."""
    while len(text):
        ends = np.flatnonzero(text[:_WORDS_IN_A_JOB] == END_OF_DOCUMENT)
        size = ends[-1] + 1 if len(ends) else _WORDS_IN_A_JOB
        yield text[:size]
        text = text[size:]


@dataclass(repr=False, eq=False)
class Word2Vec(VectorTrainer):
    """Learn word vectors by predicting nearby words, and pool them for each document.

    Parameters
    ----------
    architecture : {"skipgram", "cbow"}, default="skipgram"
        Skip-gram predicts a word from each of its neighbours, and CBOW from their
        mean. CBOW is faster, and skip-gram better on small corpora and rare words.
    window : int, default=5
        The farthest that a neighbour may be, on each side.
    negative : int, default=5
        The number of negative samples: random words to tell the true word from.
    epochs : int or "auto", default="auto"
        The number of passes over the corpus. ``"auto"`` makes enough of them to train
        on 5 million words, but from 5 to 100.
    subword_range : (int, int), default=None
        The shortest and longest character n-gram that is trained as in fastText, so
        that any word has a vector. Try (1, 3) for Chinese and (3, 6) for English.
        None takes the range of `initial_vectors`, if they have subwords.
    initial_vectors : path, WordVectors or gensim's KeyedVectors, default=None
        Vectors to go on from. Their other words are kept as they are.
    learning_rate : float, default=0.025
        The rate at the start. It falls to almost zero by the end.
    subsample : float or "auto", default="auto"
        Words above about this share of the corpus are skipped at random. 0 keeps all.
        ``"auto"`` is 0.001, or the share of 10 words if that is more.
    n_components : int, default=100
        The number of dimensions.
    min_count : int or "auto", default="auto"
        Words that occur less often are removed before windows are formed. ``"auto"``
        is 1, and 1 more for each 100,000 words of the corpus, up to 5.
    max_features : int, default=None
        Keeps only this many of the most frequent terms.
    pooling : {"mean", "idf", "max"}, default="mean"
        How a document's word vectors become one: their mean, their mean weighted by
        IDF, or the maximum in each dimension.
    random_state : int or RandomState, default=None
        With a seed and one thread, each fit gives the same vectors.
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
    vectors_ : WordVectors
        The word vectors.

    See Also
    --------
    GloVe : Word vectors from counts of neighbours.
    PretrainedVectors : Rows from word vectors that were trained elsewhere.

    Notes
    -----
    Each word w has an input vector v(w) and an output vector u(w). `vectors_` holds
    the input vectors. For each word w of the corpus, training takes a gradient step
    to lower the negative-sampling loss (Mikolov, Sutskever et al., 2013):

        loss(w, h) = -log sigmoid(u(w) · h) - sum over n of log sigmoid(-u(n) · h)
        sigmoid(x) = 1 / (1 + exp(-x))

    The vector h stands for the neighbours c of w (Mikolov, Chen et al., 2013):

        skip-gram:  sum over c of loss(w, v(c))
        CBOW:       loss(w, mean over c of v(c))

    The paper's skip-gram predicts the neighbours from the word. Every pair occurs in
    both orders, so the pairs are the same. In CBOW, each neighbour takes the whole
    step of the mean.

    The words n are `negative` random words, drawn in proportion to ``count ** 0.75``.
    A draw of w itself is dropped. For speed, all neighbours of a word share one draw
    (Ji et al., 2019), and in CBOW three words in a row do.

    Each window reaches a random distance from 1 to `window`, so near words count more.
    Before windows are formed, a word that makes up a share f of the corpus is kept
    with the probability

        min(sqrt(subsample / f) + subsample / f, 1)

    With `subword_range`, v(w) is the mean of the word's own vector and those of the
    n-grams of "<w>", and each of them takes the whole step (Bojanowski et al., 2017).

    N-grams share rows by their hashes, so a word of which none was seen is unknown, or
    by chance gets an arbitrary vector.

    The words of `initial_vectors` are folded as in `PretrainedVectors`, and kept up to
    `max_features`. Of their subwords, those in the new corpus's words are kept, unless
    `subword_range` differs. The output vectors start afresh.

    References
    ----------
    - T. Mikolov, K. Chen, G. Corrado and J. Dean (2013). "Efficient Estimation of
      Word Representations in Vector Space". arXiv:1301.3781.
    - T. Mikolov, I. Sutskever, K. Chen, G. Corrado and J. Dean (2013). "Distributed
      Representations of Words and Phrases and their Compositionality".
      arXiv:1310.4546.
    - S. Ji, N. Satish, S. Li and P. Dubey (2019). "Parallelizing Word2Vec in Shared
      and Distributed Memory". doi:10.1109/TPDS.2019.2904058.
    - P. Bojanowski, E. Grave, A. Joulin and T. Mikolov (2017). "Enriching Word Vectors
      with Subword Information". arXiv:1607.04606.

    Examples
    --------
    >>> from sklearn_textrep import Word2Vec
    >>> model = Word2Vec(n_components=8, random_state=0)
    >>> model.fit_transform(["国足爱吃海参", "我爱吃面条"]).shape
    (2, 8)
    >>> "海参" in model.vectors_
    True
    """

    architecture: str = "skipgram"
    _: KW_ONLY
    window: int = 5
    negative: int = 5
    learning_rate: float = 0.025
    subsample: float | str = "auto"
    subword_range: tuple[int, int] | None = None
    initial_vectors: FilePath | WordVectors | None = None

    _rules = {
        "architecture": one_of("skipgram", "cbow"),
        "negative": integer(1, 1000),
        "subword_range": NONE | TEXT_RULES["ngram_range"],
        "initial_vectors": NONE | VECTORS,
        "subsample": number(0, 1) | one_of("auto"),
    }

    def _reaches_pruned_words(self) -> bool:
        return self.subword_range is not None or self.initial_vectors is not None

    def _initial_table(self) -> VectorTable | None:
        if self.initial_vectors is None:
            return None
        source = source_of(self.initial_vectors)
        table = source.load() if isinstance(source, VectorFile) else source
        if (width := table.values.shape[1]) != self.n_components:
            raise InvalidInputError(
                f"initial_vectors have {width} dimensions, but n_components is "
                f"{self.n_components}. Set n_components={width}."
            )
        return table

    def _train(self, corpus: Corpus, generator: np.random.Generator) -> VectorTable:
        counts, initial = corpus.statistics.term_frequency, self._initial_table()
        subword_range = self.subword_range
        if subword_range is None and initial and initial.subwords:
            subword_range = initial.subwords.shortest, initial.subwords.longest
        inputs = InputRows(
            corpus.statistics.terms,
            subword_range,
            (self.n_components, self._padded_width()),
            generator,
        )
        if initial is not None:
            inputs.start_from(initial, named_folds(corpus.analyzer))
        trainer = Trainer(
            inputs.rows,
            aligned_zeros(len(counts), self._padded_width()),
            keep_probabilities(counts, self.subsample),
            counts**_NOISE_POWER,
            self.window,
            self.negative,
            self.architecture == "cbow",
            inputs.pieces,
        )
        jobs = list(split_into_jobs(corpus.text))
        n_epochs = self._n_epochs(corpus, _FEWEST_EPOCHS)
        total = n_epochs * len(corpus.text)

        def rate(n_done: int) -> float:
            return self.learning_rate * (1 - (1 - _FINAL_RATE) * n_done / total)

        def schedule() -> Iterator[tuple[Ids, float, float, int]]:
            n_done = 0
            for _ in range(n_epochs):
                for text in jobs:
                    seed = int(generator.integers(2**63))
                    yield text, rate(n_done), rate(n_done + len(text)), seed
                    n_done += len(text)
                self._check_not_diverged(inputs.rows)

        def train(job: tuple[Ids, float, float, int]) -> int:
            trainer.train(*job)
            return len(job[0])

        sizes = map_in_threads(train, schedule(), count_threads(self.n_jobs))
        sum(with_progress(sizes, self.verbose, total, "words", int))
        table = inputs.table()
        return (
            table
            if initial is None
            else with_words_of(table, initial, self.max_features)
        )
