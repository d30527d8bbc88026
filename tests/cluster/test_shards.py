import numpy as np
import polars as pl
import pytest
from polars.testing import assert_frame_equal

import ebbtide
from ebbtide.models.registry import FAMILIES


@pytest.mark.parametrize("model", FAMILIES)
def test_a_folder_fits_as_the_table_does(table, folder, model):
    stored, held = (ebbtide.fit(log, model, force=True) for log in (folder, table))
    assert stored.summary.answers == held.summary.answers
    assert stored.summary.held_out_loss == pytest.approx(held.summary.held_out_loss, rel=1e-6)
    np.testing.assert_allclose(ebbtide.predict(table, stored), ebbtide.predict(table, held), atol=1e-7)


@pytest.mark.parametrize(
    "ids",
    [
        pl.col("learner", "item").cast(pl.String).cast(pl.Categorical),
        pl.col("learner", "item").cast(pl.Int16),
        pl.col("learner", "item") ** 11,  # some fit in a byte, and some need eight
    ],
    ids=["categorical", "narrow", "wide"],
)
def test_ids_of_any_type_come_through_the_files(table, tmp_path, ids):
    (table := table.with_columns(ids).sort("learner", maintain_order=True)).write_parquet(tmp_path / "a.parquet")
    stored, held = (ebbtide.fit(log, "mlr", force=True) for log in (tmp_path, table))
    assert stored.summary.held_out_loss == pytest.approx(held.summary.held_out_loss, rel=1e-6)
    np.testing.assert_array_equal(ebbtide.predict(tmp_path, held), ebbtide.predict(table, held))


@pytest.mark.parametrize("split", ["time", "learner"])
def test_a_folder_evaluates_as_the_table_does(table, folder, split):
    stored, held = (ebbtide.evaluate(log, "mlr", split=split).table(breakdowns=True) for log in (folder, table))
    assert_frame_equal(stored, held, rel_tol=1e-6)
