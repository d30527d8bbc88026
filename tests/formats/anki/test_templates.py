from ebbtide.formats.decks import read_deck
from ebbtide.formats.markup import read_html

TEMPLATES = [
    "{{A}}{{#B}} b{{^C}} not c{{/C}}{{/B}}{{^B}} no b{{/B}}",
    "{{text:A}} / {{ B }} / {{unknown-add-on:C}}",
    "{{kanji:A}} / {{kana:A}} / {{furigana:A}}",
    "{{A}} {{Deck}} {{Subdeck}} {{Type}} {{Card}} {{#Tags}}[{{Tags}}]{{/Tags}}",
    "<!-- {{B}} -->{{{A}}}<script>let b = `{{B}}`</script>",
    "{{=<% %>=}}<%A%> <%#C%>c<%/C%>",
]
NOTES = [("<b>x</b> &lt; y", "b", ""), ("日本[にほん] 語[ご]です", "<div> <br></div>", "c"), ("{{B}}", "", "")]
CLOZES = [
    "{{c1::a}} {{c2::b::hint}} {{c1::c}}",
    "{{c1::a {{c2::b::inner}} c::outer}} {{c3::d {{c3::e}}}}",
    "{{c1,2::both}} {{c2::second}} {{c10::tenth}}",
    "{{c1::f{x} }} and {{c2::a::b::c}} and }} and {{x}}",
    "{{c1::<b>bold</b><br>line}} {{c2::same}} {{c2::same}}",
]


def shown(card):
    output = card.render_output()
    return read_html(output.question_text).text, read_html(output.answer_text).text


def test_templates_render_as_anki_renders_them(anki):
    anki.add_type("Mine", "ABC", *((template, "{{FrontSide}}<hr id=answer>{{B}}") for template in TEMPLATES))
    notes = [anki.add("Mine", *fields, deck="Top::Sub", tags=["t"] * at) for at, fields in enumerate(NOTES)]
    expected = [shown(card)[0] for note in notes for card in note.cards()]
    assert [card.question for card in read_deck(anki.export()).cards] == expected


def test_clozes_render_as_anki_renders_them(anki):
    both = "{{cloze:Text}}{{#c1}} first{{/c1}}{{^c2}} not second{{/c2}}"
    anki.add_type("Gaps", ["Text", "Extra"], (both, both + "<br>{{Extra}}"), cloze=True)
    real = [card for text in CLOZES for card in anki.add("Gaps", text, "more").cards()]
    cards = read_deck(anki.export()).cards
    assert [(c.cue, c.question, c.answer) for c in cards] == [(f"cloze{card.ord + 1}", *shown(card)) for card in real]
    assert [card.expected for card in cards[:4] + cards[-1:]] == ["a, c", "b", "a b c", "b", "same"]


def test_what_to_type_is_the_type_in_field_or_else_the_first_new_one(anki):
    back = "{{FrontSide}}<hr id=answer>{{Meaning}}<br>{{Example}}"
    anki.add_type("Word", ["Word", "Meaning", "Example"], ("{{Word}}", back), ("{{Word}}?{{type:Example}}", back))
    anki.add("Word", "perro", "<b>dog</b>", "El perro.")
    assert [(card.answer, card.expected) for card in read_deck(anki.export()).cards] == [
        ("dog\nEl perro.", "dog"),
        ("dog\nEl perro.", "El perro."),
    ]


def test_hints_and_hidden_parts_do_not_give_the_answer_away(anki):
    front = '{{A}}{{hint:B}}{{tts en_US:B}}<div style="display:none">{{B}}</div>'
    anki.add_type("Hinted", "AB", (front, "{{hint:B}}"))
    anki.add("Hinted", "perro", "dog")
    assert [(card.question, card.answer) for card in read_deck(anki.export()).cards] == [("perro", "dog")]
