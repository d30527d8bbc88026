import json

import pytest


def test_a_paper_is_written_as_a_report_and_as_json(run, tmp_path):
    code, out, _ = run("reproduce", "Flashcards", "-o", tmp_path / "new" / "folder", "--json")
    found = json.loads(out)
    page = (tmp_path / "new/folder/report.html").read_text(encoding="utf-8")
    assert (code, list(found)) == (0, ["flashcards"])
    assert found == json.loads((tmp_path / "new/folder/results.json").read_text())
    assert all(claim["claim"] in page for claim in found["flashcards"]["claims"])


def test_each_line_gives_a_verdict_the_papers_figure_and_ours(run):
    line = next(line for line in run("reproduce", "flashcards")[1].splitlines() if "just failed" in line)
    assert line.startswith("partly")
    assert "ensured by the last term" in line
    assert "11 to 121 s" in line


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["sm2"], "choose testing-effect"),
        (["flashcards", "--data", "sample"], "only the Quizlet"),
        (["-o", __file__], "is a file"),
    ],
)
def test_a_bad_request_is_refused_before_any_work(run, arguments, message):
    code, _, err = run("reproduce", *arguments)
    assert code == 1
    assert message in err
