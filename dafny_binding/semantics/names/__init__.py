"""What a name means: modules, members, signatures, and the declarations that each one uses."""
