import json

import numpy as np
import polars as pl
import pytest

import ebbtide


@pytest.mark.parametrize(("model", "lead"), [(None, 0), ("rpl", "12h")])
def test_a_folder_predicts_exactly_as_the_table_does(table, folder, scratch, model, lead):
    np.testing.assert_array_equal(ebbtide.predict(folder, model, lead=lead), ebbtide.predict(table, model, lead=lead))
    assert not list(scratch.iterdir())


@pytest.mark.parametrize("output", ["out.parquet", "out"])
def test_the_command_writes_every_row_in_order_to_a_file_or_a_folder(table, folder, run, tmp_path, output):
    code, _, err = run("predict", folder / "*.parquet", "-m", "rpl", "-o", tmp_path / output)
    assert not code, err
    assert pl.read_parquet(tmp_path / output).equals(table.with_columns(p=ebbtide.predict(table, "rpl")))


def test_the_command_prints_a_folder_too(table, folder, run):
    _, out, _ = run("predict", folder, "-m", "rpl", "--json")
    assert [row["p"] for row in json.loads(out)] == ebbtide.predict(table, "rpl").tolist()


def test_rows_that_are_no_answer_keep_their_place(table, tmp_path):
    reviews = table.select("learner", "item", "time", review_rating=pl.int_range(pl.len()) % 5)
    reviews.write_parquet(tmp_path / "reviews.parquet")
    np.testing.assert_array_equal(ebbtide.predict(tmp_path, "rpl"), ebbtide.predict(reviews, "rpl"))


def test_columns_that_only_some_files_have_are_filled_in(table, tmp_path):
    parts = [
        table.head(3000).drop("cue", "id"),
        table.slice(3000).with_columns(deck=pl.col("item") % 3, feedback=False),
    ]
    for number, part in enumerate(parts):
        part.write_parquet(tmp_path / f"{number}.parquet")
    np.testing.assert_array_equal(ebbtide.predict(tmp_path), ebbtide.predict(pl.concat(parts, how="diagonal")))


def test_a_folder_without_rows_has_no_predictions(table, tmp_path):
    table.clear().write_parquet(tmp_path / "empty.parquet")
    assert len(ebbtide.predict(tmp_path, "rpl")) == 0


def test_each_kind_of_notice_is_given_once(folder, caplog):
    ebbtide.predict(folder, "rpl")
    assert [sum(words in message for message in caplog.messages) for words in ("no outcome", "earlier id")] == [1, 1]


def test_a_bad_value_is_traced_to_its_file_and_nothing_is_left_behind(table, tmp_path, scratch):
    (logs := tmp_path / "logs").mkdir()
    table.write_parquet(logs / "a.parquet")
    table.head(3).with_columns(item=pl.Series([1, 2, None])).write_parquet(logs / "b.parquet")
    with pytest.raises(ebbtide.InputError, match=r"b\.parquet row 3: item is missing"):
        ebbtide.write_predictions(logs, tmp_path / "out", "rpl")
    assert not [*scratch.iterdir(), *(tmp_path / "out").iterdir()]


def test_a_file_without_learners_is_not_taken_for_one_more_learner(table, tmp_path):
    table.head(1300).write_parquet(tmp_path / "a.parquet")
    table.tail(9).drop("learner").write_parquet(tmp_path / "b.parquet")
    with pytest.raises(ebbtide.InputError, match=r"b\.parquet row 1: learner is missing"):
        ebbtide.predict(tmp_path, "rpl")


@pytest.mark.parametrize(("log", "output"), [("", "part-0.parquet"), ("", "out"), ("*.parquet", "out.parquet")])
def test_the_output_may_not_join_the_log(folder, run, log, output):
    code, _, err = run("predict", folder / log, "-o", folder / output)
    assert code == 1
    assert "would be read as part of" in err


def test_a_folder_with_files_in_it_is_not_written_to(folder, tmp_path):
    (tmp_path / "notes.txt").touch()
    with pytest.raises(ebbtide.InputError, match="new or empty folder"):
        ebbtide.write_predictions(folder, tmp_path, "rpl")
