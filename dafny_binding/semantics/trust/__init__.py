"""What Dafny believes without proof, and what rests on it."""
