"""The one kind of failure that users see."""


class UserError(Exception):
    """A failure whose message is one plain sentence that says what to do about it."""
