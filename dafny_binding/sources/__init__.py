"""The one home of users' files: decoding and writing, includes, projects, spec pairing and configuration."""
