"""Changes some variables until a formula holds.

It goes through the formula and mends each atom that is false: an equality by assignment, an order by moving or
swapping, a quantifier instance by instance. One mechanism thus gives inputs that meet a precondition (solved
equalities and lengths, sorted and distinct sequences, characters of a class), inputs that reach a rare guard, and
outputs where there is no body. It promises nothing: the caller checks the result.
"""

from __future__ import annotations

from fractions import Fraction

from dafny_binding.execute.compiler.context import Operand, slot_of
from dafny_binding.execute.quantifiers.binders import search, truth
from dafny_binding.execute.quantifiers.formulas import (
    TRUE,
    Fact,
    Formula,
    Junction,
    Quantified,
    Relation,
    all_of,
    conjuncts,
    negated,
    sufficient,
)
from dafny_binding.execute.runtime.faults import FAULTS, Undefined
from dafny_binding.execute.runtime.machine import Code, Frame
from dafny_binding.execute.runtime.sorts import NUMERIC, Sort
from dafny_binding.execute.runtime.values import COLLECT, Map, Value, whole_if_possible
from dafny_binding.execute.search.budget import BUDGET
from dafny_binding.execute.search.lvalues import Places, Setter
from dafny_binding.execute.search.mutants import mutant
from dafny_binding.syntax import nodes as n
from dafny_binding.syntax.traversal import children

_MAX_UNFOLDINGS = 10
_MAX_PLACES = 12
_MAX_INSTANCES = 40
_LIKELY_LENGTH = 10


class Repair:
    """A solver that changes the unknowns of its `places`. Call it inside an attempt."""

    def __init__(self, places: Places) -> None:
        self.places = places
        self.generator = places.generator
        self.machine = places.machine
        self.random = places.generator.random
        self._truths: dict[Formula, Code] = {}
        self._visits: dict[Formula, Code] = {}
        self._inside: dict[Formula, list[tuple[Operand, Setter]]] = {}
        self._unfoldings: dict[Formula, Formula | None] = {}
        self._depth = 0
        self._agreed: dict[Relation, Value] = {}
        """For each equality that has been mended, the value that both its sides were left with."""
        self._open: dict[Formula, bool] = {}
        self._guesses_left = 0
        self._was_exact = False

    def solve(self, whole: Formula, frame: Frame) -> None:
        """A guess undoes what was mended before it, so none is made while there is something exact to do."""
        self._guesses_left, rounds_of_guessing = 0, BUDGET.rounds_of_guessing
        self._agreed.clear()
        for _ in range(BUDGET.repair_passes):
            self._was_exact = False
            if self._mend(whole, frame) or not rounds_of_guessing:
                return
            rounds_of_guessing -= not self._was_exact
            self._guesses_left = 0 if self._was_exact else BUDGET.guesses

    def holds(self, whole: Formula, frame: Frame) -> bool | None:
        if whole not in self._truths:
            self._truths[whole] = truth(self.machine, whole)
        try:
            return bool(self._truths[whole](frame))
        except FAULTS as error:
            self.machine.raise_if_bug(error)
            return None

    def culprit(self, whole: Formula, frame: Frame) -> str | None:
        """The source of the first conjunct that is false, looking into predicates."""
        part = next((part for part in conjuncts(whole) if self.holds(part, frame) is False), None)
        if isinstance(part, Fact) and (inner := self._unfolded(part)):
            return self.culprit(inner, frame)
        if isinstance(part, Fact) and part.term.node:
            return ("" if part.wanted else "!") + part.term.context.excerpt(part.term.node)
        if isinstance(part, Relation) and part.left.node and part.right.node and part.wanted:
            left, right = part.left.context.excerpt(part.left.node), part.right.context.excerpt(part.right.node)
            return f"{left} {part.sign} {right}"
        return None

    def _unfolded(self, atom: Fact | Relation) -> Formula | None:
        """What makes an atom true. A formula is unfolded only so far, and the rest when it is found to be false."""
        if atom not in self._unfoldings:
            self._unfoldings[atom] = sufficient(atom)
        return self._unfoldings[atom]

    def _can_change(self, whole: Formula) -> bool:
        if whole not in self._open:
            self._open[whole] = not self.places.unknown.isdisjoint(whole.slots)
        return self._open[whole]

    def _mend(self, whole: Formula, frame: Frame) -> bool:
        """Whether it left everything as it was."""
        self.machine.charge(6)
        if not self._can_change(whole):
            return True
        if isinstance(whole, Junction) and whole.every:
            return False not in [self._mend(part, frame) for part in whole.parts]
        holds = self.holds(whole, frame)
        if holds or (holds is None and isinstance(whole, Quantified) and self.random.random() < 0.5):
            return True
        try:
            match whole:
                case Junction():
                    self._mend(self._disjunct(whole), frame)
                case Quantified():
                    self._quantified(whole, frame)
                case Fact(term, wanted) if setter := self.places.setter(term):
                    setter(frame, wanted)
                    self._was_exact = True
                case Relation(wanted=True) if self._relation(whole, frame):
                    self._was_exact = True
                case Relation(sign="!in") if whole.right.sort.kind == "map" and self._removed(whole, frame):
                    self._was_exact = True
                case Relation(sign="!=" | "!in") if self.places.setter(whole.left) or self.places.setter(whole.right):
                    self._was_exact |= self._guess(whole, frame, BUDGET.guesses)
                case Fact() | Relation() if self._depth < _MAX_UNFOLDINGS and (inner := self._unfolded(whole)):
                    self._mend_within(inner, frame)
                case _ if self._guesses_left:
                    # After a guess that fails, the atoms that follow are seldom even well-formed.
                    self._guesses_left *= self._guess(whole, frame, self._guesses_left)
        except FAULTS as error:
            self.machine.raise_if_bug(error)
            self.machine.charge(20)
        return False

    def _mend_within(self, unfolded: Formula, frame: Frame) -> None:
        self._depth += 1
        try:
            self._mend(unfolded, frame)
        finally:
            self._depth -= 1

    def _disjunct(self, whole: Junction) -> Formula:
        """Making a premise false is a last resort, as it would empty every sequence."""
        conclusions = [part for part in whole.parts[whole.premises :] if self._can_change(part)]
        if conclusions and (not whole.premises or self.random.random() < 0.93):
            return self.random.choice(conclusions)
        return self.random.choice([part for part in whole.parts if self._can_change(part)])

    def _quantified(self, whole: Quantified, frame: Frame) -> None:
        if whole not in self._visits:
            self._visits[whole] = self._every_instance(whole) if whole.every else self._some_instance(whole)
        self._visits[whole](frame)

    def _every_instance(self, whole: Quantified) -> Code:
        body = whole.body
        if isinstance(body, Junction) and not body.every and body.premises:
            # Within a quantifier the premise is its range, which is not to be mended.
            within, rest = all_of([negated(p) for p in body.parts[: body.premises]]), body.parts[body.premises :]
            wanted = rest[0] if len(rest) == 1 and self._can_change(rest[0]) else body
        else:
            within, wanted, rest = TRUE, body, ()
        if len(whole.variables) == len(rest) == 1 and (
            mend := self._every_element(whole.variables[0], within, rest[0])
        ):
            return mend

        def visit(frame: Frame) -> bool:
            if self.holds(within, frame):
                self._mend(wanted, frame)
            return False

        return search(whole.variables, lambda: negated(body), visit, 10)

    def _every_element(self, variable: Operand, within: Formula, wanted: Formula) -> Code | None:
        """For `forall x :: x in s ==> P(x)`: mends each element as if it were `x`."""
        if not (found := self._source_of(variable, within)):
            return None
        collection, setter = found
        inner, slot = Repair(Places(self.generator, variable.slots, self.places.may_write)), slot_of(variable)

        def visit(frame: Frame) -> None:
            whole, mended = collection.code(frame), []
            for frame[slot] in whole.elements() if collection.sort.kind == "multiset" else whole:
                if self.holds(within, frame):
                    inner.solve(wanted, frame)
                mended.append(frame[slot])
            setter(frame, COLLECT[collection.sort.kind](mended))
            self._was_exact = True

        return visit

    def _some_element(self, variable: Operand, body: Formula) -> Code | None:
        """For `exists x :: x in s && P(x)`: mends a value as if it were `x`, and puts it into `s`."""
        if not (found := self._source_of(variable, body)):
            return None
        collection, setter = found
        wanted = all_of([part for part in conjuncts(body) if not _is_range(part, variable)])
        inner, slot = Repair(Places(self.generator, variable.slots, self.places.may_write)), slot_of(variable)

        def visit(frame: Frame) -> None:
            frame[slot] = self.generator.value(variable.sort, 1)
            inner.solve(wanted, frame)
            setter(frame, self._including(collection, collection.code(frame), frame[slot]))

        return visit

    def _source_of(self, variable: Operand, within: Formula) -> tuple[Operand, Setter] | None:
        """The collection that the variable ranges over, if it can be changed."""
        sources = [p.right for p in conjuncts(within) if isinstance(p, Relation) and _is_range(p, variable)]
        setter = self.places.setter(sources[0]) if sources and sources[0].sort.kind in COLLECT else None
        return setter and (sources[0], setter)

    def _some_instance(self, whole: Quantified) -> Code:
        slots = [slot_of(variable) for variable in whole.variables]
        parts = [part for part in conjuncts(whole.body) if isinstance(part, Relation) and part.sign != "=="]
        within = all_of([part for part in parts if part.left.slot in slots or part.right.slot in slots])
        found: list[list[Value]] = []

        def note(frame: Frame) -> bool:
            if self.holds(within, frame):
                found.append([frame[slot] for slot in slots])
            return len(found) >= _MAX_INSTANCES

        scan = search(whole.variables, lambda: within, note, 10)
        add = self._some_element(whole.variables[0], whole.body) if len(slots) == 1 else None

        def visit(frame: Frame) -> None:
            if add and self.random.random() < 0.5:
                add(frame)
                return
            found.clear()
            try:
                scan(frame)
            except FAULTS as error:
                self.machine.raise_if_bug(error)
                self.machine.charge(20)
            if found:
                frame.update(zip(slots, self.random.choice(found), strict=True))
                self._mend(whole.body, frame)

        return visit

    def _relation(self, relation: Relation, frame: Frame) -> bool:
        """Whether it knew what to do."""
        sign, left, right, random = relation.sign, relation.left, relation.right, self.random
        set_left, set_right = self.places.setter(left), self.places.setter(right)
        if _mixes_classes(left.sort, right.sort.element if sign == "in" else right.sort):
            # From `this in Repr`, `this` may be given an object of any class.
            self.machine.trusts_types = False
        if sign == "in" and set_left and (not set_right or random.random() < 0.7):
            options = list(right.code(frame))
            if options:
                set_left(frame, random.choice(options))
                return True
        if sign == "in" and set_right:
            set_right(frame, self._including(right, right.code(frame), left.code(frame)))
            return True
        if sign not in ("==", "<", "<=") or not (set_left or set_right):
            return False
        if sign != "==" and left.sort.kind not in NUMERIC:
            if set_left:
                whole = right.code(frame)
                set_left(frame, COLLECT[left.sort.kind](list(whole)[: self.generator.below(len(whole) + 1)]))
            return set_left is not None
        if (
            set_left
            and set_right
            and sign != "=="
            and isinstance(left.node, n.Index)
            and isinstance(right.node, n.Index)
        ):
            first, second = left.code(frame), right.code(frame)
            if first != second:
                set_left(frame, second)
                set_right(frame, first)
                return True
        moves_left = set_right is None or (set_left is not None and self._prefers_left(relation, frame))
        setter, fixed = (set_left, right) if moves_left else (set_right, left)
        assert setter is not None
        value = fixed.code(frame)
        if sign != "==":
            gap = self._gap(relation)
            value = whole_if_possible(value - gap if moves_left else value + gap)
        elif left.sort.kind not in NUMERIC:
            self._agreed[relation] = value
        setter(frame, value)
        return True

    def _prefers_left(self, relation: Relation, frame: Frame) -> bool:
        left, right = relation.left, relation.right
        if _is_length(left) != _is_length(right):
            number = (right if _is_length(left) else left).code(frame)
            resize = 0 < number <= _LIKELY_LENGTH and self.random.random() < (0.9 if relation.sign == "==" else 0.4)
            return resize == _is_length(left)
        if relation.sign == "==" and self._agreed and (stale := self._stale_side(relation, frame)):
            return stale is left
        if relation.sign == "==":
            is_simple = [side.slot is not None or isinstance(side.node, n.Index) for side in (left, right)]
            return self.random.random() < (0.85 if is_simple[0] >= is_simple[1] else 0.15)
        return self.random.random() < (0.0 if isinstance(left.node, n.Index) and relation.sign == "<" else 0.35)

    def _removed(self, relation: Relation, frame: Frame) -> bool:
        setter = self.places.setter(relation.right)
        if setter:
            unwanted = relation.left.code(frame)
            setter(frame, Map({key: item for key, item in relation.right.code(frame).items() if key != unwanted}))
        return setter is not None

    def _stale_side(self, relation: Relation, frame: Frame) -> Operand | None:
        """Where several copies must be equal, one value has to spread, or each equality would undo the last.

        A side that has changed since this equality was mended is the newer. Else one that has spread already wins.
        """
        if relation.left.sort.kind in NUMERIC or self.random.random() < 0.1:
            return None
        sides = [(side, side.code(frame)) for side in (relation.left, relation.right)]
        if relation in self._agreed:
            stale = [
                side for side, value in sides if value is self._agreed[relation] or value == self._agreed[relation]
            ]
        else:
            stale = [side for side, value in sides if value not in self._agreed.values()]
        return stale[0] if len(stale) == 1 else None

    def _gap(self, relation: Relation) -> int | Fraction:
        random, strict = self.random, relation.sign == "<"
        if relation.left.sort.kind == "real" and random.random() < 0.6:
            return Fraction(1, random.choice((2, 2, 10, 10**4, 10**18)))
        return strict + (0 if random.random() < 0.35 else self.generator.below(self.generator.size + 1))

    def _including(self, collection: Operand, whole: Value, element: Value) -> Value:
        sort = collection.sort
        if sort.kind == "map":
            return Map({**whole, element: self.generator.value(sort.items[1], 1)})
        items = list(whole.elements() if sort.kind == "multiset" else whole)
        items.insert(self.random.choice((len(items), self.generator.below(len(items) + 1))), element)
        return COLLECT[sort.kind](items)

    def _guess(self, atom: Formula, frame: Frame, tries: int) -> bool:
        if atom not in self._inside:
            self._inside[atom] = self._places_in(atom)
        generator = self.generator
        if not self._inside[atom]:
            raise Undefined("nothing in it can be changed")
        for attempt in range(tries):
            term, setter = self.random.choice(self._inside[atom])
            if term.sort.is_string and self.random.random() < 0.5:
                generator.vary(generator.size)
            if attempt % 3 == 1 and term.sort.kind != "array":
                setter(frame, mutant(generator, term.sort, term.code(frame), ()))
            else:
                setter(frame, generator.value(term.sort))
            if self.holds(atom, frame):
                return True
        return False

    def _places_in(self, atom: Formula) -> list[tuple[Operand, Setter]]:
        pending = (
            [atom.term] if isinstance(atom, Fact) else [atom.right, atom.left] if isinstance(atom, Relation) else []
        )
        found: list[tuple[Operand, Setter]] = []
        while pending and len(found) < _MAX_PLACES:
            term = pending.pop()
            self.machine.charge(10)
            node, setter = term.node, self.places.setter(term)
            if setter and not isinstance(node, n.Binary):
                found.append((term, setter))
            elif isinstance(node, n.Let | n.Quantifier | n.Comprehension | n.Lambda | n.MatchExpr):
                pending += term.context.free_terms(node)
            elif node and not self.places.unknown.isdisjoint(term.slots) and getattr(node, "name", "") != "old":
                pending += [term.context.term(child) for child in children(node) if isinstance(child, n.Expr)]
        return found


def _mixes_classes(one: Sort, other: Sort) -> bool:
    if one.kind in ("object", "array"):
        return other.kind != "unknown" and (one.shape.symbol, one.rank) != (other.shape.symbol, other.rank)
    return one.kind in COLLECT and one.element.kind == "object" and _mixes_classes(one.element, other.element)


def _is_range(part: Formula, variable: Operand) -> bool:
    return isinstance(part, Relation) and part.sign == "in" and part.left is variable


def _is_length(term: Operand) -> bool:
    node = term.node
    return isinstance(node, n.Cardinality) or (isinstance(node, n.Member) and node.name.startswith("Length"))
