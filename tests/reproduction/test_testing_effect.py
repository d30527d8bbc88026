import pytest

from ebbtide.reproduction.testing_effect import reproduce


@pytest.fixture(scope="module")
def paper():
    with pytest.MonkeyPatch.context() as patch:  # a few cells of Figure 1, its lowest among them, bear the verdicts
        patch.setattr("ebbtide.reproduction.testing_effect._RATES", (0.005, 0.03))
        patch.setattr("ebbtide.reproduction.testing_effect._SELF_RATES", (0, 0.005, 0.08))
        return reproduce(seed=0, runs=400)


def test_what_does_not_reproduce_is_said_plainly(paper):
    doubtful = {claim.claim.split(",")[-1].strip(): claim.verdict for claim in paper.claims if claim.verdict != "holds"}
    assert doubtful["as printed"] == "fails"
    assert doubtful["with its two rows exchanged"] == "partly"
    assert doubtful["TS never beats SO"] == "fails"
    assert [claim.verdict for claim in paper.claims if claim.claim.startswith("Prediction")] == ["holds"] * 3


def test_table_1_gives_the_networks_errors_in_the_papers_two_designs(paper):
    assert paper.to_dict()["table1"] == {
        "SEE": pytest.approx({"so": 0.359, "ts": 0.259}, abs=0.006),
        "SSE": pytest.approx({"so": 0.377, "ts": 0.330}, abs=0.006),
    }
