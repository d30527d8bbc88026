import math

import numpy as np

from ebbtide.study.policies.gain import rough_log


def test_the_rough_logarithm_is_close_and_keeps_order():
    values = np.geomspace(1e-9, 1e9, 2000)
    rough = np.array([rough_log(value) for value in values])
    assert np.abs(rough - np.log(values)).max() < 0.006
    assert (np.diff(rough) > 0).all()
    assert math.isfinite(rough_log(0.0))
