import pytest

from ebbtide.store.store import Store


@pytest.fixture
def store(db_url):
    with Store(db_url) as store:
        yield store


@pytest.fixture
def other(db_url):
    """A second worker on the same database."""
    with Store(db_url) as store:
        yield store


@pytest.fixture
def local(tmp_path):
    """A store for behaviour that no database has a part in."""
    with Store(tmp_path / "local.db") as store:
        yield store
