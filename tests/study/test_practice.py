from collections import Counter
from dataclasses import replace

import pytest

from ebbtide.study.deck import Card
from ebbtide.study.practice import draw_paper
from ebbtide.study.questions import Examiner

FORWARD = [Card(str(n), f"{n} squared", str(n * n)) for n in range(30)]
CARDS = FORWARD + [Card(card.item, card.answer, card.question, cue="backward") for card in FORWARD]
EXAMINER = Examiner(CARDS)


def test_a_seed_fixes_the_paper():
    # A paper's `p` is NaN, which from Python 3.13 on makes a dataclass unequal to its own copy.
    first, again, other = (repr(draw_paper(EXAMINER, CARDS, seed=seed)) for seed in (1, 1, 0))
    assert first == again != other


def test_each_fact_comes_up_once_and_formats_share_the_paper():
    paper = draw_paper(EXAMINER, CARDS, 100)
    assert sorted(int(question.item) for question in paper) == list(range(30))
    assert Counter(question.format for question in paper) == {"recall": 10, "choice": 10, "true_false": 10}


def test_suspended_cards_are_left_out():
    cards = [FORWARD[0], *(replace(card, suspended=True) for card in FORWARD[1:])]
    assert [question.item for question in draw_paper(EXAMINER, cards)] == ["0"]


@pytest.mark.parametrize("answer", ["a very long definition " * 4, r"\(x^2\) and "])
def test_an_answer_that_is_unfair_to_type_is_typed_only_if_no_other_format_is_allowed(answer):
    cards = [Card(str(n), f"term {n}", f"{answer}{n}") for n in range(9)]
    for formats, expected in ((["recall", "choice"], "choice"), (["recall"], "recall")):
        assert {question.format for question in draw_paper(Examiner(cards), cards, formats=formats)} == {expected}
