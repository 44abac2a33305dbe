"""A model that was read from an ARPA file.

Another program's file does not say how its text was cut, and text that is cut in
another way still gets a score. So this model looks out for the signs of that.
"""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from .._core.caching import cached_property
from .._core.caller import warn_of_data
from ..text.analyzer import Analyzer, Batch
from ..text.stream import Stream
from ..text.terms import Terms
from .arpa_reader import ArpaFile
from .arpa_tree import tree_of
from .backoff import BackoffModel
from .markers import FIRST_WORD, UNKNOWN, word_of
from .smoothing import ALMOST_ZERO

_WORDS_TO_TRY, _DOCUMENTS_TO_TRY = 5000, 100
# A few words are cut otherwise when they stand alone.
_TOLERATED_LOSS = 0.02


@dataclass(frozen=True, eq=False)
class ArpaModel(BackoffModel, kind="arpa_model"):
    # Whether the file gave the analyzer, so that there is nothing to look out for.
    knows_its_text: bool = False

    @classmethod
    def of(cls, file: ArpaFile, analyzer: Analyzer, knows_its_text: bool) -> Self:
        words = list(map(word_of, file.words))
        if len(set(words)) < len(words):  # So the codes in it are not ours.
            words = file.words
        order = len(file.levels)
        # A model of order 1 is written with an empty section of bigrams.
        while not len(file.levels[order - 1].words):
            if file.levels[order - 2].log_backoff.any():
                break
            order -= 1
        terms = Terms.from_strings(words)
        tree, arrays = tree_of(file, order)
        model = cls(analyzer, terms, order, *arrays, knows_its_text)
        vars(model)["_tree"] = tree  # Or the first score would build it again.
        # A user's callable is left alone: it may not expect a word as a document.
        if not (knows_its_text or analyzer.calls_users_code):
            model._check_settings()
        return model

    def history_of(self, context: Any) -> list[int]:
        ids = super().history_of(context)
        if isinstance(context, str) and not self.knows_its_text:
            self._check_text([context])
            self._check_most_known(ids.count(UNKNOWN), len(ids))
        return ids

    def checking(self, batches: Iterable[Batch]) -> Iterator[Batch]:
        for batch in batches:
            self._check_text(batch.documents[:_DOCUMENTS_TO_TRY])
            yield batch

    def check_unknown(self, n_unknown: int, n_tokens: int) -> None:
        self._check_most_known(n_unknown, n_tokens)
        if n_unknown and self._lacks_unknown:
            warn_of_data(
                "The ARPA file has no <unk>, so each unknown word has a probability "
                "of 1e-100, as in KenLM. That outweighs the rest of any score."
            )

    # These texts have no figures, so that Python shows each once.
    def _check_most_known(self, n_unknown: int, n_tokens: int) -> None:
        if 2 * n_unknown > n_tokens:
            warn_of_data(
                "Most tokens are not in the ARPA file. Cut the text as the model's "
                "own was cut, or give from_arpa the tokenizer or analyzer that does."
            )

    def _check_text(self, documents: Sequence[Any]) -> None:
        text = " ".join(
            d if isinstance(d, str) else " ".join(map(str, d)) for d in documents
        )
        if re.search("</?s>", text, re.IGNORECASE):  # Its case may have been folded.
            warn_of_data(
                "The text has <s> or </s>, which are not read as markers. The model "
                "adds both itself, so leave them out."
            )

    def _check_settings(self) -> None:
        """Warn if text cannot give the likeliest words under the analyzer."""
        nodes = np.flatnonzero((self.context == 0) & (self.word >= FIRST_WORD))
        nodes = nodes[np.argsort(-self.log_probability[nodes], kind="stable")]
        nodes = nodes[:_WORDS_TO_TRY]
        words = self.terms.take(self.word[nodes] - FIRST_WORD).strings()
        cuts = Stream.of(self.analyzer.for_text, words).term_lists()
        is_lost = np.array([cut != [w] for cut, w in zip(cuts, words, strict=True)])
        shares = np.exp(self.log_probability[nodes])
        if shares[is_lost].sum() > _TOLERATED_LOSS * shares.sum():
            lost = [words[i] for i in np.flatnonzero(is_lost)[:5]]
            warn_of_data(
                f"Under these settings no text gives the ARPA file's words {lost}. "
                "Give from_arpa the analyzer, tokenizer and lowercase with which the "
                "model's own text was prepared."
            )

    @cached_property
    def _lacks_unknown(self) -> bool:
        is_unknown = (self.context[1:] == 0) & (self.word[1:] == UNKNOWN)
        return bool(self.log_probability[1:][is_unknown][0] < np.log(ALMOST_ZERO / 2))
