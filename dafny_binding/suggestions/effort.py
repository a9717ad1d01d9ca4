"""How much work goes into the suggestions for one component."""

from attrs import frozen


@frozen(kw_only=True)
class Effort:
    """Limits on work, never on time, so that the same text always gets the same answer."""

    functions: int
    """The spec functions that are tried."""
    width: int
    """The argument lists that are tried for each."""
    screened: int
    """The candidates that are looked at."""
    questions: int
    """Those put to the reasoner, about guards and triviality."""
    inputs: int
    """Those on which the body is run. With none, the evaluator is not even imported."""
    margin: float
    """A clause that costs this much more than the best is not offered."""
    offered: int
    """The most suggestions that are given."""

    # The evaluator's steps, which the user's budget multiplies. A million take about a tenth of a second.

    running_steps: int = 1_500_000
    """For finding inputs and running the body on them."""
    mutating_steps: int = 600_000
    """For making wrong outputs, which takes no run of the body."""
    judging_steps: int = 8_000_000
    """For all the candidates together. It is the largest, since there can be hundreds."""
    clause_steps: int = 700_000
    """For one candidate on a set of outputs, so that a costly one leaves enough for ten others."""
    evaluation_steps: int = 40_000
    """For one run of the body or of a clause. Inputs are small, so one that needs more is likely exponential."""


QUICK = Effort(functions=12, width=4, inputs=0, screened=12, questions=8, margin=3.0, offered=3)
"""For a menu that the user is waiting for."""

THOROUGH = Effort(functions=40, width=8, inputs=60, screened=300, questions=120, margin=4.0, offered=5)
"""For the command, and for the editor's work in the background."""
