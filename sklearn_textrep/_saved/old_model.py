"""The model that an earlier release would have made, for an estimator saved with none.

Such an estimator needs no fit, so a trained model may depend on its rows. The model is
made at first use and not at load: a Tokenizer that is only a parameter is saved in the
same way, and its files may be gone.
"""

from copy import copy
from dataclasses import dataclass
from typing import Any

from .._core.records import Record, from_plain, to_plain
from .plain import Plain, Rewrites, rewritten


@dataclass(frozen=True, eq=False)
class OldModel(Record, kind="old_model"):
    version: int

    def __call__(self, estimator: Any) -> Any:
        """Make today's model, and take out what has changed since."""
        # A BertEncoder took the models that its fit now refuses.
        make = getattr(estimator, "_model_of_network", estimator._model_without_corpus)
        model = to_plain(make())
        for version in sorted(_BACK_TO, reverse=True):
            if version >= self.version:
                model = rewritten(model, _BACK_TO[version], estimator)
        return from_plain(model)


def _tokenizer_of(estimator: Any) -> Any:
    """Give the Tokenizer that an estimator is or has, or else None."""
    tokenizer = getattr(estimator, "tokenizer", estimator)
    return tokenizer if hasattr(tokenizer, "user_words") else None


def _bert_model_3(model: Plain, estimator: Any) -> Plain:
    """Of the lengths that a model's files state, only max_seq_length was followed."""
    if estimator.max_length == "auto":
        network = from_plain(model).network
        length = network.own_settings.max_seq_length or network.max_length
        model["max_length"] = min(int(length), network.n_positions)
    return model


def _analyzer_2(analyzer: Plain, estimator: Any) -> Plain:
    cutter, tokenizer = analyzer["cutter"], _tokenizer_of(estimator)
    if "keep_whole" in cutter:
        whole = getattr(tokenizer, "keep_whole", "auto")
        cutter |= {
            "keep_whole": () if isinstance(whole, str) else tuple(whole),
            "keeps_words_whole": False,
            "script_fold": "token_script",
            "untrimmed": (),
        }
    folds = {"punctuation": None, "token_simplified": "token_script"}
    return _with_folds(analyzer, folds, tokenizer)


def _with_folds(
    analyzer: Plain, changes: dict[str, str | None], tokenizer: Any
) -> Plain:
    """Rename or drop folds, and spell the user's words by those that are left."""
    cutter, normalizer = analyzer["cutter"], analyzer["normalizer"]
    for record, name in (cutter, "own_folds"), (normalizer, "folds"):
        record[name] = tuple(filter(None, (changes.get(f, f) for f in record[name])))
    if cutter.get("user_words") and tokenizer is not None:
        as_given = copy(tokenizer)
        as_given.user_frequencies = bool(tokenizer.user_frequencies)
        accents = from_plain(normalizer).without(cutter["own_folds"])
        respelt = from_plain(cutter).with_words(as_given._read_user_words())
        analyzer["cutter"] = to_plain(respelt.without_accents(accents))
    return analyzer


def _bert_model_2(model: Plain, estimator: Any) -> Plain:
    """What the model's files said of case was not followed."""
    if estimator.lowercase == "auto":
        model["lowercase"] = from_plain(model).network.lacks_capitals
    return model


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
    if analyzer["cutter"].get("method") == "auto":
        analyzer["cutter"] |= {"cuts_as_simplified": False, "splits_numbers": False}
        folds = dict.fromkeys(["lookalikes", "invisible", "compose"])
        analyzer = _with_folds(analyzer, folds, _tokenizer_of(estimator))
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
    3: {
        "bert_model": _bert_model_3,
        "dictionary_cutter": lambda cutter, _: cutter | {"vocabulary_words": ()},
        "pooling_model": lambda model, _: model | {"in_either_script": False},
    },
    2: {
        "bert_model": _bert_model_2,
        "analyzer": _analyzer_2,
        "respelt_terms": lambda old, _: {
            "record": "terms",
            "text": old["text"],
            "offsets": old["offsets"],
        },
        "elmo_model": _elmo_model_2,
        "keyword_model": _keyword_model_2,
        "pooling_model": lambda model, _: model | {"folds": (), "uses_parts": False},
        "wordpiece_cutter": lambda cutter, _: cutter | {"keeps_pieces": False},
        "vector_file": lambda file, _: file | {"record": "vector_file_2"},
    },
    1: {
        "analyzer": _analyzer_1,
        "keyword_model": _keyword_model_1,
        "bert_model": lambda model, _: model | {"strip_accents": False},
    },
}
