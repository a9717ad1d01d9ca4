"""The fixes for a finding, at once. It is a module of its own, since it takes longer to import than to run."""

from dafny_binding.fixes.actions import fixes_for
from dafny_binding.syntax.edits import Change, Fix

__all__ = ["Change", "Fix", "fixes_for"]
