"""Run vl-convert in a child process, because it aborts its whole process on some input.

The child is kept for the next figure, since loading Vega takes longer than drawing. It imports
nothing of narrdb, and ends when its parent does.
"""

import atexit
import json
import signal
import subprocess
import sys
import threading
from multiprocessing.connection import Connection, Pipe
from typing import Any

# The largest figures of a study take a few seconds.
DRAWING_SECONDS = 60
DOTS_PER_INCH = 400  # publishers ask for 300 or more


class RenderingError(Exception):
    """Its message says why there is no figure, as the end of a sentence."""


class Renderer:
    """Draws one figure at a time, and replaces its process after any failure."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._child: subprocess.Popen[bytes] | None = None
        self._pipe: Connection
        atexit.register(self.stop)

    def draw(self, specification: dict[str, Any], version: str) -> str:
        """Return the Vega-Lite specification as SVG."""
        return self._ask(specification, "svg", version).decode()

    def convert(self, svg: str, extension: str) -> bytes:
        """Return the SVG, whose size must be plain numbers of points, as a PNG or PDF file."""
        return self._ask(svg, extension, "")

    def _ask(self, source: Any, extension: str, version: str) -> bytes:
        request = json.dumps([source, extension, version, DRAWING_SECONDS], default=float)
        with self._lock:
            child = self._running_child()
            try:
                self._pipe.send_bytes(request.encode())
                return self._pipe.recv_bytes()
            except (EOFError, OSError):
                is_late = child.wait() == -signal.SIGALRM
                raise RenderingError(
                    f"it took more than {DRAWING_SECONDS:g} s" if is_late else "the renderer failed"
                ) from None
            except BaseException:
                # Otherwise the next caller would be given this figure.
                self.stop()
                raise

    def stop(self) -> None:
        if self._child:
            self._child.kill()
            self._child.wait()
            self._pipe.close()
            self._child = None

    def _running_child(self) -> subprocess.Popen[bytes]:
        if self._child is None or self._child.poll() is not None:
            self.stop()
            self._pipe, theirs = Pipe()
            with theirs:
                self._child = subprocess.Popen(
                    [sys.executable, "-P", __file__, str(theirs.fileno())],
                    pass_fds=[theirs.fileno()],
                    stdin=subprocess.DEVNULL,
                    stdout=subprocess.DEVNULL,
                    # Ctrl-C is for the parent.
                    start_new_session=True,
                )
        return self._child


def _serve(pipe: Connection) -> None:
    while True:
        try:
            source, extension, version, seconds = json.loads(pipe.recv_bytes())
        except (EOFError, OSError):
            return
        # With no handler, the alarm ends this process even in the midst of native code.
        signal.setitimer(signal.ITIMER_REAL, seconds)
        pipe.send_bytes(_convert(source, extension, version))
        signal.setitimer(signal.ITIMER_REAL, 0)


def _convert(source: Any, extension: str, version: str) -> bytes:
    import vl_convert

    if extension == "svg":
        return vl_convert.vegalite_to_svg(source, vl_version=version, allowed_base_urls=[]).encode()
    if extension == "pdf":
        return vl_convert.svg_to_pdf(source)
    return vl_convert.svg_to_png(source, ppi=DOTS_PER_INCH)


if __name__ == "__main__":
    _serve(Connection(int(sys.argv[1])))
