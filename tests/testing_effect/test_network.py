import numpy as np
import pytest

from ebbtide.testing_effect import CompleteProcessing, Design, SelfGeneratedTarget
from ebbtide.testing_effect.design import Materials, draw_materials
from ebbtide.testing_effect.network import Network
from tests.testing_effect import plain_loop


def trained(materials, hypothesis):
    network = Network(materials, hypothesis)
    network.train()
    return network


def signs(*rows):
    return np.array([[[1 if sign == "+" else -1 for sign in row] for row in rows]], np.float32)


def test_a_worked_example_of_four_items():
    order = np.array([[0, 1, 2, 3] * 3])
    tested = (order % 2 == 1) & (np.arange(12) >= 4)
    cues, targets = signs("++++", "+-++", "-++-", "++-+"), signs("+-+-", "++--", "-+++", "---+")
    network = trained(Materials(cues, targets, order, tested, np.zeros((1, 12))), CompleteProcessing(0.1))
    errors = network.errors()[0]
    assert errors == pytest.approx([0.223978, 0.208820, 0.085575, 0.315955], abs=1e-6)
    assert [errors[::2].mean(), errors[1::2].mean()] == pytest.approx([0.154776, 0.262387], abs=1e-6)
    assert network.weights[0, 0] == pytest.approx([0.392648, -0.510494, 0.515170, 0.392648], abs=1e-6)


@pytest.mark.parametrize("decay", [0, 0.01])
def test_complete_processing_matches_the_plain_loop(decay):
    materials = draw_materials(Design("ESEE", 30), 0, 5, np.random.default_rng(1))
    expected = [plain_loop.complete_processing(*run[:4], 0.03, decay) for run in zip(*materials, strict=True)]
    assert trained(materials, CompleteProcessing(0.03, decay=decay)).errors() == pytest.approx(
        np.array(expected), abs=1e-5
    )


@pytest.mark.parametrize(("distractors", "decay"), [(0, 0), (15, 0.01)])
def test_self_generated_targets_match_the_plain_loop(distractors, decay):
    materials = draw_materials(Design("SEE", 20), distractors, 5, np.random.default_rng(2))
    expected = [plain_loop.self_generated_target(*run, 0.03, 0.01, 0.2, decay) for run in zip(*materials, strict=True)]
    hypothesis = SelfGeneratedTarget(0.03, 0.01, distractors, decay, beta=0.2)
    assert trained(materials, hypothesis).errors() == pytest.approx(np.array(expected), abs=1e-5)


def test_each_epoch_shows_every_item_once_with_the_conditions_intermixed():
    materials = draw_materials(Design("SE", 10), 0, 50, np.random.default_rng(3))
    assert (np.sort(materials.order.reshape(50, 2, 10)) == np.arange(10)).all()
    assert ((materials.order % 2).reshape(50, 10, 2).sum(axis=2) == 1).all()
    assert materials.tested.reshape(50, 2, 10).sum(axis=2).tolist() == [[0, 5]] * 50
