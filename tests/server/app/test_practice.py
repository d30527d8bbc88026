import pytest

from ebbtide.study.deck import Card, Deck

expect = pytest.importorskip("playwright.sync_api", reason="needs Playwright").expect


def test_a_typed_answer_can_be_overruled_and_the_score_and_the_log_follow(study, logged):
    page = study("sofá\tsofa", "/test")
    page.get_by_role("button", name="Start the test").click()
    page.get_by_label("Your answer").fill("couch")
    page.get_by_role("button", name="Discard").click()
    page.get_by_role("dialog", name="Discard this test?").get_by_role("button", name="Cancel").click()
    page.get_by_role("button", name="Hand in").click()
    expect(page.locator(".score")).to_have_text("0%")
    page.get_by_role("button", name="I was right").click()
    expect(page.locator(".score")).to_have_text("100%")
    page.reload()
    expect(page.locator(".score")).to_have_text("100%")
    assert logged() == [True]


def test_a_deck_with_nothing_to_ask_says_so(study):
    page = study(Deck("Words", [Card("1", "perro", "dog", suspended=True)]), "/test")
    page.get_by_role("button", name="Start the test").click()
    expect(page.get_by_role("alert")).to_contain_text("A test needs a card that is being studied")
