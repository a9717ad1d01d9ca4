"""Dafny's operators on terms: what folds at once, and what is known of the rest.

An operator may be applied outside its domain, under a guard that does not hold. So each fact is conditional on the
domain, or is true of some total extension of the operator.
"""

from collections.abc import Sequence

from dafny_binding.host import with_stack_room
from dafny_binding.semantics.reasoner.terms import FALSE, TRUE, Term, TermKind, TermMaker, quotient

FINITE = frozenset({"seq", "set", "multiset", "map"})
COLLECTIONS = FINITE | {"iset", "imap"}

_MAX_ITEMS = 32
# Each item of a display this short gets a fact of its own.
_MAX_SPELT_OUT = 4


class Theories(TermMaker):
    """The maker of terms for the operators on numbers, collections and datatypes."""

    def equal(self, left: Term, right: Term) -> Term:
        if left is right:
            return TRUE
        if left.op == right.op and (left.op == "construct" or (left.op == "display" and left.data == "seq")):
            if left.data != right.data or len(left.args) != len(right.args):
                return FALSE
            self.spend(len(left.args))
            pairs = zip(left.args, right.args, strict=True)
            return self.all_of([with_stack_room(self.equal, one, other) for one, other in pairs])
        for one, other in ((left, right), (right, left)):
            if not one.args:
                if one.op == "construct":
                    return self.is_case(other, one.data[0], one.data[1])
                if one.op == "display" and one.data in FINITE:
                    return self.at_most(self.size(other), self.zero)
        return self.same(left, right)

    def conditional(self, condition: Term, then: Term, otherwise: Term) -> Term:
        if condition is TRUE or then is otherwise:
            return then
        if condition is FALSE:
            return otherwise
        if then.kind == "bool" or otherwise.kind == "bool":
            return self.either(condition, then, otherwise)
        term = self.make(
            "if", (condition, then, otherwise), None, then.kind if then.kind == otherwise.kind else "other"
        )
        term.facts = lambda: self.either(condition, self.same(term, then), self.same(term, otherwise))
        return term

    # Numbers

    def times(self, left: Term, right: Term) -> Term:
        if (factor := left.number) is not None:
            return self.combination(((right, factor),))
        if (factor := right.number) is not None:
            return self.combination(((left, factor),))
        if left.rank > right.rank:
            left, right = right, left
        term = self.make("times", (left, right), None, "int" if left.kind == right.kind == "int" else "other")

        def sign() -> Term:
            both = self.all_of((self.at_most(self.zero, left), self.at_most(self.zero, right)))
            return self.implies(TRUE if left is right else both, self.at_most(self.zero, term))

        term.facts = sign
        return term

    def divided(self, left: Term, right: Term) -> Term:
        """Euclidean division of integers."""
        dividend, divisor = left.number, right.number
        if divisor and dividend is not None:
            return self.constant(dividend // divisor if divisor > 0 else -(dividend // -divisor))
        if divisor in (1, -1):
            return self.times(left, right)
        term = self.make("divided", (left, right), None, "int")

        def remainder_is_small() -> Term:
            rest = self.minus(left, self.times(right, term))
            positive = self.implies(self.less(self.zero, right), self.within(self.zero, rest, right))
            negative = self.within(self.zero, rest, self.minus(self.zero, right))
            return self.all_of((positive, self.implies(self.less(right, self.zero), negative)))

        term.facts = remainder_is_small
        return term

    def remainder(self, left: Term, right: Term) -> Term:
        return self.minus(left, self.times(right, self.divided(left, right)))

    def ratio(self, left: Term, right: Term) -> Term:
        if divisor := right.number:
            return self.combination(((left, quotient(1, divisor)),))
        return self.make("ratio", (left, right))

    def floor(self, value: Term) -> Term:
        if value.kind == "int":
            return value
        if (number := value.number) is not None:
            return self.constant(number // 1)
        term = self.make("floor", (value,), None, "int")
        term.facts = lambda: self.within(term, value, self.plus(term, self.constant(1)))
        return term

    def bits(self, operator: str, left: Term, right: Term, width: int) -> Term:
        """Any binary operator on bit-vectors, which are whole numbers that wrap."""
        modulus = self.constant(1 << width)
        if operator in ("+", "-", "*"):
            exact = {"+": self.plus, "-": self.minus, "*": self.times}[operator](left, right)
            return self.remainder(exact, modulus)
        if operator in ("/", "%"):
            return self.divided(left, right) if operator == "/" else self.remainder(left, right)
        one, other = left.number, right.number
        if operator in ("<<", ">>"):
            if isinstance(other, int) and 0 <= other <= width:
                return self.bits("*" if operator == "<<" else "/", left, self.constant(1 << other), width)
        elif isinstance(one, int) and isinstance(other, int):
            return self.constant(one & other if operator == "&" else one | other if operator == "|" else one ^ other)
        elif left is right:
            return self.zero if operator == "^" else left
        elif 0 in (one, other):
            return self.zero if operator == "&" else left if other == 0 else right
        elif left.rank > right.rank:
            left, right = right, left
        term = self.make("bits", (left, right), (operator, width), "int")

        def in_range() -> Term:
            masks = [self.implies(self.at_most(self.zero, mask), self.at_most(term, mask)) for mask in (left, right)]
            return self.all_of((self.within(self.zero, term, modulus), *(masks if operator == "&" else ())))

        term.facts = in_range
        return term

    # Collections

    def display(self, shape: str, items: Sequence[Term]) -> Term:
        term = self.make("display", tuple(items), shape)
        if shape in FINITE:
            term.identity = lambda: self._contents(term)
        return term

    def joined(self, operator: str, shape: str, left: Term, right: Term) -> Term:
        """`+`, `-` or `*` of two collections."""
        if operator != "*" and right.op == "display" and not right.args:
            return left
        if operator == "+" and left.op == "display" and not left.args:
            return right
        if shape == "seq" and left.op == right.op == "display" and len(left.args) + len(right.args) <= _MAX_ITEMS:
            return self.display(shape, left.args + right.args)
        if shape in ("set", "iset", "multiset"):
            if left is right and (operator, shape) != ("+", "multiset"):
                return self.display(shape, ()) if operator == "-" else left
            if operator != "-" and left.rank > right.rank:
                left, right = right, left
        term = self.make("joined", (left, right), (operator, shape))
        if shape == "seq":
            term.identity = lambda: self._contents(term)
        return term

    def size(self, collection: Term) -> Term:
        """Of a finite collection, or of an array's contents."""
        op, args = collection.op, collection.args
        self.spend(1)
        if op == "display" and (collection.data in ("seq", "multiset") or len(args) < 2):
            return self.constant(len(args))
        if op == "joined" and collection.data in (("+", "seq"), ("+", "multiset")):
            return self.plus(with_stack_room(self.size, args[0]), with_stack_room(self.size, args[1]))
        if op == "multiset" or (op == "update" and collection.data == "seq"):
            return with_stack_room(self.size, args[0])
        if op == "elements":
            return self.length(args[0], "Length")
        term = self.make("size", (collection,), None, "int")
        term.facts = lambda: self.all_of((self.at_most(self.zero, term), self._size_fact(term, collection)))
        return term

    def length(self, array: Term, name: str) -> Term:
        term = self.make("length", (array,), name, "int")
        term.facts = lambda: self.at_most(self.zero, term)
        return term

    def item(self, sequence: Term, index: Term, kind: TermKind) -> Term:
        while sequence.op == "slice":
            sequence, index = sequence.args[0], self.plus(sequence.args[1], index)
        position = index.number
        if sequence.op == "display" and isinstance(position, int) and 0 <= position < len(sequence.args):
            return sequence.args[position]
        if sequence.op == "update":
            before, changed, value = sequence.args
            self.spend(1)
            return self.conditional(self.same(index, changed), value, with_stack_room(self.item, before, index, kind))
        term = self.make("item", (sequence, index), None, kind)
        if sequence.op == "display" and len(sequence.args) <= _MAX_SPELT_OUT:
            term.facts = lambda: self._one_of_items(term)
        return term

    def lookup(self, mapping: Term, key: Term, kind: TermKind) -> Term:
        if mapping.op == "update" and mapping.data in ("map", "imap"):
            before, changed, value = mapping.args
            self.spend(1)
            return self.conditional(self.equal(key, changed), value, with_stack_room(self.lookup, before, key, kind))
        term = self.make("lookup", (mapping, key), None, kind)
        term.meaning = lambda other: self.lookup(other, key, kind)
        return term

    def slice(self, sequence: Term, low: Term | None, high: Term | None) -> Term:
        if low in (None, self.zero) and (high is None or high is self.size(sequence)):
            return sequence
        low, high = low or self.zero, high or self.size(sequence)
        if low is high:
            return self.display("seq", ())
        if (
            sequence.op == "display"
            and isinstance(low.number, int)
            and isinstance(high.number, int)
            and low.number >= 0
        ):
            return self.display("seq", sequence.args[low.number : max(high.number, 0)])
        term = self.make("slice", (sequence, low, high))
        # To mention the size brings in what is known of it.
        term.identity = lambda: self.at_most(self.zero, self.size(term))
        return term

    def contains(self, shape: str, collection: Term, element: Term) -> Term:
        op, args = collection.op, collection.args
        self.spend(1)
        if op == "display" and len(args) <= _MAX_ITEMS:
            return self.any_of([self.equal(element, item) for item in args])
        if op == "member" and collection.data == "Keys":
            return with_stack_room(self.contains, "map" if shape == "set" else "imap", args[0], element)
        if op == "multiset":
            return with_stack_room(self.contains, collection.data, args[0], element)
        if op == "joined" and (collection.data[0] == "+" or shape in ("set", "iset")):
            left, right = [with_stack_room(self.contains, shape, part, element) for part in args]
            if collection.data[0] == "+":
                return self.any_of((left, right))
            return self.all_of((left, right if collection.data[0] == "*" else self.negated(right)))
        if op == "update" and collection.data in ("map", "imap"):
            return self.any_of((self.equal(element, args[1]), with_stack_room(self.contains, shape, args[0], element)))
        term = self.make("contains", (collection, element), None, "bool")
        term.meaning = lambda other: self.contains(shape, other, element)

        def facts() -> Term:
            found = [self.implies(term, self.less(self.zero, self.size(collection))) if shape in FINITE else TRUE]
            if element.op == "item" and element.args[0] is collection:
                found.append(self.implies(self.within(self.zero, element.args[1], self.size(collection)), term))
            return self.all_of(found)

        term.facts = facts
        return term

    def included(self, shape: str, left: Term, right: Term) -> Term:
        """A subset or a prefix. Of two collections, neither need include the other."""
        if left is right or (left.op == "display" and not left.args):
            return TRUE
        self.spend(1)
        if shape in ("set", "iset"):
            if left.op == "display" and len(left.args) <= _MAX_ITEMS:
                return self.all_of([self.contains(shape, right, item) for item in left.args])
            if left.op == "joined" and left.data[0] == "+":
                return self.all_of([with_stack_room(self.included, shape, part, right) for part in left.args])
        if right.op == "joined" and right.data[0] == "+" and left in right.args[: 1 if shape == "seq" else 2]:
            return TRUE
        if left.op == "joined" and right in left.args[: {"+": 0, "-": 1, "*": 2}.get(left.data[0], 0)]:
            return TRUE
        term = self.make("included", (left, right), None, "bool")

        def facts() -> Term:
            equal = self.equal(left, right)
            found = [self.implies(equal, term)]
            if shape in FINITE:
                smaller = self.less(self.size(left), self.size(right))
                found.append(self.implies(term, self.any_of((smaller, equal))))
            return self.all_of(found)

        term.facts = facts
        return term

    def _one_of_items(self, item: Term) -> Term:
        display, index = item.args
        cases = enumerate(display.args)
        return self.all_of([self.implies(self.same(index, self.constant(at)), self.same(item, x)) for at, x in cases])

    def _contents(self, collection: Term) -> Term:
        """What anything that equals the collection inherits from it."""
        found = [self.same(self.make("size", (collection,), None, "int"), self.size(collection))]
        if collection.op == "display" and collection.data == "seq" and len(collection.args) <= _MAX_SPELT_OUT:
            for position, item in enumerate(collection.args):
                found.append(self.same(self.make("item", (collection, self.constant(position)), None, item.kind), item))
        return self.all_of(found)

    def _size_fact(self, size: Term, collection: Term) -> Term:
        op, args = collection.op, collection.args
        if op == "display":
            return self.within(self.constant(1), size, self.constant(len(args) + 1))
        if op == "slice":
            whole, low, high = args
            fits = [self.at_most(self.zero, low), self.at_most(low, high), self.at_most(high, self.size(whole))]
            return self.implies(self.all_of(fits), self.same(size, self.minus(high, low)))
        if op == "joined" and collection.data[1] in FINITE:
            sizes = [self.size(part) for part in args[: 1 if collection.data[0] == "-" else 2]]
            is_union = collection.data[0] == "+"
            return self.all_of([self.at_most(part, size) if is_union else self.at_most(size, part) for part in sizes])
        if op == "tabulated":
            return self.implies(self.at_most(self.zero, args[0]), self.same(size, args[0]))
        return TRUE

    # Datatypes and tuples

    def construct(self, datatype: object, case: int, cases: int, names: tuple[str, ...], parts: Sequence[Term]) -> Term:
        """The value of one of a datatype's `cases`, whose destructors have these names."""
        term = self.make("construct", tuple(parts), (case, cases, names, datatype))

        def identity() -> Term:
            found = [self.same(self._case(term, cases), self.constant(case))]
            for name, part in zip(names, parts, strict=True):
                found.append(self.same(self.make("part", (term,), name, part.kind), part))
            return self.all_of(found)

        term.identity = identity
        return term

    def is_case(self, value: Term, case: int, cases: int) -> Term:
        if value.op == "construct" or cases == 1:
            return TRUE if cases == 1 or value.data[0] == case else FALSE
        return self.same(self._case(value, cases), self.constant(case))

    def part(self, value: Term, name: str, kind: TermKind) -> Term:
        if value.op == "construct" and name in value.data[2]:
            position: int = value.data[2].index(name)
            return value.args[position]
        return self.make("part", (value,), name, kind)

    def _case(self, value: Term, cases: int) -> Term:
        term = self.make("case", (value,), cases, "int")
        term.facts = lambda: self.within(self.zero, term, self.constant(cases))
        return term
