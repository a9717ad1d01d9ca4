"""What a change does to contracts: between two files, two folders, or revisions of a git repository.

`sides` finds the files, `survey` the declarations that changed, and `changes` has the verdict on each from the engine.
"""
