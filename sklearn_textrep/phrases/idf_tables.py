"""The IDF of keywords: learned from a corpus, jieba's own, or read from a file."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Self

import numpy as np

from .._core.caching import load_once
from .._core.files import read_lines
from .._core.records import Record
from .._core.references import Stamp
from .._core.typing import Array, FilePath
from .._core.validation import InvalidInputError
from ..counting.statistics import Statistics
from ..discrete.tfidf import inverse_document_frequency
from ..text.analyzer import Analyzer
from ..text.normalize import Fold, Normalizer
from ..text.terms import Terms
from ..words import jieba_data


@dataclass(frozen=True, eq=False)
class IdfTable(Record, kind="idf_table"):
    terms: Terms
    # One for each term, and last the value for a term that is not listed.
    values: Array

    @classmethod
    def learn(cls, counted: Statistics) -> Self:
        if not counted.n_documents:
            raise InvalidInputError(
                "There are no documents to learn the IDF from. Pass a corpus, or set "
                "idf='jieba'."
            )
        counted = counted.take(counted.terms.sort(np.arange(len(counted.terms))))
        frequency = np.append(counted.document_frequency, 0)
        idf = inverse_document_frequency(
            frequency, counted.n_documents, "sklearn", True
        )
        return cls(counted.terms, idf)

    @classmethod
    def with_median(cls, table: Mapping[str, float]) -> Self:
        values = np.fromiter(table.values(), float)
        median = np.sort(values)[len(values) // 2]
        return cls(Terms.from_strings(table), np.append(values, median))

    def look_up(self, terms: Terms, in_either_script: bool) -> Array:
        ids = terms.ids_in(self.terms.table)
        if in_either_script:
            unlisted = np.flatnonzero(ids < 0)
            ids[unlisted] = self.terms.find(terms.take(unlisted).simplified())
        return self.values[ids]


@load_once(2)
def jieba_idf(lowercase: bool) -> IdfTable:
    text = jieba_data.read_bytes(jieba_data.IDF_TABLE).decode()
    fields = (text.lower() if lowercase else text).split()
    pairs = zip(fields[::2], map(float, fields[1::2]), strict=True)
    return IdfTable.with_median(dict(pairs))


def read_idf_file(path: FilePath, normalizer: Normalizer) -> IdfTable:
    """Read lines of "term idf", and spell the terms as the text will be spelt."""
    try:
        return _read_once(Stamp.of(path), normalizer.folds)
    except FileNotFoundError as error:
        raise FileNotFoundError(
            f"idf={path!r} is read as a path, and there is no such file. The other "
            "choices are 'corpus' and 'jieba'."
        ) from error


@load_once(2)
def _read_once(stamp: Stamp, folds: tuple[Fold, ...]) -> IdfTable:
    table, fold = {}, Normalizer(folds)
    for number, line in read_lines(stamp.path):
        *words, field = line.split()
        try:
            value = float(field) if words else math.nan
        except ValueError:
            value = math.nan
        if not math.isfinite(value):
            raise InvalidInputError(
                f"{stamp.path}, line {number}: {line!r} should be a term, a space and "
                "its IDF, as in '海参 9.5'."
            )
        table[fold(" ".join(words))] = value
    if not table:
        raise InvalidInputError(
            f"{stamp.path} is empty. It must have a term and its IDF a line."
        )
    return IdfTable.with_median(table)


def table_of(idf: IdfTable | str, analyzer: Analyzer) -> IdfTable:
    """Give a model's table. A string is the checksum of jieba's."""
    if isinstance(idf, IdfTable):
        return idf
    jieba_data.check_unchanged(idf, jieba_data.IDF_TABLE)
    return jieba_idf(analyzer.normalizer.lowercases)
