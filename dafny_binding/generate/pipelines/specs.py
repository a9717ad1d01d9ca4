"""The SpecAgent's reply, as a spec that may go to the gate.

The gate takes a spec for the task's own word: it believes its axioms, and accepts a contract that is written in place.
Here a model wrote the spec, so it is held to what the gate asks of an answer.
"""

from collections.abc import Sequence

from attrs import evolve

from dafny_binding.assessment.allow_list import additions
from dafny_binding.assessment.task import TaskEntry, TaskScope
from dafny_binding.generate.pipelines.outline import Part, SentBack, parts_of, require_syntax, text_of
from dafny_binding.generate.pipelines.plan import PlannedMethod
from dafny_binding.semantics.components import component
from dafny_binding.semantics.world import World
from dafny_binding.syntax import File, Program, parse_source, token_texts

_DEFINITIONS = ("function", "predicate", "lemma", "const", "datatype", "type", "newtype")


def read_spec(text: str, method: PlannedMethod, frozen: Sequence[Part], code: Sequence[Part]) -> tuple[Part, ...]:
    """What the text adds to the `frozen` spec, with the method last. `code` is the program so far.

    A body that the method was given is dropped. Raises `SentBack`.
    """
    require_syntax(text)
    parts = [evolve(part, text=part.header) if part.kind == "method" else part for part in parts_of(text)]
    added = [part for part in parts if not any(part.is_copy_of(earlier) for earlier in frozen)]
    asked = [part for part in added if part.name == method.name]
    if [token_texts(part.signature) for part in asked] != [token_texts(method.signature)]:
        raise SentBack(f"The spec must declare exactly this, once: `{method.signature}`.")
    definitions = [part for part in added if part.name != method.name]
    for part in definitions:
        if any(part.name == earlier.name for earlier in frozen):
            raise SentBack(f"`{part.name}` is settled, and cannot change. Use it as it is, or choose another name.")
        if any(part.name == earlier.name for earlier in code):
            raise SentBack(f"The code of another component has the name `{part.name}`. Choose another.")
        if part.kind not in _DEFINITIONS:
            raise SentBack(f"Leave out the {part.kind} `{part.name}`. A spec has definitions, and one method.")
    _require_honesty((*frozen, *definitions, *asked), method.name)
    return (*definitions, *asked)


def _require_honesty(parts: Sequence[Part], name: str) -> None:
    """The methods are given bodies, since only theirs may be missing."""
    filled = [evolve(part, text=f"{part.text}\n{{}}") if part.kind == "method" else part for part in parts]
    source = parse_source(text_of(filled))
    world = World(Program(File(None, source)))
    methods = [symbol for symbol in world.symbols() if symbol.kind == "method" and symbol.qualified_name == name]
    if not methods:
        raise SentBack(f"The spec must declare the method `{name}`.")
    if found := additions(world, TaskScope((TaskEntry(methods[0]),), frozenset()), trusted=(), believed=()):
        quoted = source.line_text(source.position(found[0].offset)[0]).strip()[:200]
        raise SentBack(f"A spec may assume nothing: {found[0].fact}.\n  > {quoted}")
    if component(methods[0]).binding in ("missing", "inline"):
        raise SentBack(f"No `ensures` of `{name}` uses a function or a predicate of the spec. Define one, and use it.")
