"""Where a test was written."""

from attrs import frozen

from dafny_binding.semantics.symbols import Symbol
from dafny_binding.syntax.nodes import Node


@frozen
class TestOrigin:
    """A test's place. `label` reads after "the test", as in "at max.tests.jsonl:3".

    A fixture in the program itself also has its `call`, with the routine that holds it.
    """

    __test__ = False
    label: str
    call: tuple[Symbol, Node] | None = None
