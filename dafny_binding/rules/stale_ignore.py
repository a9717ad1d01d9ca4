"""`stale-ignore`: an ignore comment that silences nothing."""

from collections.abc import Iterator

from dafny_binding.codes import CODES
from dafny_binding.rules.findings import Finding, Place


def stale_ignore(code: str, comment: Place) -> Iterator[Finding]:
    if code in CODES:
        message = f"There is no `{code}` here to ignore. Remove it from the comment."
    elif code:
        message = f"`{code}` is not a code. `dafny-binding explain` lists them."
    else:
        message = "This comment silences nothing. Write `ignore[CODE] reason` or `ignore-file[CODE] reason`."
    yield Finding("stale-ignore", message, comment)
