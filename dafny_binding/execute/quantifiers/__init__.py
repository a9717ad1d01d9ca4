"""Quantifiers and comprehensions, and the bounds that make them finite."""
