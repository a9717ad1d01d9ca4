- id: dafny-binding
  name: dafny-binding
  description: Check that Dafny contracts are bound to their specification and say something.
  entry: dafny-binding check --force-exclude
  args: ["--"]  # A project's own `args` replace these, and should end with `--` too.
  language: python
  files: (?i)\.dfy$
  require_serial: true
