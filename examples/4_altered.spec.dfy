predicate IsMin(a: int, b: int, r: int) { r <= a && r <= b && (r == a || r == b) }

method Min(a: int, b: int) returns (r: int)
  ensures IsMin(a, b, r)

predicate IsWordCount(s: string, n: int) { n == Words(s) }

method CountWords(s: string) returns (n: int)
  ensures IsWordCount(s, n)
