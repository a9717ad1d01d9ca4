"""The three surfaces over a data set, for one sample of a pipeline, and as a certificate."""
