import threading
from itertools import count, islice

import pytest

from analysis.encoder.parallel import parallel_map


@pytest.mark.parametrize("threads", [1, 3])
def test_results_keep_their_order(threads):
    assert list(parallel_map(abs, range(0, -50, -1), threads=threads, spare=2)) == list(range(50))


def test_an_endless_stream_is_read_only_a_little_ahead_and_leaves_no_thread():
    before, numbers = threading.active_count(), count()
    results = parallel_map(str, numbers, threads=2, spare=3)
    assert list(islice(results, 4)) == ["0", "1", "2", "3"]
    results.close()
    assert next(numbers) <= 4 + 2 + 3
    assert threading.active_count() == before


def test_an_error_reaches_the_caller():
    with pytest.raises(ZeroDivisionError):
        list(parallel_map(lambda number: 1 / number, [2, 1, 0, 3], threads=2, spare=1))
