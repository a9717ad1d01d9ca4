"""The two ways from a task to a Dafny program: VCG, and the baseline that it is compared with."""
