- id: dafny-binding
  name: dafny-binding
  description: Check that Dafny contracts are bound to their specification and say something.
  entry: dafny-binding check --force-exclude
  language: python
  files: (?i)\.dfy$
  require_serial: true
