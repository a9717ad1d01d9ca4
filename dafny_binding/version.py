"""The version of the package, in a module of its own so that reading it loads nothing else."""

__version__ = "0.2.1"
