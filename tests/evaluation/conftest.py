import pytest

from tests.evaluation.logs import made_up_log


@pytest.fixture(scope="session")
def cohort():
    return made_up_log(learners=30, items=20, repeats=8)
