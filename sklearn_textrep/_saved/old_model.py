"""The model that an earlier release would have made, for an estimator saved with none.

Such an estimator needs no fit, so a trained model may depend on its rows. The model is
made at first use and not at load: a Tokenizer that is only a parameter is saved in the
same way, and its files may be gone.
"""

from dataclasses import dataclass
from typing import Any

from .._records import Record, from_plain, to_plain
from .plain import Plain, Rewrites, rewritten


@dataclass(frozen=True, eq=False)
class OldModel(Record, kind="old_model"):
    version: int

    def __call__(self, estimator: Any) -> Any:
        """Make today's model, and take out what has changed since."""
        model = to_plain(estimator._model_without_corpus())
        for version in sorted(_BACK_TO, reverse=True):
            if version >= self.version:
                model = rewritten(model, _BACK_TO[version], estimator)
        return from_plain(model)


def _tokenizer_of(estimator: Any) -> Any:
    """Give the Tokenizer that an estimator is or has, or else None."""
    tokenizer = getattr(estimator, "tokenizer", estimator)
    return tokenizer if hasattr(tokenizer, "user_words") else None


def _elmo_model_2(model: Plain, estimator: Any) -> Plain:
    cutter, tokenizer = model["analyzer"]["cutter"], _tokenizer_of(estimator)
    if "keep_symbols" in cutter and getattr(tokenizer, "keep_symbols", "") == "auto":
        cutter["keep_symbols"] = False
    return model


def _keyword_model_2(model: Plain, estimator: Any) -> Plain:
    cutter = model["analyzer"]["cutter"]
    if "keep_whole" in cutter:
        whole = {*cutter["keep_whole"], "number"}
        if "contraction" not in whole:
            whole.add("contraction_not_possessive")
        cutter["keep_whole"] = tuple(sorted(whole))
    return model


def _analyzer_1(analyzer: Plain, estimator: Any) -> Plain:
    cutter, normalizer = analyzer["cutter"], analyzer["normalizer"]
    if cutter.get("method") == "auto":
        folds, newer = normalizer["folds"], set(cutter["own_folds"]) - {"width"}
        normalizer["folds"] = tuple(fold for fold in folds if fold not in newer)
        # Only the accents, which come first, were taken from the user's words.
        fold = from_plain(normalizer | {"folds": folds[: folds.index("width")]})
        tokenizer = _tokenizer_of(estimator)
        entries = [] if tokenizer is None else tokenizer._read_user_words()
        words = ((fold(entry.word).strip(), entry.frequency) for entry in entries)
        cutter |= {
            "own_folds": ("width",),
            "user_words": tuple(pair for pair in words if pair[0]),
            "cuts_as_simplified": False,
            "splits_numbers": False,
        }
    return analyzer | {"folds_stop_words": False, "special_tokens": ()}


def _keyword_model_1(model: Plain, estimator: Any) -> Plain:
    """Stop words and symbols stayed among the tokens, for the model to refuse."""
    analyzer = model["analyzer"]
    cutter, [grams] = analyzer["cutter"], analyzer["grams"]["items"]
    if "keep_whole" in cutter:
        cutter["keep_whole"] = ()
        cutter["keep_symbols"] |= grams["longest"] > 1
    grams["family"] = "words"
    refused, analyzer["stop_words"] = analyzer["stop_words"] or (), None
    return model | {"stop_words": refused, "idf_in_either_script": False}


_BACK_TO: dict[int, Rewrites] = {
    2: {"elmo_model": _elmo_model_2, "keyword_model": _keyword_model_2},
    1: {
        "analyzer": _analyzer_1,
        "keyword_model": _keyword_model_1,
        "bert_model": lambda model, _: model | {"strip_accents": False},
    },
}
