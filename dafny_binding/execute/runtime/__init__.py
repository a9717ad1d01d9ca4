"""What compiled code runs on: Dafny's values, their types, and a machine that counts steps."""
