import pytest


@pytest.fixture
def corpus(transactional_db, full_tables):
    """The sample story, committed, because a query runs on a connection of its own."""
    return full_tables
