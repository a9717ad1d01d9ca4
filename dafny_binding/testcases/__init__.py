"""The one reader of tests: lines of JSON and Dafny fixtures, matched to the routines that they test."""
