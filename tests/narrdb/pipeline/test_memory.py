import platform
from itertools import islice

import psutil
import pytest

from narrdb.pipeline.stage import return_freed_memory, returning_memory

glibc_only = pytest.mark.skipif(
    platform.libc_ver()[0] != "glibc", reason="only glibc has to be asked"
)


def bytes_returned_by(action):
    blocks = [b"x" * 50_000 for _ in range(2000)]
    del blocks[::2]
    before = psutil.Process().memory_info().rss
    action()
    return before - psutil.Process().memory_info().rss


@glibc_only
def test_holes_in_the_heap_go_back_to_the_system():
    assert bytes_returned_by(return_freed_memory) > 30_000_000


@glibc_only
@pytest.mark.parametrize("chunks", [3, 5000], ids=["at the end", "midway"])
def test_they_go_back_while_a_book_is_read(chunks):
    reading = islice(returning_memory(range(chunks)), 1000)

    assert bytes_returned_by(lambda: list(reading)) > 30_000_000


def test_every_chunk_passes_in_order():
    assert list(returning_memory(range(600))) == list(range(600))
