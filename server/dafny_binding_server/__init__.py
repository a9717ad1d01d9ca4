"""The language server of dafny-binding."""
