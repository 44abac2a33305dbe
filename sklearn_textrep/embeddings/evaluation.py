"""Scoring word vectors on similarity and analogy files. Case is ignored."""

import csv
import math
import re
from typing import NamedTuple

import numpy as np

from .._core.files import read_lines
from .._core.typing import Array, FilePath
from .._core.validation import InvalidInputError

_SCORE = r"[-+]?(\d+\.?\d*|\.\d+)(e[-+]?\d{1,2})?"
_INDEX_NAMES = "id", "index", "unnamed: 0"
_WORD_NAME = r"(word|w|term|词语?)[ _]?[12ab]"
_SCORE_NAME = r"score|sim|similarity|simlex999|rating|mean|human \(mean\)"


class Evaluation(NamedTuple):
    score: float
    n_used: int
    # Items with a word that has no vector.
    n_skipped: int


def score_similarities(words: list[str], units: Array, path: FilePath) -> Evaluation:
    from scipy.stats import spearmanr  # Slow to import.

    rows, pairs = _caseless_rows(words), _read_pairs(path)
    known = [
        (rows[a], rows[b], score) for a, b, score in pairs if {a, b} <= rows.keys()
    ]
    if len(known) < 2:
        raise InvalidInputError(
            f"{path} has fewer than two pairs whose words have vectors."
        )
    cosines = [float(units[a] @ units[b]) for a, b, _ in known]
    correlation = spearmanr(cosines, [score for *_, score in known]).statistic
    return Evaluation(float(correlation), len(known), len(pairs) - len(known))


def score_analogies(words: list[str], units: Array, path: FilePath) -> Evaluation:
    rows, questions = _caseless_rows(words), _read_questions(path)
    known = np.array([[rows[w] for w in q] for q in questions if set(q) <= rows.keys()])
    if not len(known):
        raise InvalidInputError(f"{path} has no question whose words all have vectors.")
    first_spelling = np.array([rows[word.lower()] for word in words])
    n_right = 0
    for block in np.array_split(known, math.ceil(len(known) * len(words) / 2**24)):
        a, b, c, answer = block.T
        scores = (units[b] - units[a] + units[c]) @ units.T
        for given in (a, b, c):
            scores[first_spelling == given[:, None]] = -np.inf
        is_right = first_spelling[scores.argmax(axis=1)] == answer
        n_right += int((is_right & np.isfinite(scores.max(axis=1))).sum())
    return Evaluation(n_right / len(known), len(known), len(questions) - len(known))


def _caseless_rows(words: list[str]) -> dict[str, int]:
    """Of several spellings the first counts, which is usually the commonest."""
    return {word.lower(): row for row, word in reversed(list(enumerate(words)))}


def _read_pairs(path: FilePath) -> list[tuple[str, str, float]]:
    lines = [(n, line) for n, line in read_lines(path) if not line.startswith("#")]
    text = "".join(line for _, line in lines)
    delimiter = next((mark for mark in "\t;," if mark in text), None)
    pairs = []
    names: list[str] = []
    for number, line in lines:
        cells = (
            next(csv.reader([line], delimiter=delimiter)) if delimiter else line.split()
        )
        cells = [cell.strip().lower() for cell in cells]
        filled = list(filter(None, cells))
        is_only_index = len(filled) == 1 and cells[0].isdecimal()
        if number == lines[0][0] and _are_column_names(filled):
            names = filled
        elif filled and not is_only_index:
            fields = _words_and_score(cells, names)
            if len(fields) != 3 or not re.fullmatch(_SCORE, fields[2]):
                raise InvalidInputError(
                    f"{path}, line {number}: expected two words and a score such as "
                    f"7.5, but found {line[:60]!r}. Among more columns, the score's "
                    "must be named 'score' in a header."
                )
            pairs.append((fields[0], fields[1], float(fields[2])))
    return pairs


def _words_and_score(cells: list[str], names: list[str]) -> list[str]:
    """Pick them from a row that may have an index and more columns."""
    fields = list(filter(None, cells))
    if not names:
        # Without a header, a fourth field may be a second number.
        has_index = len(fields) == 4 and fields[0].isdecimal()
        is_clear = has_index and not re.fullmatch(_SCORE, fields[2])
        return fields[1:] if is_clear else fields
    if len(names) == 3:
        cells = fields
    if len(cells) == len(names) + 1 and cells[0].isdecimal():
        cells = cells[1:]
    if len(cells) != len(names):
        return []
    row = [(n, c) for n, c in zip(names, cells, strict=True) if n not in _INDEX_NAMES]
    scores = [cell for name, cell in row if re.fullmatch(_SCORE_NAME, name)]
    words = [cell for name, cell in row if re.fullmatch(_WORD_NAME, name)]
    if len(words) != 2:
        words = [cell for name, cell in row if not re.fullmatch(_SCORE_NAME, name)][:2]
    if not scores and len(row) == 3:
        scores = [cell for name, cell in row if not re.fullmatch(_WORD_NAME, name)][-1:]
    return words + scores


def _are_column_names(fields: list[str]) -> bool:
    if fields == ["0", "1", "2"]:  # As pandas names columns that have no names.
        return True
    if len(fields) > 3 and re.fullmatch(_WORD_NAME, fields[0]):
        return True  # WordSim-353 numbers its raters' columns.
    not_a_name = r"[^a-z\u4e00-\u9fff]*\d.*|nan|inf|n/?a|null|none"
    return len(fields) >= 3 and not any(re.fullmatch(not_a_name, f) for f in fields[2:])


def _read_questions(path: FilePath) -> list[list[str]]:
    questions = []
    for number, line in read_lines(path):
        if not line.startswith((":", "#")):
            questions.append(line.lower().split())
            if len(questions[-1]) != 4:
                raise InvalidInputError(
                    f"{path}, line {number}: expected four words, not {line[:60]!r}."
                )
    return questions
