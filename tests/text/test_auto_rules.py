"""The "auto" method equals a plain statement of its rules."""

import math
import random
import re
import unicodedata
from functools import cache
from itertools import accumulate, groupby, pairwise

import pytest
from support import corpus, new_jieba, random_text

from sklearn_textrep import BagOfWords, Tokenizer
from sklearn_textrep._core.unicode import (
    DOUBTFUL,
    MORE_SIMPLIFIED,
    RADICALS,
    SIMPLIFIED,
)

HAN = re.compile("[\u4e00-\u9fd5]+")
IDEOGRAPH = "々〇〡-〩〸-〻\u3400-\u4dbf\u4e00-\u9fff\uf900-\ufaff\U00020000-\U0003ffff"
FULL_WIDTH = {0x3000: " "} | {code: code - 0xFEE0 for code in range(0xFF01, 0xFF5F)}
FORMS = SIMPLIFIED | MORE_SIMPLIFIED
ONLY_SIMPLIFIED = {
    c for c in map(chr, SIMPLIFIED.values()) if not c.encode("big5", "ignore")
}
MARK = "".join(
    chr(code)
    for code in [*range(0x20000), *range(0xE0000, 0xE1000)]
    if unicodedata.category(chr(code)).startswith("M")
)
LETTER = rf"[^\W_{IDEOGRAPH}]"
IN_WORD = rf"(?:{LETTER}|[_{MARK}])"
POSSESSIVE = rf"'[sS](?!{IN_WORD})"
THOUSANDS = r"(?:(?<=(?<!\d)(?<!\d\.)\d)|(?<=(?<!\d)(?<!\d\.)\d\d)"
THOUSANDS += r"|(?<=(?<!\d)(?<!\d\.)\d\d\d)),(?=\d{3}(?!\d))"
NUMBER = rf"{THOUSANDS}|(?<=\d)%(?!{IN_WORD})"
CONTRACTION = rf"'(?=(?!\d){LETTER})"
JOINS = {"number": NUMBER, "contraction": CONTRACTION}
INVISIBLE = "\xad\u034f\u061c\u180e\u200c\u200e\u200f\ufeff\u202a\u202b\u202c\u202d"
INVISIBLE += "\u202e\u2060\u2061\u2062\u2063\u2064\u2066\u2067\u2068\u2069"


def unit_pattern(keep_whole):
    joins, dropped = f"|{NUMBER}|(?!{POSSESSIVE}){CONTRACTION}", POSSESSIVE
    if keep_whole != "auto":
        joins, dropped = "".join(f"|{JOINS[kind]}" for kind in keep_whole), "(?!)"
    return re.compile(
        rf"(?P<word>(?P<han>[{IDEOGRAPH}])|{LETTER}(?:{LETTER}|[{MARK}]|(?<=\d)\.(?=\d)"
        rf"|_(?=_?{LETTER}){joins})*+)"
        rf"(?P<dropped>(?(han)(?!..')){dropped})?"
        r"|(?P<space>\s)"
        rf"|(?P<symbol>(?:[🇦-🇿]{{2}}|.)(?:[{MARK}🏻-🏿]|\u200d[^\w\s{IDEOGRAPH}])*)"
    )


def is_invisible(character, before):
    if character == "\u200b":
        unspaced = [("\u0e00", "\u0eff"), ("\u1000", "\u109f"), ("\u1780", "\u17ff")]
        return not any(first <= before <= last for first, last in unspaced)
    if character == "\u200d":
        return before.isalnum() or before == "_" or "\u0900" <= before <= "\u0dff"
    if "\ufe00" <= character <= "\ufe0f":
        return "\u3400" <= before <= "\u9fff"
    return character in INVISIBLE or "\U000e0100" <= character <= "\U000e01ef"


def folded(text):
    text = re.sub("[•‧・]", "·", text.replace("’", "'"))
    text = text.translate(FULL_WIDTH)
    letter = r"(?=[\0-\u02af\u0370-\u052f])[^\W\d_]"
    ending = r"(?ai:s|t|d|m|ll|re|ve)(?!`|(?=[\0-\u052f])\w)"
    text = re.sub(f"(?<={letter})(?:[‘ʼ´](?={letter})|`(?={ending}))", "'", text)
    text = text.translate(RADICALS)
    text = re.sub("[ﬀ-ﬆ]", lambda match: unicodedata.normalize("NFKC", match[0]), text)
    kept = (c for before, c in pairwise(" " + text) if not is_invisible(c, before))
    return unicodedata.normalize("NFC", "".join(kept))


def simplify(text):
    """A doubtful character changes where that puts it in a commoner word.

    In Simplified text that word is not rare, and overlaps no other. In any other text,
    著 in no word is the particle.
    """
    words = jieba_words()

    def is_certain(text, start, at, end):
        edges = [start] * (0 < start < at) + [end] * (at + 1 < end < len(text))
        overlaps = any(words.get(text[edge - 1 : edge + 1]) for edge in edges)
        return words.get(text[start:end], 0) >= 10 and not overlaps

    def commonest(text, at, is_strict=False):
        spans = (
            (s, s + n) for n in (2, 3, 4) for s in range(max(at - n + 1, 0), at + 1)
        )
        spans = [(a, b) for a, b in spans if b <= len(text)]
        spans = [
            (a, b) for a, b in spans if not is_strict or is_certain(text, a, at, b)
        ]
        return max((words.get(text[a:b], 0) for a, b in spans), default=0)

    is_simplified = text == text.translate(FORMS) and bool(ONLY_SIMPLIFIED & set(text))
    text = text.translate(FORMS)
    for at, character in enumerate(text):
        other = text[:at] + character.translate(DOUBTFUL) + text[at + 1 :]
        if other == text or text[at - 1 : at + 1] == "所著":
            continue
        as_written = commonest(text, at)
        may_be_particle = character == "著" and HAN.fullmatch(text[at - 1 : at])
        if commonest(other, at, is_simplified) > as_written or (
            may_be_particle and not (as_written or is_simplified)
        ):
            text = other
    return text


@cache
def jieba_words():
    return new_jieba().FREQ


def caseless(text):
    plain = text.translate(FULL_WIDTH)
    return "".join(character.lower()[0] for character in plain).replace("ς", "σ")


@cache
def mixed_words():
    """Give the dictionary's words that are not wholly Chinese."""
    words = jieba_words()
    return [word for word in words if words[word] and not HAN.fullmatch(word)]


class PlainAuto:
    def __init__(
        self,
        user_words=(),
        hmm=True,
        keep_symbols=False,
        script="keep",
        keep_whole="auto",
    ):
        self.jieba, self.hmm, self.keep_symbols = new_jieba(), hmm, keep_symbols
        self.script, self.unit = script, unit_pattern(keep_whole)
        self.is_default = keep_whole == "auto"
        self.keeps_numbers = keep_whole == "auto" or "number" in keep_whole
        user_words = [simplify(word) for word in user_words]
        for word in user_words:
            self.jieba.add_word(word)
        words = self.jieba.FREQ
        self.phrases = {caseless(w): words[w] for w in [*mixed_words(), *user_words]}
        self.phrases = {k: n for k, n in self.phrases.items() if not HAN.fullmatch(k)}
        self.starts = {p[:n] for p in self.phrases for n in range(1, len(p) + 1)}
        self.after_numbers = {caseless(w) for w in user_words if w[0].isalpha()}

    def __call__(self, text):
        """Cut the Simplified form, and write the tokens in the script asked for."""
        if self.keeps_numbers:  # A Chinese comma ends a number, as another symbol does.
            text = re.sub("(?<![０-９])，", "\ue000", text)
            return [token.replace("\ue000", ",") for token in self.cut(text)]
        return self.cut(text)

    def cut(self, text):
        text = folded(text)
        simplified = simplify(text)
        written = text if self.script == "keep" else simplified
        kept = ("han", "word", "phrase", "symbol" if self.keep_symbols else "")
        tokens, start = [], 0
        for kind, piece in self.pieces(simplified):
            if kind in kept:
                tokens.append(written[start : start + len(piece)])
            start += len(piece)
        return tokens

    def pieces(self, text):
        route = self.without_possessives(self.route(list(self.units(text))), text)
        for is_han, steps in groupby(route, lambda step: step[0] == "han"):
            if is_han:
                run = "".join(piece for _, piece in steps)
                yield from (("han", word) for word in self.jieba.cut(run, HMM=self.hmm))
            else:
                yield from steps

    def without_possessives(self, route, text):
        """A phrase loses its 's as a word does, even if it ends in a symbol."""
        at, blank_until = 0, 0
        for kind, piece in route:
            is_blank, at = at < blank_until and kind != "phrase", at + len(piece)
            yield "space" if is_blank else kind, piece
            may_drop = self.is_default and kind == "phrase" and not HAN.match(piece[-1])
            if may_drop and re.match(POSSESSIVE, text[at:]):
                blank_until = at + 2

    def units(self, text):
        """Give (text, kind). A leading number is a unit if a user word follows."""
        units = []
        for match in self.unit.finditer(text):
            end = match.start("dropped") if match["dropped"] else match.end()
            units.append(
                (match.start(), end, "word" if match["word"] else match.lastgroup)
            )
            units += [(end, match.end(), "space")] if match["dropped"] else []
        ends = {end for _, end, _ in units}
        for start, end, kind in units:
            number = re.match(r"\d[\d.,]*+(?=.)", text[start:end])
            at = start + (number.end() if number else 0)
            if number and any(
                caseless(text[at : at + len(word)]) == word and at + len(word) in ends
                for word in self.after_numbers
            ):
                yield from [(number[0], "word"), (text[at:end], "word")]
            else:
                yield text[start:end], kind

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
            # jieba's table also holds the start of each word.
            if piece not in self.jieba.FREQ and caseless(piece) not in self.starts:
                break
            if HAN.fullmatch(piece) and self.jieba.FREQ.get(piece):
                steps.append((end, "han", self.jieba.FREQ[piece]))
            elif caseless(piece) in self.phrases:
                steps.append((end, "phrase", self.phrases[caseless(piece)]))
        if not any(kind == "han" for _, kind, _ in steps):
            is_han = HAN.fullmatch(units[start][0])
            steps.append((start + 1, "han" if is_han else units[start][1], 1))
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
        {"user_words": ["mg", "mmol/L", "鐵路這個", "过后的"], "script": "simplified"},
        {"user_words": ["_a", "a's"], "keep_whole": []},
        {"user_words": ["mg"], "keep_whole": ["number", "contraction"]},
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


def test_every_character_that_a_fold_changes():
    codes = [*range(0x3400), *range(0xF900, 0x10000), *range(0x1D100, 0x1D200)]
    codes += [*range(0x2F800, 0x2FA20), *range(0xE0000, 0xE0200)]
    texts = [f"{before}{chr(code)}" for code in codes for before in "e\u1112人"]
    tokens = Tokenizer(keep_symbols=True).transform(texts)
    for text, cut in zip(texts, tokens, strict=True):
        assert "".join(cut) == "".join(folded(text).split()), ascii(text)


@pytest.mark.parametrize("keep_symbols", [False, True])
def test_the_joints_of_words_at_any_place_in_ascii_text(keep_symbols):
    rng, plain = random.Random(0), PlainAuto(keep_symbols=keep_symbols)
    pieces = [*"a 1 12 ,000 ' 's 'S s t ll re _ __ % . , `".split(), " "]
    texts = ["".join(rng.choices(pieces, k=rng.randint(0, 120))) for _ in range(600)]
    tokenizer, expected = Tokenizer(keep_symbols=keep_symbols), list(map(plain, texts))
    assert tokenizer.transform(texts) == list(map(tokenizer, texts)) == expected


@pytest.mark.slow
@pytest.mark.parametrize(
    "name", ["zh_shopping", "zh_thucnews_titles", "zh_hant_drcd", "en_20newsgroups"]
)
def test_real_text(name):
    plain, texts = PlainAuto(), [text[:400] for text in corpus(name)[:1500]]
    assert Tokenizer().transform(texts) == [plain(text) for text in texts]
