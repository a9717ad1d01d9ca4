"""The ways in which a contract can say nothing."""
