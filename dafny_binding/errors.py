"""The one exception that bad input raises."""


class InputError(Exception):
    """A file or a setting cannot be used. The message is one line that names it and the cause."""
