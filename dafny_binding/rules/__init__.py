"""One module for each diagnostic. A rule does not know who is calling."""
