"""A solution beside its paired spec: which declarations are the spec's, and what was changed."""
