"""The Planner's reply, as components in the order of their dependencies."""

import json
import re
from collections.abc import Mapping, Sequence
from graphlib import CycleError, TopologicalSorter

from attrs import frozen

from dafny_binding.generate.pipelines.outline import SentBack, parts_of
from dafny_binding.generate.tasks import Task
from dafny_binding.phrases import excerpt, listed
from dafny_binding.syntax import parse_source, token_texts

# Each costs at least two calls, and a task that one function solves needs two or three.
_MOST_COMPONENTS = 8
_LONGEST_PURPOSE = 2_000
_OPENING = re.compile(r'\{\s*"components"\s*:')
_SHAPE = 'The plan must be one JSON object, {"components": [...]}'


@frozen
class PlannedMethod:
    name: str
    signature: str
    purpose: str
    uses: tuple[str, ...]


def read_plan(reply: str, task: Task) -> tuple[PlannedMethod, ...]:
    """The entry comes last, with the task's signature. What it does not use is left out. Raises `SentBack`."""
    items = _items(reply)
    if len(items) > _MOST_COMPONENTS:
        raise SentBack(f"A plan has at most {_MOST_COMPONENTS} components.")
    planned = [_method(item, task) for item in items]
    by_name = {method.name: method for method in planned}
    if len(by_name) < len(planned):
        raise SentBack("Two components have the same name.")
    if task.entry not in by_name:
        raise SentBack(f"`{task.entry}` must be one of the components.")
    needed = [task.entry]
    for name in needed:
        if unknown := [used for used in by_name[name].uses if used not in by_name]:
            raise SentBack(f"`{name}` uses `{excerpt(unknown[0])}`, which is not a component.")
        needed += [used for used in by_name[name].uses if used not in needed]
    try:
        order = list(TopologicalSorter({name: by_name[name].uses for name in needed}).static_order())
    except CycleError as error:
        raise SentBack(f"{listed(error.args[1][1:])} use each other in a circle.") from None
    return tuple([by_name[name] for name in order])


def described(plan: Sequence[PlannedMethod]) -> str:
    lines = []
    for method in plan:
        uses = f" It uses {listed(method.uses)}." if method.uses else ""
        lines.append(f"- `{method.signature}`: {method.purpose}{uses}")
    return "\n".join(lines)


def _items(reply: str) -> list[object]:
    """Those of the last plan in the reply, since drafts come before it."""
    starts = [opening.start() for opening in _OPENING.finditer(reply)]
    if not starts:
        raise SentBack(f"{_SHAPE}.")
    try:
        items = json.JSONDecoder().raw_decode(reply[starts[-1] :])[0]["components"]
    except (ValueError, RecursionError) as error:
        raise SentBack(f"{_SHAPE}, and this is not valid JSON: {error}.") from None
    if not isinstance(items, list):
        raise SentBack(f"{_SHAPE}.")
    return items


def _method(item: object, task: Task) -> PlannedMethod:
    fields = item if isinstance(item, Mapping) else {}
    name, purpose, uses = fields.get("name"), fields.get("purpose"), fields.get("uses") or []
    is_list_of_names = isinstance(uses, list) and all(isinstance(used, str) for used in uses)
    if not (isinstance(name, str) and isinstance(purpose, str) and is_list_of_names):
        raise SentBack('Each component needs a "name" and a "purpose", and its "uses" is a list of names.')
    signature = task.signature if name == task.entry else _signature(name, fields.get("signature"))
    # A method may call itself, which does not bear on the order.
    others = tuple(dict.fromkeys(used for used in uses if used != name))
    return PlannedMethod(name, signature, excerpt(purpose, _LONGEST_PURPOSE), others)


def _signature(name: str, written: object) -> str:
    text = written if isinstance(written, str) else ""
    parts = parts_of(text)
    if token_texts(text)[:2] != ["method", name] or not parts or parse_source(parts[0].signature).faults:
        raise SentBack(
            f'The "signature" of `{excerpt(name)}` must be Dafny, such as `method {excerpt(name)}(n: int) returns '
            "(r: int)`."
        )
    return parts[0].signature
