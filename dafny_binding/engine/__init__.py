"""Runs the rules and the three surfaces on a program, and turns what they find into a report."""
