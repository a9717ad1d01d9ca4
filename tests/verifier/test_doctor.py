import argparse

import pytest

from dafny_binding.cli import doctor
from tests.verifier.support import install_fake


def examine(*arguments):
    parser = argparse.ArgumentParser()
    doctor.add_arguments(parser)
    return doctor.run(parser.parse_args(arguments))


@pytest.mark.live
def test_a_working_dafny(dafny, capsys):
    assert examine() == 0
    output = capsys.readouterr().out
    assert str(dafny.path) in output
    assert "a true contract was proved and a false one was not" in output


def test_without_dafny_it_says_how_to_get_one(machine, capsys):
    assert examine() == 1
    assert "https://github.com/dafny-lang/dafny/releases" in capsys.readouterr().out


def test_a_dafny_that_accepts_anything_is_not_healthy(machine, capsys, monkeypatch):
    monkeypatch.setattr("dafny_binding.engine.toolchain._SAMPLE", "pass")
    assert examine("--dafny", str(install_fake(machine))) == 1
    output = capsys.readouterr().out
    assert "`Wrong` should fail" in output
    assert "There is no Z3" in output


def test_it_says_what_generate_lacks(machine, capsys, monkeypatch):
    monkeypatch.setattr(doctor, "find_spec", lambda _: None)
    examine("--dafny", str(install_fake(machine, "4.8.1")))
    output = capsys.readouterr().out.partition("For `generate`")[2]
    assert "Models  missing `openai`" in output
    assert "Rust    missing Dafny: Dafny 4.8.1 cannot translate to Rust" in output
    assert "missing cargo" in output
    assert "Python  found Dafny" in output
