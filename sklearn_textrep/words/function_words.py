"""The words at which a key phrase ends, and those that a search weighs lightly."""

from .stop_words import ACRONYMS, KEYWORD_STOP_WORDS

# scikit-learn's list has them, but they name things.
_CONTENT = (
    "amount bill bottom call co detail empty fire front full inc interest ltd mill "
    "mine name part side system thick thin top"
)
# Verbs of any text, which no tag tells from nouns in English.
_VERBS = """
add added adds allow allowed allows announced appear appeared appears ask asked asks
based began begin believe believed believes bring brought called calls came caused come
comes coming considered continue continued did does doing expect expected feel felt
finds following gave gets getting given gives goes going gone got happened having held
help helped include included includes including involved kept knew know known knows
left let like look looked looking looks make makes making mean means meant need needed
needs noted obtained presented propose proposed proposes provide provided provides
received remain remained remains reported require required requires said saw say saying
says seen sent set showed shown shows started taken takes taking tell think thinks
thought told took tried try trying turned use used uses using want wanted wants went
find happen happens keep keeps get give go put see show take
进行 可以 需要 具有 成为 认为 表示 提出 给出 采用 利用 使用 结合 得到 得出 表明 显示
发现 存在 包括 出现 开始 来 去 到 做 用 说 觉得 感觉
"""
_VAGUE = """
according actually ago away certain currently day days despite different earlier early
especially far finally just later likely lot lots maybe month months mr mrs ms near
nearly new people percent possible probably quite really recent recently seven simply
soon thing things today tomorrow usually various way ways week weeks year years
yesterday monday tuesday wednesday thursday friday saturday sunday
thousand million billion anymore
可能 能够 作为 基于 针对 知道 应该 本文 记者
时候 情况 有点 有些 结果 方面 根本 实在 只能 还会 总体
其实 居然 竟然 简直 确实 很 太 最 更 挺
"""
# How jieba's tags start for conjunctions, adverbs, particles, numerals and the like.
FUNCTION_TAGS = ("c", "d", "e", "f", "m", "o", "p", "q", "r", "t", "u", "y")
# Each is a verdict by itself, whatever its tag.
NOT_FUNCTION = frozenset(["不好", "不大", "不够"])
# They say little in a query, but "The Who" must be found. "no" and "not" say much.
_LIGHT = """
a about after all also am an and any anyone anything are as at be because been before
being between both but by can could did do does doing during each for from had has have
having he her here him his how i if in into is it its ll me might more most must my
of on once only or other our own re same she should so some someone something
such than that the their them then there these they this those through to too until ve
very was we were what when where which while who whom why will with would you your
"""
LIGHT_IN_SEARCH = frozenset(_LIGHT.split()).union(
    word for word in KEYWORD_STOP_WORDS if "'" in word
)

# A negation stays with the word that it denies, which would else say the opposite.
_NEGATIONS = (
    """
not no never cannot without hardly neither nor
dont doesnt didnt isnt wasnt cant wont
不 不是 不太 不大 不很 不够 不算 不怎么 不能 不会 不可 不再 不要 不想 不用 并不 毫不
从不 绝不 没 没有 没法 没能 没什么 从没 并未 从未 毫无 无 无法 非 并非 未
""".split()
    + [word for word in KEYWORD_STOP_WORDS if word.endswith("n't")]
)
# These may stand between the two, as in "not very clean" and "not a good idea".
_DEGREES = """
very so too that really quite particularly especially exactly entirely always even yet
at all a an the any as be been being longer
很 太 大 够 算 是 特别 非常 十分 那么 这么 怎么 什么 任何 再 会 能 给 有
""".split()
FUNCTION_WORDS = KEYWORD_STOP_WORDS.union(
    _VERBS.split(), _VAGUE.split(), _NEGATIONS
).difference(_CONTENT.split(), NOT_FUNCTION)
# What the rules for chunks need to know of a word. Of two roles, the later holds.
ROLES = {
    **dict.fromkeys(LIGHT_IN_SEARCH, "grammar"),
    **dict.fromkeys(_VERBS.split(), "verb"),
    **dict.fromkeys(_DEGREES, "degree"),
    **dict.fromkeys(_NEGATIONS, "negation"),
    **dict.fromkeys(ACRONYMS, "acronym"),
    **dict.fromkeys(["new", "first", "third"], "name start"),
    **dict.fromkeys("的地", "of degree"),
    "of": "of",
    "了": "particle",
    "up": "particle",
}
