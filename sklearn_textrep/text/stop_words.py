"""Stop words: the built-in lists, and users' own."""

from collections.abc import Iterable
from os import PathLike
from typing import TypeAlias

from sklearn.feature_extraction.text import ENGLISH_STOP_WORDS

from .._validation import COLLECTION, NONE, Rule, check_strings, one_of
from .files import read_lines

StopWords: TypeAlias = str | Iterable[str] | PathLike[str]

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

STOP_WORDS = (
    NONE
    | one_of(*BUILT_IN)
    | COLLECTION
    | Rule("a pathlib.Path", lambda value: isinstance(value, PathLike))
)


def read_stop_words(stop_words: StopWords | None) -> tuple[str, ...] | None:
    if stop_words is None:
        return None
    words: Iterable[str]
    if isinstance(stop_words, str):
        words = BUILT_IN[stop_words]
    elif isinstance(stop_words, PathLike):
        words = [line for _, line in read_lines(stop_words)]
    else:
        words = check_strings("stop_words", stop_words)
    return tuple(sorted(set(words)))
