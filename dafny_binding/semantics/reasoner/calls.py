"""Names, members and calls as terms. A function is unfolded where the budget allows, and is otherwise an atom."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence

from dafny_binding.semantics.names.lookup import is_type
from dafny_binding.semantics.names.members import Selector, expand, representation
from dafny_binding.semantics.names.modules import ModuleView, is_abstract
from dafny_binding.semantics.names.resolution import resolution
from dafny_binding.semantics.names.signatures import (
    clauses,
    constructors,
    implementation,
    instantiation,
    resolve_type,
    signature,
    type_parameters,
    versions,
)
from dafny_binding.semantics.reasoner.frames import Guarantees, Unfolding, kind_of
from dafny_binding.semantics.reasoner.terms import TRUE, Term
from dafny_binding.semantics.symbols import Symbol, per_symbol
from dafny_binding.semantics.types.model import BOOL, Type
from dafny_binding.syntax import declarations as d
from dafny_binding.syntax import nodes as n

MAX_UNFOLDING_DEPTH = 12
_UNFOLDING_COST = 4
_MAX_UNFOLDED_CHARACTERS = 20_000
# Translating and resolving a definition of this many characters costs about a step.
_CHARACTERS_PER_STEP = 6


class Calls(Guarantees):
    """The part of the translator that handles names, members and calls."""

    def __init__(self, subject: Symbol, fuel: int) -> None:
        super().__init__(fuel)
        self.lemmas: list[Term] = []
        """What the result types of unfolded functions say, and the definitions of calls that were first left folded."""
        self.reserve = 0
        """Unfolding stops when the fuel falls below this, so that some is left for the search."""
        self.is_thrifty = False
        """Whether a definition stays folded unless, by its length, all of it can be translated above the reserve."""
        self.is_sealed: Callable[[Symbol], bool] | None = None
        """Picks the functions and constants whose definitions are not to be used."""
        self._own = versions(subject)
        self._put_off: set[Term] = set()
        self._unfolded: dict[Term, Term] = {}

    def parameter(self, variable: n.Variable, frame: Unfolding) -> Term:
        declared = frame.type_of(variable)
        term = self.make("parameter", (), variable, kind_of(declared))
        term.declared = declared if variable.type else None
        return term

    def name(self, node: n.Name | n.Member, frame: Unfolding) -> Term:
        target = frame.found.target(node)
        if isinstance(target, n.Variable):
            value = frame.values.get(target)
            if value is None:
                value = frame.values[target] = self.parameter(target, frame)
            return value
        if isinstance(target, Selector):
            return self._select(node, target, frame)
        if isinstance(target, Symbol):
            if isinstance(target.declaration, d.Constructor):
                return self.constructed(target, ())
            if isinstance(target.declaration, d.Field):
                return self.field(node, target, frame)
            if target.is_function and not _generics(target):
                return self.make(
                    "function", (self._receiver(node, target, frame),), (target, _view(node, target, frame))
                )
        return self.unknown(kind_of(frame.type_of(node)))

    def call(self, node: n.Call, frame: Unfolding) -> Term:
        callee, target = node.callee, frame.found.target(node.callee)
        if node.label or node.depth:
            return self.unknown(kind_of(frame.type_of(node)))
        given = [self.translate(argument, frame) for argument in node.arguments]
        if isinstance(target, Symbol) and not isinstance(target.declaration, d.Field):
            receiver = self._receiver(callee, target, frame)
            arguments = self._arguments(target, given, node.names, receiver, frame)
            if arguments is not None and isinstance(target.declaration, d.Constructor):
                return self.constructed(target, arguments)
            if arguments is not None and target.is_function:
                return self._function(node, target, receiver, arguments, frame)
            return self.unknown(kind_of(frame.type_of(node)))
        function = self.translate(callee, frame)
        if function.op == "binding" and function.meaning and len(frame.calls) < MAX_UNFOLDING_DEPTH:
            written, home = function.meaning
            inner: Unfolding = home.copy()
            inner.values.update(zip(written.parameters, given, strict=False))
            inner.state, inner.depth = frame.state, max(frame.depth, home.depth + len(given))
            inner.calls = (*frame.calls, frame.symbol)
            return self.translate(written.body, inner)
        return self.make("apply", (function, *given), self.heap(frame), kind_of(frame.type_of(node)))

    def constructed(self, constructor: Symbol, parts: Sequence[Term]) -> Term:
        case, cases, names = layout(constructor)
        if len(parts) != len(names):
            return self.unknown("other")
        return self.construct(constructor.parent, case, cases, names, parts)

    def destructed(self, value: Term, constructor: Symbol | None, position: int, found: Type) -> Term:
        """Part of a datatype's value, or with no constructor of a tuple."""
        term = self.part(value, layout(constructor)[2][position] if constructor else str(position), kind_of(found))
        if value.declared:
            holder = representation(value.declared)
            if constructor:
                term.declared = signature(constructor).parameter_types[position].substitute(instantiation(holder))
            else:
                term.declared = holder.argument(position)
        return term

    def updated(self, record: Term, shape: Type, changes: Mapping[str, Term]) -> Term | None:
        """`record.(name := value)` as its constructor would make it, if the datatype has only one."""
        cases = constructors(shape.symbol) if shape.symbol else ()
        if not cases or layout(cases[0])[1] != 1 or not _is_settled(shape):
            return None
        names, types = layout(cases[0])[2], signature(cases[0]).parameter_types
        self.spend(len(names))
        parts = []
        for position, (name, declared) in enumerate(zip(names, types, strict=True)):
            found = declared.substitute(instantiation(shape))
            parts.append(changes.get(name) or self.destructed(record, cases[0], position, found))
        return self.constructed(cases[0], parts) if set(changes) <= set(names) else None

    def field(self, node: n.Name | n.Member, field: Symbol, frame: Unfolding) -> Term:
        holder, kind = self._receiver(node, field, frame), kind_of(frame.type_of(node))
        declaration = field.declaration
        assert isinstance(declaration, d.Field)
        view = _view(node, field, frame)
        if field.kind == "var":
            term = self.read("field", holder, field, kind, frame)
        else:
            is_generic = field.is_static and field.owner is not None and bool(type_parameters(field.owner))
            if is_generic:
                return self.unknown(kind)
            term = self.make("constant", (holder,), (field, view), kind)
            value = None if self.is_sealed and self.is_sealed(field) else declaration.value
            if value and not declaration.damage and field not in frame.calls and self._may_unfold(field, frame):
                if term not in self._unfolded:
                    inner = frame.entering(field, holder)
                    inner.view = view
                    is_plain = not inner.found.part(value).unresolved and not (
                        field.owner and type_parameters(field.owner)
                    )
                    self._unfolded[term] = self.translate(value, inner) if is_plain else term
                if self._unfolded[term] is not term:
                    return self._unfolded[term]
        if declaration.type and term.declared is None:
            values = instantiation(expand(holder.declared)) if holder.declared else {}
            is_owner = holder.declared is not None and expand(holder.declared).symbol is field.owner
            term.declared = resolve_type(field, declaration.type).substitute(values if is_owner else {})
        return term

    def _receiver(self, node: n.Expr, member: Symbol, frame: Unfolding) -> Term:
        if member.is_static or isinstance(member.declaration, d.Constructor):
            return self.null
        return self.translate(node.target, frame) if isinstance(node, n.Member) else frame.this

    def _select(self, node: n.Name | n.Member, selector: Selector, frame: Unfolding) -> Term:
        holder = self.translate(node.target, frame) if isinstance(node, n.Member) else frame.this
        name, found = selector.name, frame.type_of(node)
        if selector.kind == "discriminator":
            return self.is_case(holder, *layout(selector.constructors[0])[:2])
        if selector.kind == "destructor":
            constructor = selector.constructors[0]
            return self.destructed(holder, constructor, layout(constructor)[2].index(name), found)
        if selector.kind == "item":
            return self.destructed(holder, None, int(name), found)
        shape = frame.shape_of(node.target) if isinstance(node, n.Member) else None
        if shape is None or shape.symbol is not None or shape.name == "arrow":
            return self.make("member", (holder,), (name, frame.state), kind_of(found))
        if shape.rank:
            return self.length(holder, name)
        return self.floor(holder) if name == "Floor" else self.make("member", (holder,), name, kind_of(found))

    def _arguments(
        self, callee: Symbol, given: list[Term], names: tuple[str | None, ...], receiver: Term, frame: Unfolding
    ) -> list[Term] | None:
        """In the order of the parameters, with defaults."""
        parameters = signature(callee).parameters
        if len(given) == len(parameters) and not names:
            return given
        if len(given) > len(parameters) or not self._may_unfold(callee, frame):
            return None
        self.spend(len(parameters))
        named = {name: value for name, value in zip(names, given, strict=False) if name}
        inner = frame.entering(callee, receiver)
        inner.values.update(zip(parameters, given[: len(given) - len(named)], strict=False))
        inner.values.update({parameter: named[parameter.name] for parameter in parameters if parameter.name in named})
        missing = [parameter for parameter in parameters if parameter not in inner.values]
        inner.values.update({parameter: self.unknown(kind_of(inner.type_of(parameter))) for parameter in missing})
        for parameter in missing:
            if parameter.default is None or inner.found.part(parameter.default).unresolved or _generics(callee):
                return None
            inner.values[parameter] = self.translate(parameter.default, inner)
        return [inner.values[parameter] for parameter in parameters]

    def _function(
        self, node: n.Call, function: Symbol, receiver: Term, arguments: list[Term], frame: Unfolding
    ) -> Term:
        shape, kind = signature(function), kind_of(frame.type_of(node))
        types = _instance(node, function, frame) if _generics(function) else {}
        if types is None or function.declaration.damage == "header":
            return self.unknown(kind)
        heap: object = None
        if "twostate" in function.declaration.modifiers:
            heap = (frame.old, frame.state)
        elif frames := _reads(function):
            heap = frame.state if isinstance(frames[0], n.Wildcard) else self.heap(frame)
        view = _view(node.callee, function, frame)
        term = self.make("call", (receiver, *arguments), (function, heap, view, *types.values()), kind)
        if term in self._unfolded:
            return self._unfolded[term]
        term.declared = shape.result
        if function in self._own or (self.is_sealed and self.is_sealed(function)):
            return term
        if not self._may_unfold(function, frame):
            self._put_off.add(term)
            return term
        # Recursion is followed where the arguments are known, since then its guards fold. A predicate over values that
        # the contract itself names gets one step.
        is_worth_a_step = kind == "bool" and heap is None and frame.symbol in self._own
        is_repeated = function in frame.calls or (not is_worth_a_step and _seems_recursive(function))
        is_known = function.is_static and all(map(_is_literal, arguments))
        if (is_repeated and not is_known) or (body := _definition(function)) is None:
            return term
        self.spend(_UNFOLDING_COST)
        inner = frame.entering(function, receiver)
        inner.types, inner.view = types, view
        inner.values.update(zip(shape.parameters, arguments, strict=True))
        value = self._unfolded[term] = self.translate(body, inner)
        # Outside its domain, a body may break the result type that the folded call is taken to have.
        if term in self._put_off and kind == "bool" and not frame.depth:
            self.lemmas.append(self.same(term, value))
        if shape.result is not BOOL and not frame.depth and value.number is None and value.declared != shape.result:
            self._note_result_type(function, value, inner)
        return value

    def _note_result_type(self, function: Symbol, value: Term, inner: Unfolding) -> None:
        shape = signature(function)
        promise = self.constraint(shape.result, value, inner)
        if promise is TRUE:
            return
        pairs = zip(shape.parameter_types, shape.parameters, strict=True)
        domain = [self.membership(t.substitute(inner.types), inner.values[p], inner) for t, p in pairs]
        for _, clause in clauses(function, "requires"):
            if inner.found.part(clause).unresolved:
                return
            domain.append(self.translate(clause.expressions[0], inner))
        self.lemmas.append(self.implies(self.all_of(domain), promise))

    def _may_unfold(self, symbol: Symbol, frame: Unfolding) -> bool:
        size = symbol.declaration.end - symbol.declaration.start
        left = self.fuel - self.reserve - (size // _CHARACTERS_PER_STEP if self.is_thrifty else 0)
        return len(frame.calls) <= MAX_UNFOLDING_DEPTH and left > 0 and size < _MAX_UNFOLDED_CHARACTERS


@per_symbol
def layout(constructor: Symbol) -> tuple[int, int, tuple[str, ...]]:
    """A constructor's position, the number of its datatype's cases, and a name for each of its parts."""
    header = next(header for header in constructor.parent.headers if constructor in _positions(header))
    parameters = signature(constructor).parameters
    names = tuple([parameter.name or f"{constructor.name}#{i}" for i, parameter in enumerate(parameters)])
    # A datatype that did not parse may have cases that were not read.
    return _positions(header)[constructor], len(header.constructors) + bool(header.declaration.damage), names


@per_symbol
def _positions(datatype: Symbol) -> dict[Symbol, int]:
    return {constructor: position for position, constructor in enumerate(datatype.constructors)}


@per_symbol
def _definition(function: Symbol) -> n.Expr | None:
    holder = implementation(function)
    body = holder and holder.routine.body
    if not isinstance(body, n.Expr) or function.declaration.damage or "protected" in function.declaration.modifiers:
        return None
    # A body that assumes something, as a placeholder does, need not be the definition.
    is_assumed = isinstance(body, n.Let) and any(isinstance(s, n.Claim) and s.keyword == "assume" for s in body.steps)
    return None if is_assumed or resolution(function).part(body).unresolved else body


@per_symbol
def _seems_recursive(function: Symbol) -> bool:
    """A guess, which spares resolving the body. It decides only how hard the reasoner tries."""
    body = function.routine.body
    text = function.text(body) if body else ""
    at = text.find(function.name + "(")
    return at >= 0 and not text[:at][-1:].isalnum()


@per_symbol
def _reads(function: Symbol) -> list[n.Expr]:
    frames = [frame for _, clause in clauses(function, "reads") for frame in clause.expressions]
    owner = function.owner
    if owner and owner.declaration.attribute("autocontracts", "@AutoContracts"):
        frames.append(n.Wildcard(0, 0))
    return sorted(frames, key=lambda frame: not isinstance(frame, n.Wildcard))


@per_symbol
def _generics(function: Symbol) -> tuple[str, ...]:
    return signature(function).type_parameters + (type_parameters(function.owner) if function.owner else ())


def _instance(node: n.Call, function: Symbol, frame: Unfolding) -> dict[str, Type] | None:
    """What each type parameter stands for at a call, if that can be told."""
    shape, callee = signature(function), node.callee
    found: dict[str, Type] = {}
    if isinstance(callee, n.Name | n.Member):
        written = [resolve_type(frame.symbol, argument).substitute(frame.types) for argument in callee.type_arguments]
        found.update(zip(shape.type_parameters, written, strict=False))
    if function.owner and isinstance(callee, n.Member):
        receiver = expand(frame.type_of(callee.target))
        found.update(instantiation(receiver) if receiver.symbol is function.owner else {})
    elif function.owner and function.owner is frame.symbol.owner:
        found.update({name: frame.types.get(name) or Type(name) for name in type_parameters(function.owner)})
    pending = list(zip((*shape.parameter_types, shape.result), frame.type_of(callee).arguments, strict=False))
    for formal, actual in pending:
        if formal.is_parameter:
            found.setdefault(formal.name, actual)
        elif formal.name == actual.name:
            pending += zip(formal.arguments, actual.arguments, strict=False)
    names = _generics(function)
    return {name: found[name] for name in names} if all(n in found and _is_settled(found[n]) for n in names) else None


def _is_settled(found: Type) -> bool:
    """Whether a type is known in full, and small: instances of instances can double at each step."""
    pending = [found]
    for inner in pending:
        if inner.is_unknown or len(pending) > 24:
            return False
        pending += inner.arguments
    return True


def _view(node: n.Expr, symbol: Symbol, frame: Unfolding) -> object:
    """`A.F` and `B.F` are one declaration, but two functions, where `A` and `B` refine the module that has it."""
    module = symbol.parent.module
    if module.parent is None:
        return module
    path: list[str] = []
    while isinstance(node, n.Member):
        node = node.target
        holder = frame.found.target(node)
        if isinstance(holder, ModuleView) and isinstance(node, n.Name | n.Member):
            if not path and holder.scope is module and not is_abstract(module):
                return module
            path.append(node.name)
        elif not (isinstance(holder, Symbol) and is_type(holder)):
            break
    return (frame.view, *path) if path else frame.view if is_abstract(module) else module


def _is_literal(term: Term) -> bool:
    if term.op in ("display", "construct"):
        return len(term.args) <= 8 and all(not part.args and _is_literal(part) for part in term.args)
    return term.number is not None
