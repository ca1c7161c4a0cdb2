"""Answer an upload that does not fit on the disk. Left alone, waitress drops the connection."""

from contextlib import suppress
from typing import Any

from waitress.buffers import OverflowableBuffer
from waitress.channel import HTTPChannel
from waitress.parser import HTTPRequestParser
from waitress.utilities import Error

from narrdb.database.outages import full_disk
from narrdb.serving.refusals import INSUFFICIENT_STORAGE, worded


class _NoRoomError(Error):
    def __init__(self, sentence: str, path: str) -> None:
        self.answer = worded(sentence, INSUFFICIENT_STORAGE, path)

    def to_response(self, ident: str | None = None) -> tuple[str, list[Any], bytes]:
        status = f"{self.answer.status_code} {self.answer.reason_phrase}"
        return status, list(self.answer.items()), self.answer.content


class _Spool(OverflowableBuffer):
    """With no room left it lets the rest go by, since a browser listens only once it has sent."""

    def __init__(self, request: HTTPRequestParser) -> None:
        super().__init__(request.adj.inbuf_overflow)
        self.request = request

    def append(self, data: bytes) -> None:
        if self.request.error:
            return
        try:
            super().append(data)
        except OSError as error:
            if not full_disk(error):
                raise
            self.request.error = _NoRoomError(full_disk(error), self.request.path)
            with suppress(OSError):
                self.close()


class _Parser(HTTPRequestParser):
    def parse_header(self, header_plus: bytes) -> None:
        super().parse_header(header_plus)
        if self.body_rcv is not None:
            self.body_rcv.buf = _Spool(self)


class Channel(HTTPChannel):
    parser_class = _Parser
