import pytest
from django.db import connection


@pytest.fixture(scope="module", autouse=True)
def fresh_indexes(django_db_setup, django_db_blocker):
    """Earlier tests leave hundreds of dead copies of each vector, which hide live ones in HNSW."""
    with django_db_blocker.unblock(), connection.cursor() as cursor:
        cursor.execute("REINDEX TABLE annotations_chunk")
        cursor.execute("REINDEX TABLE annotations_turnvector")
