"""Scoring word vectors on similarity and analogy files. Case is ignored."""

import math
import re
from typing import NamedTuple

import numpy as np

from .._core.files import read_lines
from .._core.typing import Array, FilePath
from .._core.validation import InvalidInputError
from ..words.list_files import is_number, read_list, role_of

_SCORE = r"[-+]?(\d+\.?\d*|\.\d+)(e[-+]?\d{1,2})?"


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
    header, rows = read_list(path)
    columns = _pair_columns(header.cells) if header else []
    pairs = []
    for row in rows:
        cells = row.cells or [row.line]
        if row.line.startswith("#") or (cells[0].isdecimal() and not any(cells[1:])):
            continue
        if header:
            cells = (
                [] if any(cells[len(header.cells) :]) else [cells[c] for c in columns]
            )
        else:
            cells = cells if cells[1:] else cells[0].split()
            # A fourth cell may be a row's number, or else a second score.
            if len(cells) == 4 and cells[0].isdecimal() and not is_number(cells[2]):
                cells = cells[1:]
        if (
            len(cells) != 3
            or not all(cells)
            or not re.fullmatch(_SCORE, cells[2].lower())
        ):
            raise row.error(
                f"expected two words and a score such as 7.5, but found "
                f"{row.cells[:6]}. Among more columns, the score's must be named "
                "'score' in a header."
            )
        pairs.append((cells[0].lower(), cells[1].lower(), float(cells[2])))
    return pairs


def _pair_columns(names: list[str]) -> list[int]:
    """Give the places of the two words and of the score."""
    roles = {at: role_of(name) for at, name in enumerate(names)}
    roles = {at: role for at, role in roles.items() if role != "index"}
    scores = [at for at in roles if roles[at] == "score"]
    words = [at for at in roles if roles[at] == "word"]
    if len(words) != 2:
        words = [at for at in roles if at not in scores][:2]
    return words + (scores or [at for at in roles if at not in words])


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
