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
_PRINT_SCALE = 3  # about 300 dots an inch at a page's width


class RenderingError(Exception):
    """Its message says why there is no figure, as the end of a sentence."""


class Renderer:
    """Draws one figure at a time, and replaces its process after any failure."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._child: subprocess.Popen[bytes] | None = None
        self._pipe: Connection
        atexit.register(self.stop)

    def render(self, specification: dict[str, Any], extension: str, version: str) -> bytes:
        """Return the Vega-Lite specification as an SVG, PNG or PDF file."""
        request = json.dumps([specification, extension, version, DRAWING_SECONDS], default=float)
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
            specification, extension, version, seconds = json.loads(pipe.recv_bytes())
        except (EOFError, OSError):
            return
        # With no handler, the alarm ends this process even in the midst of native code.
        signal.setitimer(signal.ITIMER_REAL, seconds)
        pipe.send_bytes(_convert(specification, extension, version))
        signal.setitimer(signal.ITIMER_REAL, 0)


def _convert(specification: dict[str, Any], extension: str, version: str) -> bytes:
    import vl_convert

    svg = vl_convert.vegalite_to_svg(specification, vl_version=version, allowed_base_urls=[])
    if extension == "svg":
        return svg.encode()
    if extension == "pdf":
        return vl_convert.svg_to_pdf(svg)
    return vl_convert.svg_to_png(svg, scale=_PRINT_SCALE)


if __name__ == "__main__":
    _serve(Connection(int(sys.argv[1])))
