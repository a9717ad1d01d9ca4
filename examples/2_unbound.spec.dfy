predicate IsAbs(x: int, r: int) { r >= 0 && (r == x || r == -x) }

predicate IsInitial(name: string, c: char) { |name| > 0 && c == name[0] }
