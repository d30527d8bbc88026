import pytest

from ebbtide.study.deck import Card, Deck

expect = pytest.importorskip("playwright.sync_api", reason="needs Playwright").expect

WORDS = "coffee\tcafé\ndog\tperro\ncat\tgato\nhouse\tcasa\nsun\tsol\nsea\tmar"


def type_answer(page, text):
    expect(page.get_by_label("Your answer")).to_be_focused()
    page.keyboard.type(text)
    page.keyboard.press("Enter")


def test_typing_overruling_and_undoing_by_keyboard(study, logged):
    page = study(WORDS, formats=["recall"])
    type_answer(page, "cafe")
    expect(page.locator(".feedback")).to_contain_text("Nearly, mind the accents")
    expect(page.locator("mark")).to_have_text(["e", "é"])
    page.keyboard.press("Enter")
    type_answer(page, "chucho")
    expect(page.locator(".feedback")).to_contain_text("Not this time")
    page.keyboard.press("o")
    expect(page.locator(".feedback")).to_contain_text("Correct")
    assert logged() == [True, True]
    page.keyboard.press("u")
    expect(page.get_by_label("Your answer")).to_be_focused()
    expect(page.locator(".prompt")).to_have_text("dog")
    assert logged() == [True]
    page.get_by_role("button", name="Why this card?").click()
    expect(page.locator("footer")).to_contain_text("A new card")


@pytest.mark.parametrize("kind", ["choice", "choice_none", "true_false", "self_graded"])
def test_each_other_format_is_answered_by_keyboard(study, logged, kind):
    page = study(WORDS, formats=[kind])
    expect(page.locator("#question")).to_be_focused()
    if kind == "self_graded":
        expect(page.get_by_text("café")).to_be_hidden()
        page.keyboard.press("Space")
        expect(page.get_by_text("café")).to_be_visible()
        key = 3
    elif kind == "true_false":
        key = 1 if page.locator(".claim").inner_text() == "café" else 2
    else:
        options = page.locator(".option span").all_inner_texts()
        key = options.index("café") + 1 if "café" in options else 5
    page.keyboard.press(str(key))
    expect(page.locator(".stage")).to_contain_text("dog" if kind == "self_graded" else "CorrectAnswercafé")
    assert logged() == [True]


def test_a_round_ends_in_a_summary_and_the_day_in_a_choice(study, store):
    page = study("\n".join(f"question {n}\tanswer {n}" for n in range(30)), formats=["choice"])
    for _ in range(10):
        expect(page.locator("#question")).to_be_focused()
        page.keyboard.press("Escape")
        expect(page.get_by_role("button", name="Continue")).to_be_focused()
        page.keyboard.press("Enter")
    expect(page.locator(".figures")).to_contain_text("0 of 10")
    store.study.configure("me", minutes=0.001)
    page.keyboard.press("Enter")
    expect(page.get_by_role("heading", name="Good work")).to_be_visible()
    page.get_by_role("button", name="Keep going").click()
    expect(page.locator("#question")).to_be_visible()


def test_enter_during_composition_submits_nothing(study, logged):
    page = study("school\tがっこう\nמים\tماء", formats=["recall"])
    expect(page.get_by_label("Your answer")).to_be_focused()
    keyboard = page.context.new_cdp_session(page)
    keyboard.send("Input.imeSetComposition", {"text": "がっ", "selectionStart": 2, "selectionEnd": 2})
    page.keyboard.press("Enter")
    keyboard.send("Input.insertText", {"text": "がっこう"})
    page.keyboard.press("Enter")
    expect(page.locator(".feedback")).to_contain_text("Correct")
    assert logged() == [True]
    page.keyboard.press("Enter")
    expect(page.get_by_text("מים")).to_have_css("direction", "rtl")


def test_a_double_click_and_a_reload_count_once(study, logged):
    page = study(WORDS, formats=["choice"])
    page.get_by_role("button", name="café").dblclick()
    expect(page.locator(".feedback")).to_contain_text("Correct")
    page.reload()
    expect(page.locator(".feedback")).to_contain_text("Correct")
    assert logged() == [True]


def test_two_tabs_share_one_sitting(study, logged):
    first = study(WORDS, formats=["recall"])
    first.get_by_label("Your answer").fill("café")
    second = first.context.new_page()
    second.goto(first.url)
    second.get_by_label("Your answer").fill("café")
    for page in (first, second):
        page.evaluate("document.querySelector('form')?.requestSubmit()")
    for page in (first, second):
        expect(page.locator(".feedback")).to_contain_text("Correct")
    assert logged() == [True]


@pytest.mark.parametrize("lost", ["request", "reply"])
def test_a_dropped_connection_loses_and_doubles_nothing(study, logged, lost):
    page = study(WORDS, formats=["recall"])
    page.route("**/responses", lambda route: (lost == "reply" and route.fetch(), route.abort()))
    type_answer(page, "café")
    expect(page.get_by_role("alert")).to_contain_text("No connection")
    page.reload()
    expect(page.get_by_role("alert")).to_contain_text("No connection")
    page.unroute_all(behavior="wait")
    expect(page.locator(".feedback")).to_contain_text("Correct")
    assert logged() == [True]


def test_cards_show_pictures_and_run_no_script(study):
    script = "localStorage.ran = true"
    picture = f'<svg xmlns="http://www.w3.org/2000/svg" width="40" height="40"><script>{script}</script></svg>'
    markup = f'<img src="x" onerror="{script}">'
    page = study(Deck("Words", [Card("1", markup, "x", question_media=("a.svg",))], {"a.svg": picture.encode()}))
    expect(page.locator(".prompt")).to_have_text(markup)
    expect(page.locator(".prompt img")).to_have_js_property("naturalWidth", 40)
    address = page.locator(".prompt img").evaluate("img => img.src")
    alone = page.context.new_page()
    alone.goto(address)
    assert alone.evaluate("origin") == "null"
    assert page.evaluate("localStorage.ran") is None
