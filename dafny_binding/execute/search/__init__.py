"""The search for inputs that meet a precondition, and for outputs to set against a postcondition."""
