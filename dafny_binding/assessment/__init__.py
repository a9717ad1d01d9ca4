"""One answer to one task: the gate for pipelines, its feedback, and certificates."""
