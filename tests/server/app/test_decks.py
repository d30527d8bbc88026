import re
from datetime import datetime, timedelta
from zoneinfo import ZoneInfo

import pytest

expect = pytest.importorskip("playwright.sync_api", reason="needs Playwright").expect

WORDS = "perro\tdog\ngato\tcat\ncasa\thouse"


def test_first_visit_to_a_practice_test_to_progress(visit, store, logged):
    page = visit()
    page.get_by_role("button", name="Try a sample deck").click()
    page.get_by_role("link", name="Set an exam date").click()
    assert store.study.settings("me").zone == "Europe/Madrid"
    page.get_by_label("Exam date").fill(str(datetime.now(ZoneInfo("Europe/Madrid")).date() + timedelta(days=3)))
    page.get_by_role("button", name="Save").click()
    expect(page.get_by_text("Exam in 3 days")).to_be_visible()

    page.get_by_role("link", name="Practice test").click()
    page.get_by_label("Questions").fill("4")
    page.get_by_label("Multiple choice").uncheck()
    page.get_by_label("True or false").uncheck()
    page.get_by_role("button", name="Start the test").click()
    answers = {card.question: card.answer for card in store.decks.read("me", store.decks.all("me")[0].id).cards}
    page.get_by_label("Your answer").first.fill(answers[page.locator(".face").first.inner_text()])
    page.keyboard.press("Enter")
    expect(page.get_by_label("Your answer").nth(1)).to_be_focused()
    page.reload()
    page.get_by_role("button", name="Hand in").click()
    expect(page.locator(".score")).to_have_text("25%")
    assert logged() == [True, False, False, False]

    page.get_by_role("link", name="Spanish by the sea").click()
    page.get_by_role("link", name="Progress").click()
    expect(page.get_by_text("If you stop now")).to_be_visible()
    expect(page.locator(".chart svg")).to_have_count(3)
    page.locator(".gauge").first.click()
    expect(page.get_by_role("dialog").get_by_role("img")).to_have_attribute("aria-label", re.compile("After 1 answer"))


def test_pasting_previews_then_cards_are_searched_edited_and_deleted(visit):
    page = visit()
    page.get_by_label("Paste your cards").fill(WORDS)
    expect(page.locator("tbody tr")).to_have_count(3)
    page.get_by_label("Deck name").fill("<b>Pets</b>")
    page.get_by_role("button", name="Add 3 cards").click()
    expect(page.get_by_role("heading", level=1)).to_have_text("<b>Pets</b>")

    page.get_by_role("button", name="New card").click()
    page.get_by_label("Question").fill("pájaro")
    page.get_by_label("Answer").fill("brid")
    page.keyboard.press("Control+Enter")
    expect(page.get_by_text("4 cards")).to_be_visible()
    page.keyboard.press("Escape")
    page.get_by_label("Search the cards").fill("pajaro")
    expect(page.locator("tbody tr")).to_have_count(1)
    for action, row in (("Save", "pájarobirdNew"), ("Suspend", "pájarobirdSuspended")):
        page.get_by_role("button", name="Edit pájaro").click()
        page.get_by_label("Answer").fill("bird")
        page.get_by_role("button", name=action).click()
        expect(page.locator("tbody tr")).to_have_text(row)
    page.get_by_role("button", name="Edit pájaro").click()
    page.get_by_role("button", name="Delete").click()
    page.get_by_role("dialog", name="Delete this card?").get_by_role("button", name="Delete").click()
    expect(page.get_by_text("No card matches.")).to_be_visible()


def test_a_file_is_imported_backed_up_erased_and_restored(visit, store):
    page = visit()
    page.get_by_label("Choose a file").set_input_files({"name": "Pets.tsv", "mimeType": "", "buffer": WORDS.encode()})
    page.get_by_role("button", name="Add 3 cards").click()
    expect(page.get_by_role("heading", level=1)).to_have_text("Pets")
    page.get_by_role("link", name="Settings").click()
    page.get_by_label("As each deck has them").uncheck()
    expect(page.get_by_text("Saved.")).to_be_visible()
    with page.expect_download() as backup:
        page.get_by_role("link", name="Back up").click()
    saved = backup.value.path()
    page.get_by_role("button", name="Delete everything").click()
    page.get_by_role("dialog").get_by_role("button", name="Delete everything").click()
    expect(page.get_by_role("button", name="Try a sample deck")).to_be_visible()
    page.get_by_role("link", name="Settings").click()
    page.get_by_label("Restore").set_input_files(saved)
    page.get_by_role("dialog").get_by_role("button", name="Restore").click()
    expect(page.get_by_role("heading", name="Pets")).to_be_visible()
    assert store.study.settings("me").cues == ("forward", "backward")


def test_a_learner_signs_in_with_their_key(visit, store):
    page = visit(keyed=True)
    page.get_by_label("Your key").fill("not a key")
    page.keyboard.press("Enter")
    expect(page.get_by_role("alert")).to_contain_text("not known")
    page.get_by_label("Your key").fill(store.keys.create("ana/1")[0])
    page.keyboard.press("Enter")
    page.get_by_role("button", name="Try a sample deck").click()
    expect(page.get_by_role("heading", name="Spanish by the sea")).to_be_visible()
    assert store.learners() == ["ana/1"]
