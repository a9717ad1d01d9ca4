"""What a release has promised is listed in `data/interface.txt`. Add lines to that file, and never remove one."""

import argparse
import inspect
from importlib import import_module

import dafny_binding
from dafny_binding.codes import CODES
from tests.dafny import DATA

COMMANDS = ["check", "suggest", "audit", "certify", "assumptions", "diff", "generate", "explain", "doctor", "serve"]
OPAQUE = {"Program"}


def arguments(name, function):
    yield f"{name}()"
    parameters = [p for p in inspect.signature(function).parameters.values() if p.name != "self"]
    for place, parameter in enumerate(parameters, 1):
        where = "keyword" if parameter.kind is parameter.KEYWORD_ONLY else place
        yield f"{name}({where}: {parameter.name}{'' if parameter.default is parameter.empty else '='})"


def members(name, kind):
    yield name
    if kind.__name__ not in OPAQUE:
        own = {key: value for base in kind.__mro__ if "dafny" in base.__module__ for key, value in vars(base).items()}
        for key, value in own.items():
            if not key.startswith("_"):
                yield from arguments(f"{name}.{key}", value) if inspect.isfunction(value) else [f"{name}.{key}"]


def promises():
    for name in dafny_binding.__all__:
        value = getattr(dafny_binding, name)
        if callable(value):
            yield from members(name, value) if inspect.isclass(value) else arguments(name, value)
        else:
            yield name
    for command in COMMANDS:
        parser = argparse.ArgumentParser()
        import_module(f"dafny_binding.cli.{command}").add_arguments(parser)
        for action in parser._actions:
            for flag in set(action.option_strings) - {"-h", "--help"}:
                yield from (f"{command} {flag} {choice}".strip() for choice in action.choices or [""])
    yield from (f"code {code}" for code in CODES)


def test_every_promise_is_kept_and_every_new_one_is_listed():
    listed, found = set((DATA / "interface.txt").read_text(encoding="utf-8").splitlines()), set(promises())
    assert sorted(listed - found) == [], "programs that use these would break"
    assert sorted(found - listed) == [], "make these private, or list them"
