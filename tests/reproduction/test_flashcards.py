import pytest

from ebbtide.reproduction.flashcards import reproduce


@pytest.fixture(scope="module")
def found():
    return reproduce(seed=0, runs=50).to_dict()


def test_a_mistake_returns_in_time_unless_overdue_cards_fill_the_period(found):
    periods = found["study_periods"]
    assert periods["20 unknown"]["corrected"] == 1
    assert periods["20 unknown"]["median_return"] > 208  # when a first "known" falls due
    assert periods["20 new and 100 overdue, forgotten"]["corrected"] == 0


def test_a_failed_card_overtakes_an_old_one_only_after_a_delay(found):
    assert found["seconds_to_overtake"] == [11, 37, 121]


def test_three_claims_hold_only_with_conditions(found):
    assert sorted(claim["verdict"] for claim in found["claims"]) == ["holds"] * 6 + ["partly"] * 3
