"""The compiler, from expressions and statements to Python closures. `dispatch` is the way in."""
