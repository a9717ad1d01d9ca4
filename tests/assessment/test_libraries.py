"""An answer may rest on Dafny's own library, and on no other that merely says that it was proved."""

import zipfile
from pathlib import Path

import pytest

from dafny_binding.assessment.bundle import Packer, unpack
from dafny_binding.assessment.samples import Sample
from tests.assessment.support import assessed
from tests.audit.support import SPEC, TIGHT

MANIFEST = 'doo_file_version = "1.0"\ndafny_version = "4.11.0.0"\n[options]\nno-verify = false\n'


def write_library(path, module):
    with zipfile.ZipFile(path, "w") as archive:
        archive.writestr("manifest.toml", MANIFEST)
        archive.writestr("program", f"module {module} {{\n  lemma Square(x: int)\n    ensures x * x >= 0\n}}\n")
    return path


def using(module):
    return f"import Facts = {module}\n" + TIGHT.replace("r := if", "Facts.Square(x); r := if")


@pytest.fixture
def standard(tmp_path, monkeypatch):
    path = write_library(tmp_path / "DafnyStandardLibraries.doo", "Std.Squares")
    monkeypatch.setattr("dafny_binding.verifier.standard_library.find_standard_library", lambda setting: path)


def test_the_standard_library_is_believed(standard):
    found = assessed(using("Std.Squares"), SPEC)
    assert (found.feedback, found.assumptions) == ("", ())


def test_a_bundle_carries_it_under_a_name_that_is_the_same_everywhere(standard, tmp_path):
    bundle = Packer(with_tests=False).pack(Sample(solution=using("Std.Squares"), spec=SPEC))
    assert unpack(bundle).program.options == {"standard-libraries": True}
    assert bundle.identity()["options"] == {"standard-libraries": True}
    assert ("standard-library", "<standard library>/Std.Squares.dfy") in [f[:2] for f in bundle.identity()["files"]]


def test_another_librarys_manifest_is_not(project):
    folder = project({"abs.dfy": using("Squares"), "dafny-binding.toml": 'libraries = ["squares.doo"]'})
    write_library(folder / "squares.doo", "Squares")
    assert "`Square` has no body" in assessed(Path("abs.dfy"), SPEC).feedback
