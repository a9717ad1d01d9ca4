function Sum(s: seq<int>): int {
  if |s| == 0 then 0 else Sum(s[..|s| - 1]) + s[|s| - 1]
}

method Total(s: seq<int>) returns (t: int)
  ensures t == Sum(s)
{
  t := 0;
  var i := 0;
  while i < |s|
    invariant 0 <= i <= |s|
    invariant t == Sum(s[..i])
  {
    assert s[..i + 1][..i] == s[..i];
    t := t + s[i];
    i := i + 1;
  }
  assert s[..i] == s;
}
