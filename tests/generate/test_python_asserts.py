import pytest

from dafny_binding.testcases.python_asserts import NotConstant, Vocabulary, read_asserts, read_constant


@pytest.mark.parametrize(
    ("line", "arguments", "keywords", "expected"),
    [
        ("assert f(1, -2.5, 'a') == [1, (2, None)]", (1, -2.5, "a"), {}, [1, (2, None)]),
        ("assert f(1, n=2) == {'a': {3}}, 'a message'", (1,), {"n": 2}, {"a": {3}}),
        ("assert 7 == f(3 * 19, 'a' + 'b', [0] * 2)", (57, "ab", [0, 0]), {}, 7),
        ("assert f(1) is None", (1,), {}, None),
        ("assert f(1)", (1,), {}, True),
        ("assert not f(1)", (1,), {}, False),
        ("assert tuple(f([1])) == tuple([1])", ([1],), {}, (1,)),
        ("assert Solution().f(set()) == 2 ** 70", (set(),), {}, 2**70),
        ("def check(f):\n    assert f(\n  '\\d') == 1", ("\\d",), {}, 1),
        ("\ufeff    assert f(1) == 2\r\n", (1,), {}, 2),
    ],
)
def test_a_call_is_read(line, arguments, keywords, expected):
    found = read_asserts(line)
    assert [(c.function, c.arguments, c.keywords, c.expected) for c in found.calls] == [
        ("f", arguments, keywords, expected)
    ]
    assert not found.unread


def test_a_tolerance_is_kept():
    found = read_asserts("assert abs(f(1) - 1 / 4) < 1e-6\nassert math.isclose(f(2), 50.0, rel_tol=0.01)")
    assert [(call.expected, call.tolerance) for call in found.calls] == [(0.25, 1e-6), (50.0, 0.5)]


@pytest.mark.parametrize(
    ("line", "reason"),
    [
        ("assert f(x) == 1", "`x` is not a constant"),
        ("assert f(1) == g(1)", "`g` would have to be run"),
        ("assert sorted(f(1)) == [1]", "`f` would have to be run"),
        ("assert set(f(1)) == set([1])", "own result"),
        ("assert f(1) != 2", "which value"),
        ("assert f(*[1]) == 2", "running it"),
        ("assert f(1) == 1e999", "no value such as inf"),
        ("assert f(1) == 1 / 0", "division by zero"),
        ("assert f(9 ** 9 ** 9) == 1", "too large"),
        ("assert f([[0] * 10000] * 10000) == 1", "more than 1,000,000 items"),
        ("assert f('%999999999d' % 1) == 1", "formatted"),
        ("if False: assert f(1) == 2", "loop or a branch"),
        ("assert f(1 == 2", "not valid Python"),
        pytest.param("assert f(" + "1+" * 200_000 + "1) == 1", "nests", id="a long sum"),
    ],
)
def test_an_unreadable_line_is_reported_and_costs_no_other(line, reason):
    found = read_asserts(f"assert True\n{line}\nassert f(0) == 0")
    assert [call.line for call in found.calls] == [3]
    [unread] = found.unread
    assert (unread.line, unread.text) == (2, line[:100])
    assert reason in unread.reason


def test_nothing_is_run(tmp_path):
    path = tmp_path / "made"
    assert read_asserts(f"open({str(path)!r}, 'w')\nassert f(open({str(path)!r}, 'w')) == 1").unread
    assert not path.exists()


def test_a_data_set_can_add_names():
    words = Vocabulary({"null": None}, wrappers=["chain"], comparisons=["same"])
    [call] = read_asserts("assert same(f(head=chain([1, null])), chain([2]))", words).calls
    assert (call.function, call.keywords, call.expected) == ("f", {"head": [1, None]}, [2])
    with pytest.raises(NotConstant):
        read_constant("[null]")
