"""Deep recursion and deep values, in a host with the default recursion limit and a small stack."""

import subprocess
import sys

import pytest

HOST = """
import sys, threading
import dafny_binding
from dafny_binding.execute.contract import CompiledContract
from dafny_binding.execute.runtime import machine

started, start = [], machine.on_fresh_stack
machine.on_fresh_stack = lambda work: started.append(1) or start(work)

def main():
    from tests.dafny import symbol
    probe = symbol(sys.argv[1], "Probe")
    sys.setrecursionlimit(int(sys.argv[2]))
    contract = CompiledContract(probe)
    given = contract.input(())
    output = contract.run(given, 10**9)
    print(getattr(output, "reason", None) or contract.shown_output(given, output)["r"][:20])
    print(len(started), sys.getrecursionlimit())

threading.stack_size(1 << 20)
thread = threading.Thread(target=main)
thread.start()
thread.join()
"""

DECLARATIONS = """
datatype List = Nil | Cons(head: nat, tail: List)
datatype R = Z | S(s: set<R>) | K(k: map<R, int>) | V(v: map<int, R>) | B(b: multiset<R>)
function Sum(n: nat): nat { if n == 0 then 0 else n + Sum(n - 1) }
function Range(n: nat): List { if n == 0 then Nil else Cons(n, Range(n - 1)) }
function Forever(n: int): int { Forever(n + 1) }
function Wrap<T>(x: T, n: nat): bool { n == 0 || Wrap(map[0 := x], n - 1) }
function Nest(n: nat, kind: int, copy: int): R {
  if n == 0 then (if copy < 0 then S({}) else Z) else var r := Nest(n - 1, kind, copy);
  match kind case 0 => S({r}) case 1 => K(map[r := 0]) case 2 => V(map[0 := r]) case _ => B(multiset{r})
}
method Id(n: int) returns (r: int) { r := n; }
method Loops(n: nat) returns (r: int) { r := 0; if n > 0 { r := Loops(n - 1); } for i := 0 to 60 { r := Id(r + 1); } }
"""


def hosted(result, body, limit):
    text = f"{DECLARATIONS} method Probe() returns (r: {result}) {{ {body} }}"
    done = subprocess.run([sys.executable, "-c", HOST, text, str(limit)], capture_output=True, text=True, check=True)
    assert not done.stderr
    answer, counts = done.stdout.splitlines()
    threads, limit_after = map(int, counts.split())
    assert limit_after == limit
    return answer, threads


@pytest.mark.parametrize("limit", [1000, 30_000])
@pytest.mark.parametrize(
    ("result", "body", "expected"),
    [
        ("int", "r := Sum(4900);", "12007450"),
        ("int", "r := Forever(0);", "the recursion is too deep"),
        ("List", "r := Range(3000) as List;", "Cons(3000, Cons(2999"),
        ("bool", "r := Wrap(0, 1800);", "a value is too large"),
    ],
)
def test_the_answer_does_not_depend_on_the_host(result, body, expected, limit):
    assert hosted(result, body, limit)[0] == expected


@pytest.mark.parametrize("kind", range(4))
def test_values_that_nest_through_collections_are_compared_on_a_small_stack(kind):
    body = f"r := Nest(4000, {kind}, 0) == Nest(4000, {kind}, 1) != Nest(4000, {kind}, -1);"
    assert hosted("bool", body, 30_000)[0] == "true"


def test_a_loop_at_the_end_of_a_stack_does_not_start_a_thread_for_each_call():
    answer, threads = hosted("int", "r := Loops(400);", 1000)
    assert answer == "24060"
    assert 0 < threads < 60
