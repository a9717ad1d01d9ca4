"""Verifying with a `dafny server` that stays running. docs/internals/warm-dafny.md has the protocol and its traps."""
