"""Running until told to stop, and then leaving nothing behind."""

import logging
import signal
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from types import FrameType

from narrdb.database.claims import claim_alone
from narrdb.database.prepare import embedded_server, prepare

_STOP_SIGNALS = (signal.SIGINT, signal.SIGTERM, signal.SIGHUP)

logger = logging.getLogger(__name__)


@contextmanager
def until_stopped() -> Iterator[None]:
    """Ctrl-C, SIGTERM or a closed terminal ends the block, as the normal way out."""
    for number in _STOP_SIGNALS:
        under_nohup = number == signal.SIGHUP and signal.getsignal(number) == signal.SIG_IGN
        if not under_nohup:
            signal.signal(number, _interrupt)
    with suppress(KeyboardInterrupt):
        yield


def _interrupt(received: int, frame: FrameType | None) -> None:
    # A second Ctrl-C must not cut the tidying short.
    for number in _STOP_SIGNALS:
        signal.signal(number, signal.SIG_IGN)
    raise KeyboardInterrupt


@contextmanager
def running_database(*, with_roles: bool = True) -> Iterator[None]:
    """A prepared database. An embedded server that had to be started is stopped afterwards."""
    server = embedded_server()
    if server and server.process():
        server = None
    try:
        prepare(with_roles=with_roles)
        yield
    finally:
        if server and claim_alone(server.home):
            server.stop()
        elif server:
            logger.info("Another command is using the database: `narrdb db stop` stops it later.")
