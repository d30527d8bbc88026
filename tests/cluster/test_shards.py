import numpy as np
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


@pytest.mark.parametrize("split", ["time", "learner"])
def test_a_folder_evaluates_as_the_table_does(table, folder, split):
    stored, held = (ebbtide.evaluate(log, "mlr", split=split).table(breakdowns=True) for log in (folder, table))
    assert_frame_equal(stored, held, rel_tol=1e-6)
