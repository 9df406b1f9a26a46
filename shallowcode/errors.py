"""The one exception that users are meant to see."""


class ShallowcodeError(Exception):
    """Unusable input or set-up. The message names the cause and never quotes a note."""
