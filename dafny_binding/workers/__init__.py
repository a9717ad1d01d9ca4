"""The one pool of worker processes. It runs any function that can be pickled, and knows nothing of Dafny."""
