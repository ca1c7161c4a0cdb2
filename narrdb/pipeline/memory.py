"""Keep a worker from growing with each book."""

import ctypes


def return_freed_memory() -> None:
    """glibc keeps what is freed in the midst of its heap: 700 MB after twenty novels."""
    if trim := getattr(ctypes.CDLL(None), "malloc_trim", None):
        trim(0)
