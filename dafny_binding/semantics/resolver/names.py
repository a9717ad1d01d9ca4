"""Names, members, calls and patterns."""

from dafny_binding.host import with_stack_room
from dafny_binding.semantics.names.lookup import is_type, lookup, lookup_in
from dafny_binding.semantics.names.members import Selector, expand, find_member, representation
from dafny_binding.semantics.names.modules import ModuleView
from dafny_binding.semantics.names.signatures import (
    constructors,
    instantiation,
    resolve_type,
    signature,
    type_parameter,
    type_parameters,
)
from dafny_binding.semantics.resolver.state import ResolverState
from dafny_binding.semantics.symbols import Symbol, per_symbol
from dafny_binding.semantics.types.inference import TypeVariable, followed, opened_up, unify
from dafny_binding.semantics.types.model import UNKNOWN, Type, arrow
from dafny_binding.syntax import declarations as d
from dafny_binding.syntax import nodes as n


class NameResolver(ResolverState):
    """The part of the resolver that handles names, members, calls and patterns."""

    def name(self, node: n.Name, *, qualifies: bool = False) -> Type:
        if variable := self.variables.get(node.name):
            self.targets[node] = variable
            return self.types[variable]
        if self.this and (member := find_member(self.this, node.name)):
            return self._found_member(node, *member)
        found = lookup(self.module, node.name, qualifies=qualifies)
        if found is None and (node.name == "_k" or (qualifies and type_parameter(self.symbol, node.name))):
            self.targets[node] = Selector("builtin", node.name)
            return UNKNOWN if node.name == "_k" else Type("'" + node.name)
        return self._found(node, found)

    def member(self, node: n.Member, *, qualifies: bool = False) -> Type:
        target = node.target
        if isinstance(target, n.Name):
            receiver = self.types[target] = self.name(target, qualifies=True)
        elif isinstance(target, n.Member):
            receiver = self.types[target] = with_stack_room(self.member, target, qualifies=True)
        else:
            receiver = self.infer(target)
        holder = self.targets.get(target)
        if isinstance(holder, ModuleView):
            return self._found(node, lookup_in(holder, node.name, qualifies=qualifies))
        if isinstance(holder, Symbol) and is_type(holder):
            return self._static_member(node, holder, receiver, qualifies)
        return self.once_known(receiver, lambda known: self.select(node, known, node.name))

    def select(self, node: n.Node, receiver: Type, name: str) -> Type:
        bounded = type_parameter(self.symbol, receiver.name[1:]) if receiver.is_parameter else None
        candidates = [self.written(bound) for bound in bounded.bounds] if bounded else [receiver]
        for candidate in candidates:
            if member := find_member(candidate, name):
                return self._found_member(node, *member)
        return self.fail(node)

    def call(self, node: n.Call) -> Type:
        callee = self.infer(node.callee)
        if node.depth:
            self.infer(node.depth)
        arguments = [self.infer(argument) for argument in node.arguments]
        return self.once_known(callee, lambda known: self.apply(node.callee, known, arguments, node.names))

    def apply(self, callee: n.Node, function: Type, arguments: list[Type], names: tuple[str | None, ...]) -> Type:
        function = representation(function)
        if function.name != "arrow":
            return UNKNOWN
        target = self.targets.get(callee)
        declared = [p.name for p in signature(target).parameters] if names and isinstance(target, Symbol) else []
        for index, argument in enumerate(arguments):
            if names and names[index] in declared:
                index = declared.index(names[index] or "")
            if index < len(function.arguments) - 1:
                parameter = followed(function.arguments[index])
                widened = expand(parameter)
                if isinstance(argument, TypeVariable) and widened is not parameter:
                    argument.narrowed = argument.narrowed or parameter
                unify(argument, widened, expand)
        return function.arguments[-1]

    def pattern(self, pattern: n.Pattern, subject: Type, *, refutable: bool) -> None:
        """Declares a pattern's variables. Where it is `refutable`, a bare name may be a constructor or a constant."""
        if isinstance(pattern, n.Variable):
            named = self._case_name(pattern.name, subject) if refutable and pattern.type is None else None
            if named and (named.kind == "const" or not signature(named).parameters):
                unify(subject, self._found(pattern, named), expand)
            else:
                unify(self.declare(pattern), subject, expand)
        elif isinstance(pattern, n.OrPattern):
            for option in pattern.options:
                with_stack_room(self.pattern, option, subject, refutable=refutable)
        elif isinstance(pattern, n.Literal):
            self.check(pattern, subject)
        else:
            if pattern.name:
                built = self._found(pattern, self._case_name(pattern.name, subject))
                parts, whole = (built.arguments[:-1], built.arguments[-1]) if built.name == "arrow" else ((), built)
            else:
                parts = tuple([TypeVariable() for _ in pattern.arguments])
                whole = Type("tuple", parts)
            unify(whole, subject, expand)
            for index, argument in enumerate(pattern.arguments):
                part = parts[index] if index < len(parts) else UNKNOWN
                with_stack_room(self.pattern, argument, part, refutable=refutable)

    def _case_name(self, name: str, subject: Type) -> Symbol | None:
        datatype = representation(subject).symbol
        if datatype and (found := _cases_by_name(datatype).get(name)):
            return found
        member = self.this and find_member(self.this, name)
        named = member[0] if member else lookup(self.module, name)
        if not isinstance(named, Symbol):
            return None
        is_open_case = isinstance(named.declaration, d.Constructor) and representation(subject).is_unknown
        return named if is_open_case or named.kind == "const" else None

    def _static_member(self, node: n.Member, holder: Symbol, receiver: Type, qualifies: bool) -> Type:
        instance = expand(receiver)
        if instance.symbol and (constructor := _cases_by_name(instance.symbol).get(node.name)):
            return self._found_member(node, constructor, instance)
        if member := find_member(receiver, node.name):
            return self._found_member(node, *member)
        # The name was taken for a type, yet it may be the opened module, or a constructor, of the same name.
        if holder.parent.name.rpartition(".")[2] == holder.name:
            return self._found(node, lookup_in(ModuleView(holder.parent), node.name, qualifies=qualifies))
        return self.fail(node)

    def _found(self, node: n.Node, found: Symbol | ModuleView | None) -> Type:
        if found is None:
            return self.fail(node)
        if isinstance(found, ModuleView):
            self.targets[node] = found
            return UNKNOWN
        if not is_type(found):
            return self._found_member(node, found, None)
        self.use(node, found)
        return Type(found.name, tuple(self._fresh(node, type_parameters(found)).values()), found)

    def _found_member(self, node: n.Node, member: Symbol | Selector, instance: Type | None) -> Type:
        if isinstance(member, Selector):
            if member.iterator:
                self.use(node, member.iterator)
            self.targets[node] = member
            return instance or UNKNOWN
        self.use(node, member)
        if instance is not None:
            values = instantiation(instance)
        else:
            values = {name: TypeVariable() for name in type_parameters(member.owner)} if member.owner else {}
        declaration = member.declaration
        if isinstance(declaration, d.Field):
            declared = resolve_type(member, declaration.type) if declaration.type else self.constant_type(member)
            return opened_up(declared).substitute(values)
        if isinstance(declaration, d.Constructor) and not declaration.parameters:
            return signature(member).result.substitute(values)
        if not isinstance(declaration, d.Routine | d.Constructor):
            return self.fail(node)
        shape = signature(member)
        if shape.type_parameters:
            values |= self._fresh(node, shape.type_parameters)
        result = shape.result
        if member.is_routine and not member.is_function:
            result = shape.result_types[0] if len(shape.results) == 1 else Type("tuple", shape.result_types)
        return arrow(shape.parameter_types, result).substitute(values)

    def _fresh(self, node: n.Node, parameters: tuple[str, ...]) -> dict[str, Type]:
        given = node.type_arguments if isinstance(node, n.Name | n.Member) else ()
        return {name: self.written(given[i] if i < len(given) else None) for i, name in enumerate(parameters)}


@per_symbol
def _cases_by_name(datatype: Symbol) -> dict[str, Symbol]:
    """Of two cases with one name, it has the first."""
    return {case.name: case for case in reversed(constructors(datatype))}
