"""Turn a library that writes files into a source of blocks."""

import io
from typing import Any


class Spool(io.RawIOBase):
    """A file that keeps what is written to it only until it is drained."""

    def __init__(self) -> None:
        self._blocks: list[bytes] = []
        self._written = 0

    def writable(self) -> bool:
        return True

    def write(self, data: Any) -> int:
        self._blocks.append(block := bytes(data))
        self._written += len(block)
        return len(block)

    def tell(self) -> int:
        return self._written

    def drain(self) -> bytes:
        data, self._blocks = b"".join(self._blocks), []
        return data
