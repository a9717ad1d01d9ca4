"""Three-valued connectives. An operand without a value matters only if the others do not settle the answer."""

from __future__ import annotations

from collections.abc import Sequence

from dafny_binding.execute.runtime.faults import FAULTS
from dafny_binding.execute.runtime.machine import Code, Frame, Machine


def conjunction(machine: Machine, operands: Sequence[Code]) -> Code:
    if len(operands) == 1:
        return operands[0]

    def run(frame: Frame) -> bool:
        doubt = None
        for operand in operands:
            try:
                if not operand(frame):
                    return False
            except FAULTS as error:
                machine.raise_if_bug(error)
                doubt = doubt or error
        if doubt:
            raise doubt
        return True

    return run


def disjunction(machine: Machine, operands: Sequence[Code]) -> Code:
    if len(operands) == 1:
        return operands[0]

    def run(frame: Frame) -> bool:
        doubt = None
        for operand in operands:
            try:
                if operand(frame):
                    return True
            except FAULTS as error:
                machine.raise_if_bug(error)
                doubt = doubt or error
        if doubt:
            raise doubt
        return False

    return run


def implication(machine: Machine, premise: Code, conclusion: Code) -> Code:
    def run(frame: Frame) -> bool:
        try:
            if not premise(frame):
                return True
        except FAULTS as error:
            machine.raise_if_bug(error)
            if conclusion(frame):
                return True
            raise
        return conclusion(frame)  # type: ignore[no-any-return]

    return run


def negation(operand: Code) -> Code:
    return lambda frame: not operand(frame)
