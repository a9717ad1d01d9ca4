"""The walk behind `Resolution`. Each module adds a layer to the one before: state, names, expressions, statements."""
