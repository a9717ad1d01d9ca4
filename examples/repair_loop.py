"""A verify-and-repair loop around `dafny_binding.assess`.

Give `repair` your own generator: any function from a prompt to a model's answer. Run as a script, this file uses a
scripted one, whose first two answers Dafny accepts and the gate does not.
"""

import sys
from collections.abc import Callable

from dafny_binding import Assessment, InputError, Policy, assess

POLICY = Policy(verify=True, behaviour="tight")

SPEC = """\
predicate NonNegative(r: int) { r >= 0 }
predicate IsAbs(x: int, r: int) { NonNegative(r) && (r == x || r == -x) }

method Abs(x: int) returns (r: int)
"""


def repair(generate: Callable[[str], str], spec: str, *, attempts: int = 5) -> Assessment:
    """The first answer that passes, or else the last."""
    task = f"Implement the method in this Dafny spec, with a postcondition that says what it does.\n\n{spec}"
    result = assess(generate(task), spec, policy=POLICY)
    for _ in range(attempts - 1):
        if result.passed:
            break
        prompt = f"{task}\nYou answered:\n\n{result.source}\n{result.feedback}\nGive the whole solution again."
        result = assess(generate(prompt), spec, policy=POLICY)
    return result


def main() -> int:
    answers = iter(
        [
            "method Abs(x: int) returns (r: int) { r := x; }",
            "method Abs(x: int) returns (r: int) ensures NonNegative(r) { r := 0; }",
            "method Abs(x: int) returns (r: int) ensures IsAbs(x, r) { r := if x < 0 then -x else x; }",
        ]
    )

    def scripted_model(prompt: str) -> str:
        print(f"--- Prompt\n{prompt}\n")
        return f"Here it is:\n\n```dafny\n{next(answers)}\n```"

    try:
        result = repair(scripted_model, SPEC, attempts=3)
    except InputError as error:
        print(error, file=sys.stderr)
        return 2
    print(f"--- {'Passed' if result.passed else 'Failed'}: {result.policy}\n{result.source}")
    return 0 if result.passed else 1


if __name__ == "__main__":
    sys.exit(main())
