"""A script that calls a program's Python once: `driver.py PLAN QUESTION ANSWER`.

The plan stands beside the program, and has the forms of `wire.py`. The answer is written only if the call returns. It
imports nothing from this package.
"""

import importlib
import json
import os
import sys
import threading
from collections.abc import Iterator
from pathlib import Path
from typing import Any

_HALTED = 3
_RECURSION_LIMIT = 10_000_000
# Windows allows no more.
_STACK_BYTES = 255 * 2**20


class _Driver:
    def __init__(self, plan: dict[str, Any]) -> None:
        self.plan = plan
        self.forms = plan["forms"]
        self.runtime = importlib.import_module("_dafny")
        importlib.import_module("module_")  # The modules import each other, and only this order works.

    def answer(self, question: str) -> str:
        plan = self.plan
        arguments = self.read(plan["arguments"], iter([int(word, 16) for word in question.split()]))
        returned = _member(_module(plan["module"]).default__, plan["name"])(*arguments)
        results = [returned] if plan["results"] == 1 else list(returned or ())
        numbers: list[int] = []
        self.write(plan["answers"], results + [arguments[index] for index in plan["arrays"]], numbers)
        return " ".join([f"{number:x}" for number in numbers])

    def read(self, index: int, numbers: Iterator[int]) -> Any:
        form, runtime = self.forms[index], self.runtime
        if form["kind"] == "tuple":
            return tuple([self.read(part, numbers) for part in form["parts"]])
        first = next(numbers)
        match form["kind"]:
            case "int":
                return first
            case "bool":
                return bool(first)
            case "char":
                return runtime.CodePoint(chr(first))
            case "real":
                return runtime.BigRational(first, next(numbers))
            case "datatype":
                variant = form["variants"][first]
                return _constructor(form, variant)(*[self.read(part, numbers) for part in variant["parts"]])
        items = [self.read(form["parts"][0], numbers) for _ in range(first)]
        match form["kind"]:
            case "seq":
                return runtime.SeqWithoutIsStrInference(items)
            case "set":
                return runtime.Set(items)
            case "multiset":
                return runtime.MultiSet(items)
            case "map":
                return runtime.Map(dict(items))
        array = runtime.Array(None, first)
        array.arr[:] = items
        return array

    def write(self, index: int, value: Any, numbers: list[int]) -> None:
        form = self.forms[index]
        parts = []
        match form["kind"]:
            case "int" | "bool":
                numbers.append(int(value))
            case "char":
                numbers.append(ord(value))
            case "real":
                numbers += [value.numerator, value.denominator]
            case "tuple":
                parts = list(zip(form["parts"], value, strict=True))
            case "datatype":
                tag = [_constructor(form, variant) for variant in form["variants"]].index(type(value))
                numbers.append(tag)
                parts = list(zip(form["variants"][tag]["parts"], value, strict=True))
            case kind:
                items = list(getattr(value, {"array": "arr", "map": "items"}.get(kind, "Elements")))
                numbers.append(len(items))
                parts = [(form["parts"][0], item) for item in items]
        for part, item in parts:
            self.write(part, item, numbers)


def _module(name: str) -> Any:
    return sys.modules.get(f"{name}_") or sys.modules[name]


def _member(holder: object, name: str) -> Any:
    """Dafny puts `_` after a name that Python has a use for."""
    return getattr(holder, f"{name}_", None) or getattr(holder, name)


def _constructor(form: dict[str, Any], variant: dict[str, Any]) -> Any:
    module = _module(form["module"])
    return _member(module, f"{_member(module, form['name']).__name__}_{variant['name']}")


def _work(plan: Path, question: Path, answer: Path) -> None:
    """It ends the process itself: a thread's failure leaves the status 0, and freeing a deep value can crash."""
    status = 0
    try:
        answer.write_text(_Driver(json.loads(plan.read_bytes())).answer(question.read_text("ascii")), "ascii")
    except BaseException as error:
        is_halt = type(error).__name__ == "HaltException"
        print(getattr(error, "message", "") if is_halt else f"{type(error).__name__}: {error}", file=sys.stderr)
        status = _HALTED if is_halt else 1
    sys.stderr.flush()
    os._exit(status)


def main() -> None:
    plan, question, answer = map(Path, sys.argv[1:])
    sys.path.insert(0, str(plan.parent))
    sys.set_int_max_str_digits(0)
    sys.setrecursionlimit(_RECURSION_LIMIT)
    threading.stack_size(_STACK_BYTES)
    threading.Thread(target=_work, args=(plan, question, answer)).start()


if __name__ == "__main__":
    main()
