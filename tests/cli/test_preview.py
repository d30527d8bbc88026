import json

import pytest


@pytest.fixture
def words(tmp_path):
    path = tmp_path / "words.txt"
    path.write_text("perro;dog;woof\ngato;[bold]cat\x9b;miau\n", encoding="utf-8")
    return path


def test_json_lists_forward_cards_answers_and_notices(run, words):
    code, output, _ = run("preview", words, "--json", "--table", "--no-header", "--question", "2")
    result = json.loads(output)
    assert (code, result["answers"], result["optional"]) == (0, 0, {"backward": 2, "column3": 2})
    assert tuple(result["cards"][0][key] for key in ("question", "answer", "cues")) == (
        "dog", "perro", {"column3": "woof"},
    )  # fmt: skip
    assert len(result["cards"]) == 2
    assert "column 2" in result["notices"][0]


def test_the_table_shows_text_as_text_and_notices_apart(run, words):
    code, output, errors = run("preview", words)
    assert (code, "[bold]cat" in output, "\x9b" in output) == (0, True, False)
    assert "words: 2 cards." in output
    assert "--table" in errors


def test_a_missing_file_is_one_line(run, tmp_path):
    code, _, errors = run("preview", tmp_path / "gone.txt")
    assert (code, errors.count("\n")) == (1, 1)
