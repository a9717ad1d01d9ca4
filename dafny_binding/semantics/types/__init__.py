"""Types, their inference, and whether a value of one can stand for another."""
