"""Which words jieba's HMM can make of the characters that the dictionary left."""

import numpy as np

from . import jieba_data

# A character begins a word, is in its middle, ends it, or is a single one.
_B, _M, _E, _S = map(jieba_data.STATES.index, "BMES")
_ROUNDING = 1e-9


def can_be_guessed(word: str) -> bool:
    """Tell whether some text makes the HMM join these two or more Han characters.

    The rest of a text bears on them only through the state before and the one after.
    """
    start, transition, emission = jieba_data.hidden_markov_model()
    emitted = emission[[ord(character) - jieba_data.FIRST_HAN for character in word]]
    states = [_B, *[_M] * (len(word) - 2), _E]
    as_word = emitted[range(len(word)), states].sum()
    as_word += transition[states[:-1], states[1:]].sum()
    at_the_end = np.array([0 if s in "ES" else -np.inf for s in jieba_data.STATES])
    for entering in start, transition[_E], transition[_S]:
        # The Viterbi algorithm: the best score of any path into each state.
        best = entering + emitted[0]
        for scores in emitted[1:]:
            best = (best[:, None] + transition).max(axis=0) + scores
        for leaving in at_the_end, transition[:, _B], transition[:, _S]:
            score = entering[_B] + as_word + leaving[_E]
            if score >= (best + leaving).max() * (1 + _ROUNDING):
                return True
    return False
