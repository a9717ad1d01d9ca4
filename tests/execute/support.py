"""Helpers that take Dafny text."""

import json
from textwrap import dedent

import dafny_binding
from dafny_binding.engine.analysis import Checker
from dafny_binding.engine.behaviour import behaviours
from dafny_binding.execute.contract import CompiledContract
from dafny_binding.execute.runtime.machine import Unknown
from dafny_binding.testcases.files import parse_examples
from tests.dafny import symbol


def analysed(text, spec=None):
    program = dafny_binding.parse(dedent(text))
    assert not program.root.source.faults, program.root.source.faults
    return Checker().update(program, spec and dafny_binding.parse(dedent(spec)))


def judged(text, tests=None, name="M", **options):
    """The behaviour of one component. `tests` is a list of JSON objects, or the text of a tests file."""
    if isinstance(tests, list):
        tests = "\n".join(map(json.dumps, tests))
    return behaviours(analysed(text), tests and parse_examples(dedent(tests), "tests"), **options)[name]


def verdict(text, tests=None, name="M"):
    return judged(text, tests, name).verdict


def truth(condition, declarations=""):
    """True, False, or the reason why the condition has no value."""
    text = f"{declarations}\nmethod Probe() requires {condition}"
    analysed(text)
    contract = CompiledContract(symbol(text, "Probe"))
    answer = contract.allows(contract.input(()))
    return answer.reason if isinstance(answer, Unknown) else answer


def result(text, name="M"):
    """What the body of a method without parameters returns, as literals, or the reason why it cannot be run."""
    analysed(text)
    contract = CompiledContract(symbol(text, name))
    given = contract.input(())
    output = contract.run(given)
    return output.reason if isinstance(output, Unknown) else ", ".join(contract.shown_output(given, output).values())
