"""A slow network for tests in a browser."""

from contextlib import contextmanager


@contextmanager
def delayed(page, pattern):
    """The next request that fits the pattern reaches the server only when the block ends."""
    held = []

    def hold(route):
        held.append(route)

    page.route(pattern, hold)
    yield
    while not held:
        page.wait_for_timeout(10)
    held[0].continue_()
    page.unroute(pattern, hold)
