"""Fitting and transforming, the same for every discrete transformer."""

import warnings
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import replace
from functools import partial
from typing import Any, ClassVar, Self

import numpy as np
from scipy import sparse
from sklearn.base import TransformerMixin
from sklearn.utils import check_array

from .._base import Estimator
from .._resources import Result, count_threads, map_in_threads
from .._typing import Array, Documents, Ids, Matrix
from .._validation import BOOLEAN, DTYPE, InvalidInputError, Rule
from ..text.analyzer import Analyzer, TokenStream
from ..text.counting import CountedCorpus, Rows, Statistics, TermCounter
from ..text.options import TEXT_RULES
from ..text.steps import AnalysisSteps
from ..text.terms import Terms
from .matrix import Block, check_output_format, stack_rows, to_dense
from .model import Encoder, TermModel
from .running import Plan, RunningCount
from .vocabulary import VOCABULARY_RULES, Selection, columns_of, read_vocabulary

# Above this, vocabulary_ is built only if the user asks for it.
LARGE_VOCABULARY = 50_000


class TermTransformer(
    AnalysisSteps, TransformerMixin, Estimator[TermModel | RunningCount]
):
    """Counts a corpus, chooses a vocabulary, and leaves the values to an Encoder."""

    _rules: ClassVar[Mapping[str, Rule]] = {
        **TEXT_RULES,
        **VOCABULARY_RULES,
        "binary": BOOLEAN,
        "dtype": DTYPE,
        "sparse_output": BOOLEAN,
    }
    vocabulary: Any
    sparse_output: bool
    n_jobs: int | None
    verbose: bool

    def fit(self, X: Documents, y: object = None) -> Self:
        """Learn the vocabulary, and any weights, from the documents `X`."""
        self._model = self._fit(X, keep=None)[0]
        return self

    def fit_transform(self, X: Documents, y: object = None) -> Matrix:  # type: ignore[override]
        """Fit on the documents `X` and give their rows, reading them once."""
        check_output_format(self)
        model, corpus, column_of = self._fit(X, self._block_type())
        columns = corpus.by_thread(column_of)
        counted = corpus.blocks[::-1]
        del corpus

        def to_block(item: tuple[int, Rows | TokenStream]) -> Block:
            thread, part = item
            column_of = None if model.is_fixed else columns[thread]
            if model.is_complete and isinstance(part, Rows):
                # Sorting can wait until it is weighed, and the cache serves both.
                return Block.of(part, partial(model.rows, column_of=column_of))
            return Block.of(model.rows(part, column_of))

        # Each part is let go as soon as it has been used.
        parts = (counted.pop() for _ in range(len(counted)))
        blocks = list(map_in_threads(to_block, parts, count_threads(self.n_jobs)))
        result = self._assemble(model, blocks)
        self._model = model
        return result

    def partial_fit(self, X: Documents, y: object = None) -> Self:
        """Count one more batch. The result equals one `fit` on all the batches.

        Terms are pruned and ordered when a result is next asked for, so their columns
        can move between calls.
        """
        self._check_parameters()
        running = self._running_count()
        names = self._rules.keys() - TEXT_RULES.keys() - {"vocabulary"}
        settings = {
            name: vars(self)[name] for name in sorted(names & vars(self).keys())
        }
        running.add(self._count_corpus(running.plan, X).statistics, settings)
        self._model = running
        return self

    def transform(self, X: Documents) -> Matrix:
        """Give one row for each document in `X`."""
        model = self._usable_model()
        check_output_format(self)
        return self._assemble(model, self._blocks(model, X))

    def inverse_transform(self, X: Matrix) -> list[Array]:
        """Give, for each row of `X`, the terms whose entries are not zero."""
        matrix = sparse.csr_array(self._check_rows(X), copy=True)
        matrix.sum_duplicates()
        matrix.eliminate_zeros()
        names = self._usable_model().terms.names
        return split_rows(names[matrix.indices % len(names)], matrix.indptr)

    def get_feature_names_out(
        self, input_features: Sequence[str] | None = None
    ) -> Array:
        """Give the name of each column. `input_features` is not used."""
        return self._usable_model().terms.names.copy()

    @property
    def vocabulary_(self) -> dict[str, int]:
        """Each term's index. The dict is built when first read."""
        return self._fitted.terms.mapping

    @vocabulary_.setter
    def vocabulary_(self, vocabulary: Mapping[str, int]) -> None:
        self._check_parameters()
        model = self._model_without_corpus(self._terms_by_column(vocabulary))
        if self._model is not None and len(self._fitted.terms) == len(model.terms):
            model = replace(model, encoder=self._fitted.encoder)  # Keeps the IDF.
        self._model = replace(model, is_fixed=self.vocabulary is not None)

    @property
    def fixed_vocabulary_(self) -> bool:
        """Whether the vocabulary was given, not learned."""
        return self._fitted.is_fixed

    def _encoder(self, statistics: Statistics, given: Mapping[str, int]) -> Encoder:
        """Give the encoder for a vocabulary. `given` is the user's, or is empty."""
        raise NotImplementedError

    def _selection(self) -> Selection:
        raise NotImplementedError

    def _block_type(self) -> type[Rows | TokenStream]:
        """Say what the encoder needs of a document: its counts, or their order too."""
        return Rows

    def _given_vocabulary(self) -> dict[str, int]:
        """Read the terms that are known before counting, in the order of their ids."""
        return {} if self.vocabulary is None else self._terms_by_column(self.vocabulary)

    def _analyzer_for(self, given: Mapping[str, int]) -> Analyzer:
        analyzer = self._resolve_analyzer()
        if analyzer.lowercase:
            _warn_of_upper_case(given)
        return analyzer

    def _plan(self) -> Plan:
        self._check_parameters()
        given = self._given_vocabulary()
        return self._plan_for(self._analyzer_for(given), given)

    def _plan_for(self, analyzer: Analyzer, given: Mapping[str, int]) -> Plan:
        first_seen = vars(self).get("vocabulary_order") == "first_seen"
        is_fixed = self.vocabulary is not None
        return Plan(analyzer, tuple(given.items()), is_fixed, first_seen)

    def _in_use(self, plan: Plan) -> Plan:
        analyzer = self._with_overrides(plan.analyzer)
        return plan if analyzer is plan.analyzer else replace(plan, analyzer=analyzer)

    def _count_corpus(
        self, plan: Plan, X: Documents, keep: type[Rows | TokenStream] | None = None
    ) -> CountedCorpus:
        return self._in_use(plan).count(
            X, keep, count_threads(self.n_jobs), self.verbose
        )

    def _fit(
        self, X: Documents, keep: type[Rows | TokenStream] | None
    ) -> tuple[TermModel, CountedCorpus, Ids]:
        plan = self._plan()
        corpus = self._count_corpus(plan, X, keep)
        model, column_of = self._learn(plan, corpus.statistics)
        return model, corpus, column_of

    def _running_count(self) -> RunningCount:
        model = self._model
        if isinstance(model, RunningCount):
            return model
        if model is None:
            plan = self._plan()
            return RunningCount(plan, plan.counter().statistics())
        is_untouched = model.is_fixed and not model.statistics.n_documents
        if not (model.is_complete or is_untouched):
            raise ValueError(
                "partial_fit cannot go on from this fit, as the counts that it needs "
                "are gone: min_df, max_df or max_features dropped terms, or the "
                "vocabulary or IDF was set from outside. Start from a clone, and use "
                "partial_fit for every batch."
            )
        given = self.vocabulary_ if model.is_fixed else self._given_vocabulary()
        return RunningCount(self._plan_for(model.analyzer, given), model.statistics)

    def _learn(self, plan: Plan, counted: Statistics) -> tuple[TermModel, Ids]:
        """Give the model for a corpus, and the column of each term counted."""
        analyzer, is_fixed = plan.analyzer, plan.is_fixed
        if is_fixed:
            ids, kept = np.arange(len(counted.terms), dtype=np.int32), counted
        elif not counted.n_documents:
            raise ValueError(
                "The vocabulary is empty: there are no documents. If X is a "
                "generator, it may have been read already."
            )
        else:
            ids = self._selection().choose(counted, analyzer)
            kept = counted.take(ids)
        is_complete = len(ids) == len(counted.terms)
        encoder = self._encoder(kept, dict(plan.given))
        model = TermModel(analyzer, kept, encoder, is_fixed, is_complete)
        return model, columns_of(ids, len(counted.terms))

    @property
    def _fitted(self) -> TermModel:
        model = super()._fitted
        if not isinstance(model, RunningCount):
            return model

        def learn(plan: Plan, counted: Statistics) -> TermModel:
            as_it_was = object.__new__(type(self))
            vars(as_it_was).update(vars(self) | dict(model.settings))
            return as_it_was._learn(plan, counted)[0]

        return model.finished(learn)

    def _usable_model(self) -> TermModel:
        """Give the model. As in scikit-learn, a given vocabulary needs no fit."""
        if self._model is None and self.vocabulary is not None:
            self._check_parameters()
            self._model = self._model_without_corpus(self._given_vocabulary())
        return self._fitted

    def _model_without_corpus(self, given: Mapping[str, int]) -> TermModel:
        terms = Terms.from_strings(given)
        statistics = TermCounter(terms, is_fixed=True).statistics()
        encoder = self._encoder(statistics, given)
        return TermModel(self._analyzer_for(given), statistics, encoder, True, False)

    def _scan(
        self, model: TermModel, X: Documents, use: Callable[[TokenStream], Result]
    ) -> list[Result]:
        """Give what `use` makes of each batch's stream of the vocabulary's ids."""
        analyzer, table = self._with_overrides(model.analyzer), model.terms.table
        results = map_in_threads(
            lambda batch: use(analyzer.scan(batch, table, grow=False)),
            analyzer.batches(X, self.verbose),
            count_threads(self.n_jobs),
        )
        return list(results)

    def _blocks(self, model: TermModel, X: Documents) -> list[Block]:
        return self._scan(model, X, lambda stream: Block.of(model.rows(stream)))

    def _assemble(self, model: TermModel, blocks: list[Block]) -> Matrix:
        encoder, n_threads = model.encoder, count_threads(self.n_jobs)
        matrix = stack_rows(blocks, model.n_columns, encoder, n_threads)
        if not self.sparse_output:
            return to_dense(matrix, encoder.fill)
        if encoder.may_give_zeros:
            matrix.eliminate_zeros()
        return matrix

    def _check_rows(self, X: Matrix) -> Matrix:
        n_columns = self._usable_model().n_columns
        X = check_array(X, accept_sparse="csr", ensure_min_samples=0)
        if X.shape[1] != n_columns:
            raise ValueError(
                f"X has {X.shape[1]:,} columns, but this {type(self).__name__} "
                f"gives {n_columns:,}."
            )
        return X

    @staticmethod
    def _terms_by_column(vocabulary: Iterable[str]) -> dict[str, int]:
        mapping = read_vocabulary(vocabulary)
        for column, index in enumerate(mapping.values()):
            if index != column:
                raise InvalidInputError(
                    f"vocabulary has no term with the index {column}. Its indices "
                    f"must be 0 to {len(mapping) - 1}, each once."
                )
        return mapping

    def _is_ready(self, attribute: str) -> bool:
        if not isinstance(self._model, TermModel):
            return False
        return attribute != "vocabulary_" or len(self._model.terms) <= LARGE_VOCABULARY


def split_rows(values: Array, offsets: Array) -> list[Array]:
    return np.split(values, offsets[1:-1]) if len(offsets) > 1 else []


def _warn_of_upper_case(terms: Iterable[str]) -> None:
    term = next((term for term in terms if term != term.lower()), None)
    if term is not None:
        warnings.warn(
            f"Upper case characters are in the vocabulary, as in {term!r}, but "
            "lowercase=True, so such terms can never match.",
            stacklevel=2,
        )
