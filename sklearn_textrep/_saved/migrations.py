"""From the state that an earlier release saved to today's, one format at a time.

A migration spells out what it makes, so that later defaults cannot change it.
"""

import re
from copy import copy
from itertools import chain
from typing import Any

import numpy as np

from .._core.records import from_plain, to_plain
from .compact import expanded
from .labelled import accumulator_3
from .old_model import OldModel
from .plain import Plain, Rewrites, rewritten
from .stemmer import stems_3, with_release_shown

FORMAT_VERSION = 4


def migrate_model(state: Plain, owner: object) -> Any:
    if "format_version" not in state:  # Format 1 saved an analyzer's bare fields.
        kind = "wordpiece_analyzer" if "pieces" in state else "analyzer"
        state = {"format_version": 1, "model": {"record": kind, **state}}
    model = expanded(state["model"])
    for version in range(state["format_version"], FORMAT_VERSION):
        model = rewritten(model, _FROM_FORMAT[version], owner)
    return model


def migrate_attributes(state: Plain, class_name: str) -> Plain:
    """Give an estimator's parameters, and what makes its model if it has none."""
    attributes, version = dict(state["attributes"]), state["format_version"]
    if version == FORMAT_VERSION:
        return attributes
    if "_model_builder" in attributes:
        builder = attributes["_model_builder"]
        attributes["_model_builder"] = rewritten(builder, {"stems": stems_3}, None)
    # Format 2 noted so that it had loaded an estimator of format 1.
    version = attributes.pop("_format", version)
    if state["model"] is None:
        attributes.setdefault("_model_builder", to_plain(OldModel(version)))
    for name in _GONE.get(class_name, ()):
        attributes.pop(name, None)
    return attributes if version > 2 else _attributes_2(attributes, class_name, version)


def _attributes_2(attributes: Plain, class_name: str, version: int) -> Plain:
    for name, default in _WERE_AUTO.get(class_name, {}).items():
        value = attributes.get(name)
        if type(value) is type(default) and value == default:
            attributes[name] = "auto"
    attributes = _WERE_FIXED.get(class_name, {}) | attributes
    words: Any = attributes.get("user_words")
    is_list = isinstance(words, list | tuple) and all(type(w) is str for w in words)
    if version == 1 and is_list and all("." in word for word in words):
        attributes["user_words"] = dict.fromkeys(words)  # They were not files' names.
    return attributes


_GONE = {"TextVectorizer": ["use_labels"], "SearchIndex": ["unknown_terms"]}
# Defaults that are now "auto". The saved model, or OldModel, has what they meant.
_WERE_AUTO = {
    "Tokenizer": {
        "keep_symbols": False,
        "script": "keep",
        "keep_whole": (),
        "user_frequencies": True,
    }
}
# What an estimator did before it had these parameters.
_WERE_FIXED: dict[str, Plain] = {
    "BertEncoder": {"truncate_dim": None},
    "KeywordExtractor": {"method": "tfidf"},
    "SentenceEncoder": {"precision": "stored"},
}


def _statistics_3(old: Plain, owner: object) -> Plain:
    """Any counts by class are left for the record that holds these."""
    if old.get("by_class") is None:
        old.pop("by_class", None)
    return old


def _term_model_3(old: Plain, owner: object) -> Plain:
    old["statistics"].pop("by_class", None)  # Its weights have what they gave.
    if old["is_fixed"]:  # Given terms show nothing of the stemmer.
        return old
    return with_release_shown(old, old["statistics"]["terms"])


def _matrix_part_3(old: Plain, owner: object) -> Plain:
    """An empty index's analyzers go to its steps. BM25 is indexed again when used."""
    # These modules import this one.
    from ..compose.steps import steps_of
    from ..discrete.bm25 import BM25
    from ..text.in_force import KeptAnalyzer, ours_in

    vectorizer, analyzers = old["vectorizer"], from_plain(old.pop("kept_analyzers", ()))
    for step, analyzer in zip(ours_in(vectorizer), analyzers, strict=False):
        if analyzer is not None and step._model is None:
            step._start_over(KeptAnalyzer(analyzer))
    if isinstance(steps_of(vectorizer)[-1], BM25):
        return {"record": "bm25_part", "vectorizer": vectorizer}
    old.pop("counts_unknown_terms", None)
    return old


def _without_format_2(old: Plain, owner: object) -> Plain:
    old.pop("format", None)
    return old


def _special_token_analyzer_2(old: Plain, owner: object) -> Plain:
    return _without_format_2(old, owner) | {"record": "analyzer"}


def _keyword_model_2(old: Plain, owner: object) -> Plain:
    """A pattern gave only its tokens, so phrases bridged what it left out."""
    cutter = old["analyzer"]["cutter"]
    if cutter["record"] == "pattern_cutter":
        findall = re.compile(cutter["pattern"]).findall
        old["analyzer"]["cutter"] = {"record": "callable_cutter", "function": findall}
    return old


def _fields(value: Any) -> Plain:
    return dict(value if isinstance(value, dict) else vars(value))


def _analyzer_1(old: Plain, owner: object) -> Plain:
    """Take the one record of format 1 apart into stages."""
    cutter = _cutter_1(old)
    accents = old["strip_accents"]
    folds = [f"{accents}_accents" if isinstance(accents, str) else accents]
    if cutter.get("method") == "auto":
        folds += ["width", "token_case" if old["lowercase"] else None]
    elif old["lowercase"]:
        folds.insert(1 if cutter["record"] == "wordpiece_cutter" else 0, "case")
    families = {
        "char": "characters",
        "char_nospace": "characters",
        "char_wb": "subwords",
    }
    unit = old["unit"] if isinstance(old["unit"], str) else "word"
    shortest, longest = old["ngram_range"]
    grams = {"family": families.get(unit, "words"), "shortest": shortest}
    return {
        "record": "analyzer",
        "reader": _fields(old["reader"]) | {"record": "reader"},
        "normalizer": {
            "record": "normalizer",
            "folds": tuple(fold for fold in folds if fold is not None),
            "preprocessor": old["preprocessor"],
        },
        "cutter": cutter,
        "stop_words": old["stop_words"],
        "grams": {
            "record": "tuple",
            "items": [{"record": "grams", **grams, "longest": longest}],
        },
    }


def _cutter_1(analyzer: Plain) -> Plain:
    unit, tokenizer = analyzer["unit"], analyzer["tokenizer"]
    if analyzer["record"] == "wordpiece_analyzer":
        names = "pieces", "unk_token", "special_tokens"
        return {"record": "wordpiece_cutter"} | {name: analyzer[name] for name in names}
    if callable(unit):
        return {"record": "callable_cutter", "function": unit, "takes_any_type": True}
    if unit != "word":
        return {"record": "rule_cutter", "method": unit}
    if callable(tokenizer):
        return {"record": "callable_cutter", "function": tokenizer}
    if isinstance(tokenizer, str):
        return {"record": "pattern_cutter", "pattern": tokenizer}
    cutter = {"method": "whitespace"} if tokenizer is None else _fields(tokenizer)
    if cutter["method"] in ("auto", "jieba"):
        folds = ("width",) if cutter["method"] == "auto" else ()
        return cutter | {"record": "dictionary_cutter", "own_folds": folds}
    return {"record": "rule_cutter", "method": cutter["method"]}


def _term_model_1(old: Plain, owner: object) -> Plain:
    old["weighting"] = old.pop("encoder")
    return old


def _keyword_model_1(old: Plain, owner: object) -> Plain:
    old["analyzer"] |= {"stop_words": None, "drops_spaces": True}
    return old


def _collection_1(old: Plain, owner: object) -> Plain:
    """Its one vectorizer becomes a part. Pending documents still wait for a refit."""
    documents = (*old["documents"], *chain.from_iterable(old["pending"]))
    part = {
        "record": "matrix_part",
        "vectorizer": old["vectorizer"],
        "vectors": old["vectors"],
        "slots": np.arange(len(old["documents"]), dtype=np.int64),
        "has_changed": bool(old["pending"]),
    }
    return {
        "record": "collection",
        "reader": old["reader"],
        "ids": range(len(documents)),
        "documents": documents,
        "parts": {"record": "tuple", "items": [part]},
        "next_number": len(documents),
    }


def _running_count_1(old: Plain, estimator: Any) -> Plain:
    """Build the recipe from the parameters of the last batch, which were saved."""
    plan, statistics = old["plan"], old["start"]
    given = from_plain(
        {
            "record": "given_terms",
            # The counts begin with them.
            "terms": from_plain(statistics["terms"]).take(
                np.arange(len(plan["given"]))
            ),
            "ids": np.array([id_ for _, id_ in plan["given"]], np.int32),
            "is_fixed": plan["is_fixed"],
        }
    )
    at_last_batch = copy(estimator)
    vars(at_last_batch).update(old["settings"])
    recipe = at_last_batch._recipe_with(from_plain(plan["analyzer"]), given)
    return {"record": "accumulator", "recipe": recipe, "start": statistics}


_FROM_FORMAT: dict[int, Rewrites] = {
    1: {
        "analyzer": _analyzer_1,
        "wordpiece_analyzer": _analyzer_1,
        "term_model": _term_model_1,
        "keyword_model": _keyword_model_1,
        "collection": _collection_1,
        "running_count": _running_count_1,
    },
    2: {
        "analyzer": _without_format_2,
        "special_token_analyzer": _special_token_analyzer_2,
        "dictionary_cutter": lambda old, _: old | {"script_fold": "token_script"},
        "keyword_model": _keyword_model_2,
        "matrix_part": _without_format_2,
        "vector_file": lambda old, _: old | {"record": "vector_file_2"},
        "sentence_model": lambda old, _: old | {"precision": "stored"},
    },
    3: {
        "stems": stems_3,
        "statistics": _statistics_3,
        "term_model": _term_model_3,
        "accumulator": accumulator_3,
        "matrix_part": _matrix_part_3,
    },
}
