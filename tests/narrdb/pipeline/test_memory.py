import platform

import psutil
import pytest

from narrdb.pipeline.memory import return_freed_memory


@pytest.mark.skipif(platform.libc_ver()[0] != "glibc", reason="only glibc has to be asked")
def test_holes_in_the_heap_go_back_to_the_system():
    blocks = [b"x" * 50_000 for _ in range(2000)]
    del blocks[::2]
    before = psutil.Process().memory_info().rss

    return_freed_memory()

    assert before - psutil.Process().memory_info().rss > 30_000_000
