"""From a task in words to verified, bound and tested code."""
