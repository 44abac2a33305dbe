"""Stop words: the built-in lists, and users' own."""

from collections.abc import Iterable, Iterator
from itertools import product
from os import PathLike
from typing import TypeAlias

from sklearn.feature_extraction.text import ENGLISH_STOP_WORDS

from .._core.caller import warn_of_setting
from .._core.files import UNAMBIGUOUS_PATH, words_and_files
from .._core.typing import FilePath
from .._core.validation import COLLECTION, NONE, one_of
from .scripts import in_both_scripts
from .word_files import read_word_file

StopWords: TypeAlias = FilePath | Iterable[FilePath]

# Function words only. Negations (不, 没, 无, 别), words of degree (很, 太) and of
# contrast (但是, 却) are left out of it, as they turn or weigh what a sentence says.
_CHINESE_BY_KIND = {
    "particles": "的 地 得 之 了 着 过 所 等 等等 似的 的话",
    "endings": "吗 呢 吧 啊 呀 哇 啦 嘛 么 哦 喔 嗯 呗",
    "persons": "我 你 您 他 她 它 咱 我们 你们 他们 她们 它们 咱们 自己 大家",
    "pointers": "这 那 此 其 该 各 每 某 这个 那个 这些 那些 这里 那里 这儿 那儿 这样 "
    "那样 这么 那么 这种 那种 其中 其他 其它 一个 一些 一种 个 些",
    "questions": "谁 哪 什么 怎么 怎样 哪个 哪些 哪里 如何 为什么",
    "prepositions": "在 于 从 自 向 往 对 把 被 给 为 以 由 按 跟 对于 关于 由于 为了 "
    "根据 按照 通过 至于",
    "conjunctions": "和 与 及 或 并 而 且 则 以及 或者 并且 而且 因为 所以 因此 于是 "
    "如果 然后 从而 以便",
    "light verbs and adverbs": "是 有 就 都 也 还 又 再 将 已 已经 正在 就是 即 便",
}
BUILT_IN: dict[str, frozenset[str]] = {
    "english": ENGLISH_STOP_WORDS,
    "chinese": frozenset(" ".join(_CHINESE_BY_KIND.values()).split()),
}
BUILT_IN["chinese+english"] = BUILT_IN["chinese"] | BUILT_IN["english"]

# What a tokenizer that cuts at an apostrophe leaves of "don't", "we'll" and the like.
_STUBS = (
    "aren couldn didn doesn don hadn hasn haven isn ll re shouldn ve wasn weren wouldn"
)
_CONTRACTED = {
    "n't": "ai are ca could did do does had has have is might must need sha should was "
    "were wo would",
    "'ll 'd 've 're 'm": "i you he she it we they that there who what could should "
    "would might must",
    "'s": "he she it that there here who what where how let",
}
_IN_FULL = {"ai": "am", "ca": "can", "sha": "shall", "wo": "will"}
KEYWORD_STOP_WORDS = BUILT_IN["chinese+english"].union(
    _STUBS.split(),
    *(
        map("".join, product(stems.split(), endings.split()))
        for endings, stems in _CONTRACTED.items()
    ),
)
# In capitals these are more often names than stop words.
ACRONYMS = {"it", "us", "who"}

STOP_WORDS = NONE | one_of(*BUILT_IN) | COLLECTION | UNAMBIGUOUS_PATH


def read_stop_words(
    stop_words: StopWords | None, takes_names: bool = False
) -> tuple[str, ...] | None:
    """Give the words. If a list `takes_names`, it may name built-in lists or files."""
    if stop_words is None:
        return None
    if isinstance(stop_words, str) and stop_words in BUILT_IN:
        return tuple(sorted(BUILT_IN[stop_words]))
    words: list[str]
    files: list[FilePath]
    if isinstance(stop_words, str | PathLike):
        words, files = [], [stop_words]
    else:
        words, files = words_and_files("stop_words", stop_words, takes_names)
    if words and BUILT_IN.keys() >= set(words):
        if takes_names:
            words = [word for name in words for word in BUILT_IN[name]]
        else:
            warn_of_setting(
                f"stop_words={words} removes those very words, as in scikit-learn. For "
                f"the built-in lists, write stop_words={'+'.join(sorted(words))!r}."
            )
    elif takes_names and (names := sorted(BUILT_IN.keys() & set(words))):
        warn_of_setting(
            f"In stop_words, {names} stand among other words, so they are taken as "
            "words and not as built-in lists. To add words to a list, write "
            f"[*BagOfWords(stop_words={names[0]!r}).get_stop_words(), ...]. To mean "
            f"the word itself, write {names[0].capitalize()!r}."
        )
    words += [entry.word for path in files for entry in read_word_file(path, "stop")]
    return tuple(sorted(set(words)))


def in_any_case(words: Iterable[str]) -> set[str]:
    cased = {case(word) for word in words for case in (str.capitalize, str.upper)}
    return {*words, *(cased - set(map(str.upper, ACRONYMS)))}


def spellings(word: str, script_fold: str) -> Iterator[str]:
    """Give the forms in which a folded stop word may stand among a text's tokens."""
    forms = {word, word.replace("’", "'"), word.replace("'", "’")}
    if word.isascii():  # The cut drops the apostrophe of 'll, and the stop of etc.
        forms |= {form.lstrip("'’").rstrip(".") for form in forms}
    else:
        forms.update(in_both_scripts(word, script_fold))
    return filter(None, forms)


def with_contractions(words: set[str]) -> set[str]:
    """Add the contractions of stop words, such as "you're".

    "don't" needs "not" as well as "do", so that a list which keeps negations keeps it.
    """
    endings = ["ll", "re", "ve", "d", "m", *{"t"} & words]
    stems = {word for word in words if word.isascii()}
    if "not" in words:
        verbs = _CONTRACTED["n't"].split()
        stems |= {f"{verb}n't" for verb in verbs if _IN_FULL.get(verb, verb) in words}
    return words | stems | set(map("'".join, product(stems, endings)))
