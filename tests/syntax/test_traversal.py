from typing import get_args, get_origin, get_type_hints

from dafny_binding.syntax import declarations, nodes, parse_source, walk


def leaves(annotation):
    if get_origin(annotation) is None:
        return [] if annotation in (..., type(None)) else [annotation]
    return [leaf for argument in get_args(annotation) for leaf in leaves(argument)]


def is_node(kind):
    return isinstance(kind, type) and issubclass(kind, nodes.Node)


def test_every_field_that_holds_nodes_has_a_form_that_children_understands():
    for kind in filter(is_node, [*vars(nodes).values(), *vars(declarations).values()]):
        for name, annotation in get_type_hints(kind).items():
            if any(map(is_node, leaves(annotation))):
                assert all(map(is_node, leaves(annotation))), (kind, name)
                for form in (annotation, *get_args(annotation)):
                    if get_origin(form) is tuple:
                        item = get_args(form)[0]
                        assert is_node(item) or all(map(is_node, get_args(item))), (kind, name)


def test_a_walk_gives_nodes_and_no_plain_data():
    (entry,) = parse_source("ghost function F(): bool { G(a, y := b) < c <= d }").entries
    found = list(walk(entry.declaration))
    assert all(isinstance(node, nodes.Node) for node in found)
    assert [node.name for node in found if isinstance(node, nodes.Name)] == ["G", "a", "b", "c", "d"]
