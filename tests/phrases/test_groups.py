import copy
import io
import math
import pickle
import random
from enum import Enum

import numpy as np
import pytest
from support import REVIEWS

from sklearn_textrep import KeywordExtractor, plot_terms


def planted(rates, n=400):
    chance, noise = random.Random(0), [f"noise{i}" for i in range(300)]
    texts = [
        ", ".join(
            [
                *(p for p in rates if chance.random() < rates[p][i % 2]),
                *chance.sample(noise, 5),
            ]
        )
        for i in range(2 * n)
    ]
    return texts, np.arange(2 * n) % 2


def test_groups_find_phrases_that_are_planted_at_known_rates():
    rates = {
        "slow delivery": (0.4, 0.02),
        "隔音效果": (0.3, 0.1),
        "hotel": (0.9, 0.9),
        "friendly staff": (0.05, 0.3),
    }
    texts, groups = planted(rates)
    found = KeywordExtractor(20).extract_groups(iter(texts), groups)
    first, second = dict(found[0]), dict(found[1])
    assert list(first)[:2] == ["slow delivery", "隔音效果"]
    assert next(iter(second)) == "friendly staff"
    assert not first.keys() & second.keys()
    assert (first | second).get("hotel", 0) < 3
    inside, outside = (sum("隔音" in text for text in texts[i::2]) for i in (0, 1))
    prior = 200 * (inside + outside) / 801
    cells = np.array([[n + prior, 600 - n - prior] for n in (inside, outside)])
    odds = math.log(cells[0, 0] * cells[1, 1] / cells[0, 1] / cells[1, 0])
    assert first["隔音效果"] == pytest.approx(odds / math.sqrt((1 / cells).sum()))


def test_one_long_or_repeated_text_does_not_decide():
    texts, groups = planted({"slow delivery": (0.2, 0.02)}, 100)
    texts += ["long rant, " * 500, *["buy pills"] * 80]
    found = KeywordExtractor(None).extract_groups(texts, [*groups, *[0] * 81])
    assert found[0][0][0] == "slow delivery"
    assert not {"long rant", "buy pills"} & dict(found[0]).keys()


def test_a_negation_stays_with_its_phrase():
    texts = ["房间不干净", "床单，不干净", "不干净啊", "房间干净", "床单干净", "很干净"]
    found = KeywordExtractor().extract_groups(texts, ["bad"] * 3 + ["good"] * 3)
    assert found["bad"][0][0] == "不干净"


@pytest.mark.parametrize(
    ("groups", "message"),
    [
        ([0, 1], "8 documents and 2"),
        ([1] * 8, "two labels"),
        *((odd, "for each document") for odd in (3, set(range(8)), [[0], [1]] * 4)),
        (dict.fromkeys(range(8), 1), "for each document"),
    ],
)
def test_groups_that_cannot_be_compared(groups, message):
    with pytest.raises(ValueError, match=message):
        KeywordExtractor().extract_groups(REVIEWS, groups)


@pytest.mark.parametrize(
    "groups",
    [
        list(Enum("Mood", "bad good")),
        [("a", 1), 2],
        np.array(["2024-01-01", "2025-01-01"], "datetime64[ns]"),
        np.array([[3], [4]]),
    ],
)
def test_labels_of_any_type_are_the_keys(groups):
    found = KeywordExtractor().extract_groups(["tea", "rice"], groups)
    labels = groups.ravel() if isinstance(groups, np.ndarray) else groups
    assert [found[label][0][0] for label in labels] == ["tea", "rice"]


def test_a_missing_label_is_no_group():
    found = KeywordExtractor().extract_groups(
        ["tea", "rice", "", "!"], ["a", None, np.nan, "b"]
    )
    assert {label: list(dict(pairs)) for label, pairs in found.items()} == {
        "a": ["tea"],
        "b": [],
    }


@pytest.mark.parametrize("missing", [" ", np.datetime64("NaT"), np.timedelta64("NaT")])
def test_nat_and_a_blank_are_no_group(missing):
    found = KeywordExtractor().extract_groups(["tea", "rice", "ham"], [1, 2, missing])
    assert list(found) == [1, 2]


def test_groups_give_their_counts():
    texts = [
        "cold soup",
        "cold soup",
        "the cold soup",
        "rice",
        "a cold soup",
        "tea",
        "ham",
        "egg",
    ]
    found = KeywordExtractor(1).extract_groups(texts, ["<b>"] * 4 + ["good", None] * 2)
    [(phrase, score)] = found["<b>"]
    assert found.counts["<b>"] == [(phrase, score, 3, 3 / 4, 1, 1 / 4)]
    assert "&lt;b&gt;" in found._repr_html_()
    assert "3 (75%)" in found._repr_html_()
    pytest.importorskip("pandas")
    assert found.to_frame().iloc[0].to_dict() == {
        "group": "<b>",
        **found.counts["<b>"][0]._asdict(),
    }


def names(texts, groups):
    found = KeywordExtractor(None).extract_groups(texts, groups)
    return {group: [phrase for phrase, _ in pairs] for group, pairs in found.items()}


def numbered(*texts):
    """Give the texts, each with a number so that none is a copy."""
    return [f"{text}, {number}" for number, text in enumerate(texts)]


def test_a_part_gives_way_to_the_whole():
    texts = numbered(*["石锅拌饭"] * 5, *["direct debit"] * 8, "debit", "debit")
    found = names([*texts, *numbered(*["tea"] * 9)], [0] * 5 + [1] * 10 + [2] * 9)
    assert found == {0: ["石锅拌饭"], 1: ["direct debit"], 2: ["tea"]}


def test_a_footer_counts_once():
    footer = "Copyright Acme Corp. Privacy policy. Cookie settings. Careers"
    texts = [f"{dish}. {footer}" for dish in ["soup", "rice"] * 5] + ["Careers"]
    found = names(numbered(*texts, *["tea"] * 9), [0] * 11 + [1] * 9)[0]
    assert len([phrase for phrase in found if phrase in footer]) == 1
    assert {"soup", "rice"} < set(found)


def test_the_phrases_of_one_document_are_no_twins():
    assert set(names(["soup, rice", "tea"], [0, 1])[0]) == {"soup", "rice"}


def test_a_list_has_one_form_of_a_verb():
    texts = numbered(*["declined"] * 4, *["declining"] * 3, *["tea"] * 7)
    assert names(texts, [0] * 7 + [1] * 7)[0] == ["declined"]


def test_what_only_a_small_group_has_comes_first():
    texts = [*["contactless"] * 8, *["fix"] * 4, *["fix"] * 8, *["tea"] * 500]
    assert names(numbered(*texts), [0] * 12 + [1] * 508)[0] == ["contactless", "fix"]


def test_complaints_have_their_verdicts():
    texts = numbered(*["服务不好", "态度不好", "饭都凉了", "也凉了", "都洒了"] * 2)
    found = names([*texts, *numbered(*["服务，态度"] * 9)], [0] * 10 + [1] * 9)
    assert set(found[0]) == {"不好", "凉了", "洒了"}


def test_the_result_can_be_copied_and_changed():
    found = KeywordExtractor().extract_groups(["soup, rice", "tea"], [0, 1])
    for other in pickle.loads(pickle.dumps(found)), copy.deepcopy(found):
        assert (other, other.counts) == (found, found.counts)
    del found[0][0], found[1]
    assert [word in found._repr_html_() for word in ("soup", "rice", "tea")] == [
        word == found[0][0][0] for word in ("soup", "rice", "tea")
    ]


def test_the_plot_shows_the_counts():
    pyplot = pytest.importorskip("matplotlib.pyplot")
    texts = numbered(*["soup"] * 3, "tea", "soup", *["tea"] * 4)
    figure = plot_terms(KeywordExtractor().extract_groups(texts, [0] * 4 + [1] * 5))
    figure.savefig(io.BytesIO())
    pyplot.close(figure)
    ax = figure.axes[0]
    assert [bar.get_width() for bar in ax.patches] == [3 / 4, 1 / 5]
    assert [note.get_text() for note in ax.texts] == ["3 (75% vs 20%)"]


def test_ties_do_not_go_by_the_order_of_the_documents():
    texts = ["Pool, lift, a1", "pool, lift, a2", "gym, Spa, a3", "gym, spa, a4", "tea"]
    groups = [0, 0, 0, 0, 1]
    for step in (1, -1):
        found = KeywordExtractor().extract_groups(texts[::step], groups[::step])
        assert [phrase for phrase, _ in found[0]] == ["lift", "pool", "gym", "spa"]


def test_a_group_that_is_mostly_copies_has_their_phrase():
    texts = ["cold pool"] * 50 + ["slow lift"] * 2 + ["tasty food"] * 20
    found = KeywordExtractor().extract_groups(texts, [0] * 52 + [1] * 20)
    assert [(row.phrase, row.documents) for row in found.counts[0]] == [
        ("cold pool", 50)
    ]
