import pytest

import ebbtide
from ebbtide.reports.evaluation import write_evaluation


@pytest.mark.filterwarnings("error:constrained_layout")
def test_a_model_files_long_path_leaves_room_for_the_plots(tmp_path):
    ebbtide.load_model("rpl").save(model := tmp_path / f"{'a long name ' * 12}.json")
    rows = [{"item": n % 5, "time": f"2026-01-{n + 1:02}", "correct": n % 3 > 0} for n in range(30)]
    write_evaluation(ebbtide.evaluate(rows, ["mlr", model]), tmp_path / "report.html")
    assert model.name in (tmp_path / "report.html").read_text(encoding="utf-8")
