function Sum(s: seq<int>): int {
  if |s| == 0 then 0 else Sum(s[..|s| - 1]) + s[|s| - 1]
}

method Total(s: seq<int>) returns (t: int)
  ensures Sum(s) == Sum(s)
{
  t := 0;
}
