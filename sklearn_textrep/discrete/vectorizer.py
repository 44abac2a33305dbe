"""Fitting and transforming, the same for every sparse vectorizer."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, ClassVar, Self

import numpy as np
from numpy.typing import DTypeLike
from scipy import sparse
from sklearn.utils import check_array
from sklearn.utils.metaestimators import available_if

from .._core.caller import warn_of_setting
from .._core.resources import count_threads
from .._core.typing import Array, Documents, Matrix
from .._core.validation import DTYPE, InvalidInputError
from ..counting.rows import RowStack
from ..counting.vocabulary import (
    VOCABULARY_RULES,
    GivenTerms,
    Selection,
    VocabularyParameters,
)
from ..text.analysis import Analysis
from ..text.analyzer import Analyzer
from ..text.in_force import analyzer_in_force
from ..text.normalize import Normalizer
from ..text.options import TEXT_RULES, TextParameters
from ..text.read import check_not_wrapped
from ..text.stream import Stream
from ..text.terms import Terms
from ..words.scripts import SIMPLIFY, TABLES
from .accumulator import Accumulator
from .counts import TermFrequency
from .eli5_spans import Rename, weighted_spans
from .explanation import Explanation, explain_row
from .matrix import index_dtype, rows_of, to_dense, to_matrix
from .model import Recipe, TermModel, Weighting
from .sklearn_compat import SklearnVectorizer, with_vocabulary

# Above this many terms, a notebook's diagram does not make vocabulary_.
LARGE_VOCABULARY = 50_000


@dataclass(repr=False, eq=False, kw_only=True)
class Vectorizer(
    VocabularyParameters, TextParameters, SklearnVectorizer[TermModel | Accumulator]
):
    """Counts a corpus, chooses a vocabulary, and leaves the values to a Weighting.

    A subclass declares its own parameters, and overrides `_counts` or `_weighting`.
    """

    dtype: DTypeLike | None = None
    sparse_output: bool = True

    _rules = {
        **TEXT_RULES,
        **VOCABULARY_RULES,
        "dtype": DTYPE,
    }
    _first_use_fits = True
    _columns_are_terms: ClassVar[bool] = True

    def fit(self, X: Documents, y: object = None) -> Self:
        """Learn the vocabulary, and any weights, from the documents `X`."""
        recipe = self._recipe()
        stream = self._stream(recipe.analyzer, X, fits=True)
        self._model = recipe.fit(stream)[0]
        return self

    def fit_transform(self, X: Documents, y: object = None) -> Matrix:  # type: ignore[override]
        """Fit on the documents `X` and give their rows, reading them once."""
        recipe = self._recipe()
        stream = self._stream(recipe.analyzer, X, fits=True)
        model, corpus, column_of = recipe.fit(stream, recipe.weighting.reads)
        rows = rows_of(corpus, model, column_of, stream.n_threads)
        del corpus  # The pruned terms would stay in memory beside the matrix.
        matrix = self._assemble(model, rows)
        self._model = model
        return self._as_output(matrix, X)

    def partial_fit(self, X: Documents, y: object = None) -> Self:
        """Count one more batch. The result equals one `fit` on all the batches.

        Terms are pruned and ordered when a result is next asked for, so their columns
        can move between calls.
        """
        self._check_parameters()
        before = self._model
        accumulator = self._accumulator(before)
        recipe = self._recipe_with(accumulator.analyzer, accumulator.recipe.given)
        stream = self._stream(recipe.analyzer, X, fits=True, is_part=before is not None)
        batch = accumulator.count(stream)
        accumulator.add(batch, recipe, list in stream.forms)
        while accumulator is not before and not self._swap_model(before, accumulator):
            # Another thread's first batch came sooner, so this one joins it.
            before = self._model
            accumulator = self._accumulator(before)
            accumulator.add(batch, recipe, list in stream.forms)
        return self

    def transform(self, X: Documents) -> Matrix:
        """Give one row for each document in `X`."""
        model = self._usable_model()
        return self._as_output(self._assemble(model, self._rows(model, X)), X)

    def inverse_transform(self, X: Matrix) -> list[Array]:
        """Give, for each row of `X`, the terms whose entries are not zero."""
        model = self._usable_model()
        X = check_array(X, accept_sparse="csr", ensure_min_samples=0)
        if X.shape[1] != model.n_columns:
            raise InvalidInputError(
                f"X has {X.shape[1]:,} columns, but this {type(self).__name__} "
                f"gives {model.n_columns:,}."
            )
        matrix = sparse.csr_array(X, copy=True)
        matrix.sum_duplicates()
        matrix.eliminate_zeros()
        names = model.terms.names
        return split_rows(names[matrix.indices % len(names)], matrix.indptr)

    def get_feature_names_out(
        self, input_features: Sequence[str] | None = None
    ) -> Array:
        """Give the name of each column. `input_features` is not used."""
        model = self._usable_model()
        return model.weighting.column_names(model.terms)

    @available_if(lambda self: self._columns_are_terms)  # type: ignore[untyped-decorator]
    def explain(self, document: Any) -> Explanation:
        """Show what becomes of one document: its terms' weights, and what is left out.

        The result prints as a table, in a terminal and in a notebook, with the first 50
        items of each attribute. Its ``to_frame()`` gives all the rows to pandas.

        Parameters
        ----------
        document : str or list of str
            One document, as a row of ``transform``'s input. A list is its tokens.

        Returns
        -------
        explanation : object
            It has these attributes:

            - ``rows``: ``(term, count, idf, weight)`` for each term that has a column,
              heaviest first, ties by column. The weight is what ``transform`` gives.
              The IDF is None if the vectorizer uses none.
            - ``stop_words``: the stop words that were removed.
            - ``out_of_vocabulary``: the terms that were never seen, or were pruned.
            - ``truncated``: the tokens after the last position of
              ``OneHot(layout="position")``.
        """
        model = self._usable_model()
        if model.analyzer.cuts_words and not model.analyzer.takes_any_type:
            check_not_wrapped([document], is_fit=False)
        return explain_row(model, self._analyze(document))

    @available_if(lambda self: self._columns_are_terms)  # type: ignore[untyped-decorator]
    def get_doc_weighted_spans(
        self, doc: Any, feature_weights: Any, feature_fn: Rename | None = None
    ) -> Any:
        """Tell eli5 where a document's terms are. eli5 calls it to highlight them."""
        cuts_words = self._usable_model().analyzer.cuts_words
        return weighted_spans(
            self._analyze(doc), cuts_words, feature_weights, feature_fn
        )

    @property
    def vocabulary_(self) -> dict[str, int]:
        """Each term's index. The dict is built when first read."""
        return self._fitted.terms.mapping

    @vocabulary_.setter
    def vocabulary_(self, vocabulary: Mapping[str, int]) -> None:
        self._check_parameters()
        given, in_use = GivenTerms.as_columns(vocabulary), analyzer_in_force(self)
        new = self._model_of(given, in_use or self._analyzer(given))
        old = None if self._model is None else self._fitted
        self._model = with_vocabulary(old, new, is_fixed=self.vocabulary is not None)

    @property
    def fixed_vocabulary_(self) -> bool:
        """Whether the vocabulary was given, not learned."""
        return self._fitted.is_fixed

    # From the parameters to a recipe.

    def _recipe(self, **settled: Any) -> Recipe:
        self._check_parameters()
        given = self._given_terms()
        analyzer = self._analyzer(given, **settled)
        return self._matching_recipe(given, analyzer)

    def _recipe_with(self, analyzer: Analyzer, given: GivenTerms) -> Recipe:
        return Recipe(analyzer, given, self._selection(given), self._weighting(given))

    def _given_terms(self) -> GivenTerms:
        """Read the terms that are known before counting."""
        if self.vocabulary is None:
            return GivenTerms.of({}, is_fixed=False)
        return GivenTerms.as_columns(self.vocabulary)

    def _analyzer(self, given: GivenTerms, **settled: Any) -> Analyzer:
        return replace(self._text_options(), **settled).resolve_for_fit()

    def _matching_recipe(self, given: GivenTerms, analyzer: Analyzer) -> Recipe:
        """Under "auto", let a vocabulary match as user words do. Name what cannot."""
        prefixes = tuple(grams.prefix for grams in analyzer.grams if grams.prefix)
        # A term of characters is too short to show whether 著 stands for 着.
        folds = analyzer.normalizer.folds
        if_sure = Normalizer(
            tuple("token_script" if f == SIMPLIFY else f for f in folds)
        )

        def fold(term: str) -> str:
            if term in analyzer.special_tokens:
                return term
            return (if_sure if term.startswith(prefixes) else analyzer.normalizer)(term)

        if not given.is_fixed:
            return self._recipe_with(analyzer, given)
        terms = given.terms.folded(fold) if analyzer.folds_stop_words else given.terms
        names = [name for name in terms.strings() if self._is_word(name)]
        folded = list(map(fold, names))
        is_lost = terms.find(folded) != Terms.from_strings(names).ids_in(
            given.terms.table
        )
        if is_lost.any():
            lost = is_lost.argmax()
            name, form = names[lost], folded[lost]
            cause = "Upper case and the like are folded away"
            if (rival := terms.find([form])[0]) >= 0:
                cause = f"{name!r} and {terms.names[rival]!r} are one term once folded"
            warn_of_setting(
                f"{cause}, so {name!r} can never match. In vocabulary, write it once, "
                f"as {form!r}."
            )
        if stems := analyzer.cutter.stems:
            stems.check_match(Terms.from_strings(folded), "vocabulary")
        of_words = [grams for grams in analyzer.grams if grams.family == "words"]
        if of_words and analyzer.folds_stop_words:  # As it does under "auto".
            # The cutter reads both scripts itself.
            as_cut = analyzer.normalizer.without(TABLES)
            words = (
                as_cut(term)
                for term in self._terms_of_text(given)
                if not term.startswith(prefixes)
            )
            cutter = analyzer.cutter.with_terms(words, of_words[0].longest)
            analyzer = replace(analyzer, cutter=cutter)
        return self._recipe_with(analyzer, replace(given, terms=terms))

    def _terms_of_text(self, given: GivenTerms) -> list[str]:
        """Give the terms of a given vocabulary that are to be found in text."""
        return given.terms.strings()

    def _is_word(self, term: str) -> bool:
        """Tell whether to warn if this term of a given vocabulary cannot match."""
        return True

    def _selection(self, given: GivenTerms) -> Selection:
        counts = self._counts()
        return Selection.of(self, binary=counts.is_binary, dtype=counts.dtype)

    def _counts(self) -> TermFrequency:
        """Say what a count is. `max_features` ranks terms by the sum of these."""
        return TermFrequency("int64", "count")

    def _weighting(self, given: GivenTerms) -> Weighting:
        return self._counts()

    # The model in use.

    @property
    def _fitted(self) -> TermModel:
        model = super()._fitted
        if isinstance(model, Accumulator):
            return model.model(count_threads(self.n_jobs))
        return model

    def _needs_fit(self) -> bool:
        return self.vocabulary is None or self._learns_weights()

    def _learns_weights(self) -> bool:
        """Tell whether the values depend on the corpus, whatever the vocabulary."""
        return False

    def _usable_model(self) -> TermModel:
        """Give the model. As in scikit-learn, a given vocabulary needs no fit."""
        if self._model is None and self.vocabulary is not None:
            self._fit_on_use()
        return self._fitted

    def _model_without_corpus(self) -> TermModel:
        given = self._given_terms()
        return self._model_of(given, self._analyzer(given))

    def _model_of(self, given: GivenTerms, analyzer: Analyzer) -> TermModel:
        recipe = self._matching_recipe(given, analyzer)
        return replace(
            recipe.learn(recipe.counter().statistics())[0], is_complete=False
        )

    def _accumulator(self, model: TermModel | Accumulator | None) -> Accumulator:
        """Give the counts that `partial_fit` goes on from."""
        if model is None:
            return Accumulator(self._recipe(), saw_token_lists=False)
        if isinstance(model, Accumulator):
            return model
        is_untouched = model.is_fixed and not model.statistics.n_documents
        if not (model.is_complete or is_untouched):
            raise InvalidInputError(
                "partial_fit cannot go on from this fit, as the counts that it needs "
                "are gone: min_df, max_df or max_features dropped terms, or the "
                "vocabulary or IDF was set from outside. Start from a clone, and use "
                "partial_fit for every batch."
            )
        is_fixed = model.is_fixed
        given = GivenTerms.of(self.vocabulary_) if is_fixed else self._given_terms()
        given = replace(given, terms=model.terms) if is_fixed else given
        recipe = self._recipe_with(model.analyzer, given)
        return Accumulator(recipe, model.statistics, model.saw_token_lists)

    def _is_ready(self, attribute: str) -> bool:
        if not isinstance(self._model, TermModel):
            return False
        return attribute != "vocabulary_" or len(self._model.terms) <= LARGE_VOCABULARY

    # From documents to a matrix.

    def _stream(self, analyzer: Analyzer, X: Documents, **form: bool) -> Stream:
        return Stream.of(self._with_overrides(analyzer), X, self, **form)

    def _analyze(self, document: Any) -> Analysis:
        analyzer = self._usable_model().analyzer
        if "decode" not in self._overridden_steps():
            document, analyzer = analyzer.reader.decode(document), analyzer.for_text
        return self._with_overrides(analyzer).analyze(document)

    def _rows(self, model: TermModel, X: Documents) -> RowStack:
        stream = self._stream(model.analyzer, X, expects_texts=model.expects_texts)
        batches = stream.scan(model.terms, model.rows)
        return RowStack.of(batches, index_dtype(model.n_columns))

    def _assemble(self, model: TermModel, rows: RowStack) -> Matrix:
        weighting, n_threads = model.weighting, count_threads(self.n_jobs)
        matrix = to_matrix(rows, model.n_columns, weighting, n_threads)
        if not self.sparse_output:
            return to_dense(matrix, weighting.fill)
        if weighting.may_give_zeros:
            matrix.eliminate_zeros()
        return matrix


def split_rows(values: Array, offsets: Array) -> list[Array]:
    return np.split(values, offsets[1:-1]) if len(offsets) > 1 else []
