"""What goes wrong: bad input, which raises, and bugs of our own, which are reported and cost only what they hit."""

_LONGEST_REPORT = 500


class InputError(Exception):
    """A file or a setting cannot be used. The message is one line that names it and the cause."""


def crash_report(error: Exception, subject: str = "it") -> str:
    """One line for the user about an exception that should not have happened. Its traceback goes to the log."""
    if isinstance(error, MemoryError):
        return f"dafny-binding ran out of memory on {subject}"
    import logging

    logging.getLogger("dafny_binding").error("failed on %s", subject, exc_info=error)
    return f"dafny-binding failed on {subject}, which is a bug: {type(error).__name__}: {error}"[:_LONGEST_REPORT]
