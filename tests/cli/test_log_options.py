import pytest

from ebbtide.cli.log_options import read_options
from ebbtide.errors import InputError
from ebbtide.log.options import ReadOptions


def test_the_options_reach_the_reader():
    options = read_options(["Item=a=b", "id="], "Asia/Tokyo", "Day-first")
    assert options == ReadOptions({"item": "a=b", "id": ""}, "Asia/Tokyo", "dmy")


@pytest.mark.parametrize(
    ("arguments", "message"),
    [((["item"], "UTC", None), "NAME=HEADER"), ((None, "Paris", None), "Europe/Paris"), ((None, "UTC", "x"), "dmy")],
)
def test_a_bad_option_comes_with_an_example(arguments, message):
    with pytest.raises(InputError, match=message):
        read_options(*arguments)
