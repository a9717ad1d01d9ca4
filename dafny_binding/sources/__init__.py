"""The one home of file reading: decoding, includes, projects, spec pairing and configuration."""
