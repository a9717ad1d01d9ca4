"""The library's calls on a parsed program. `dafny_binding` exports them."""
