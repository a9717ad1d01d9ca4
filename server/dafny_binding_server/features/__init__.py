"""What the editor shows: diagnostics, lenses, hovers and quick fixes."""
