"""Takes out of a client's message what lsprotocol would refuse the whole message for, and we have no use for."""

from collections.abc import Callable
from contextlib import suppress
from typing import Any

from lsprotocol import types

Structure = Callable[[Any, type[Any]], object]


def tidy(method: object, params: Any, structure: Structure) -> None:
    """Changes `params` in place. Those of the wrong shape are left for lsprotocol to refuse."""
    with suppress(AttributeError, KeyError, TypeError):
        if method == types.INITIALIZE:
            params.pop("trace", None)
            _drop_unreadable(params["capabilities"], structure)
        elif method == types.TEXT_DOCUMENT_DID_CHANGE:
            for change in params["contentChanges"]:
                if change.get("range") is None:
                    change.pop("range", None)
        elif method == types.TEXT_DOCUMENT_CODE_ACTION:
            # They can be another server's.
            params["context"]["diagnostics"] = []


def _drop_unreadable(capabilities: dict[str, Any], structure: Structure) -> None:
    """An older or a newer protocol has other shapes and other values, such as one more kind of symbol."""
    for section, features in capabilities.items():
        for name in list(features) if isinstance(features, dict) else ():
            try:
                structure({section: {name: features[name]}}, types.ClientCapabilities)
            except Exception:
                del features[name]
