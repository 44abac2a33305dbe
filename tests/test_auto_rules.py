"""The "auto" method equals a plain statement of its rules."""

import math
import random
import re
import unicodedata
from itertools import accumulate, groupby

import pytest
from support import corpus, new_jieba, random_text

from sklearn_textrep import BagOfWords, Tokenizer

HAN = re.compile("[\u4e00-\u9fd5]+")
IDEOGRAPH = "々〇〡-〩〸-〻\u3400-\u4dbf\u4e00-\u9fff\uf900-\ufaff\U00020000-\U0003ffff"
FULL_WIDTH = {0x3000: " "} | {code: code - 0xFEE0 for code in range(0xFF01, 0xFF5F)}
MARK = "".join(
    chr(code)
    for code in [*range(0x20000), *range(0xE0000, 0xE1000)]
    if unicodedata.category(chr(code)).startswith("M")
)
LETTER = rf"[^\W{IDEOGRAPH}]"
UNIT = re.compile(
    rf"(?P<word>[{IDEOGRAPH}]|{LETTER}(?:{LETTER}|[{MARK}]|(?<=\d)\.(?=\d))*)"
    r"|(?P<space>\s)"
    rf"|(?P<symbol>(?:[🇦-🇿]{{2}}|.)(?:[{MARK}🏻-🏿]|\u200d[^\w\s{IDEOGRAPH}])*)"
)


def caseless(text):
    folded = text.translate(FULL_WIDTH)
    return "".join(character.lower()[0] for character in folded).replace("ς", "σ")


class PlainAuto:
    def __init__(self, user_words=(), hmm=True, keep_symbols=False):
        self.jieba, self.hmm, self.keep_symbols = new_jieba(), hmm, keep_symbols
        for word in user_words:
            self.jieba.add_word(word)
        words = self.jieba.FREQ
        mixed = [word for word in words if words[word] and not HAN.fullmatch(word)]
        self.phrases = {caseless(word): words[word] for word in [*mixed, *user_words]}
        self.phrases = {k: n for k, n in self.phrases.items() if not HAN.fullmatch(k)}

    def __call__(self, text):
        text = text.translate(FULL_WIDTH)
        units = list(UNIT.finditer(text))
        tokens = []
        for is_han, steps in groupby(self.route(units), lambda step: step[0] == "han"):
            if is_han:
                run = "".join(piece for _, piece in steps)
                tokens += self.jieba.lcut(run, HMM=self.hmm)
            else:
                kept = ("word", "phrase", "symbol" if self.keep_symbols else "")
                tokens += [piece for kind, piece in steps if kind in kept]
        return tokens

    def route(self, units):
        """Give the likeliest steps over whole units. Exact sums make ties real."""
        best = {len(units): (0, 0, None, None)}
        for start in reversed(range(len(units))):
            best[start] = max(
                (self.cost(frequency) + best[end][0], end, kind == "phrase", kind)
                for end, kind, frequency in self.steps_from(units, start)
            )
        start = 0
        while start < len(units):
            _, end, _, kind = best[start]
            yield kind, "".join(unit[0] for unit in units[start:end])
            start = end

    def cost(self, frequency):
        return round(1e9 * math.log(frequency)) - round(
            1e9 * math.log(self.jieba.total)
        )

    def steps_from(self, units, start):
        pieces = accumulate(unit[0] for unit in units[start : start + 16])
        steps = []
        for end, piece in enumerate(pieces, start + 1):
            if HAN.fullmatch(piece) and self.jieba.FREQ.get(piece):
                steps.append((end, "han", self.jieba.FREQ[piece]))
            elif caseless(piece) in self.phrases:
                steps.append((end, "phrase", self.phrases[caseless(piece)]))
        if not any(kind == "han" for _, kind, _ in steps):
            is_han = HAN.fullmatch(units[start][0])
            steps.append((start + 1, "han" if is_han else units[start].lastgroup, 1))
        return steps


@pytest.mark.parametrize(
    "settings",
    [
        {},
        {"hmm": False, "keep_symbols": True},
        {
            "user_words": [
                "green tea",
                "𠮷的",
                "😀",
                "+ #",
                ".the",
                "天气真",
                "a是",
                "ΟΔΟΣ好",
            ]
        },
        {"user_words": ["tea,", "is/a"], "keep_symbols": True},
    ],
)
def test_random_text(settings):
    rng = random.Random(3)
    plain, tokenizer = PlainAuto(**settings), Tokenizer(**settings)
    lowercased = BagOfWords(tokenizer=tokenizer).build_analyzer()
    for _ in range(1500):
        text = random_text(rng)
        expected = plain(text)
        assert tokenizer(text) == expected, text
        assert lowercased(text) == [token.lower() for token in expected], text


@pytest.mark.slow
@pytest.mark.parametrize(
    "name", ["zh_shopping", "zh_thucnews_titles", "en_20newsgroups"]
)
def test_real_text(name):
    plain, texts = PlainAuto(), [text[:400] for text in corpus(name)[:1500]]
    assert Tokenizer().transform(texts) == [plain(text) for text in texts]
