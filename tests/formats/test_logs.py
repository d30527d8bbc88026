import pytest

from ebbtide.formats.logs import is_log


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("My answers\nUser ID;Word;Timestamp;Is Correct\nann;año;2025-01-01;1\n", True),
        ("card_id,review_time,review_rating\n", True),
        ("word,meaning,date\naño,year,2025-01-01\n", False),
        ("item\tartículo\ntime\ttiempo\ncorrect\tcorrecto\n", False),
    ],
)
def test_a_log_is_told_from_a_deck_by_any_header_that_the_reader_knows(tmp_path, text, expected):
    (tmp_path / "file.csv").write_text(text, encoding="utf-16")
    assert is_log(tmp_path / "file.csv") == expected


def test_a_collection_is_a_deck(collection):
    assert not is_log(collection())
