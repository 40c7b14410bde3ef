"""Small questions about tree-sitter nodes. Those about calls and wrappers are for C++."""

from collections.abc import Iterator

from tree_sitter import Node

NAMED_CASTS = frozenset({"static_cast", "reinterpret_cast", "const_cast"})
_BRANCH_HINTS = frozenset({"likely", "unlikely", "LIKELY", "UNLIKELY", "__builtin_expect"})
_NAME_FIELDS = {
    "qualified_identifier": "name",
    "template_function": "name",
    "template_method": "name",
    "template_type": "name",
    "field_expression": "field",
}


def text(node: Node | None) -> str:
    """The node's code, after macro expansion and without comments. Empty for None."""
    return (node.text or b"").decode(errors="replace") if node else ""


def compact(node: Node | None) -> str:
    """The code without white space, for comparing expressions."""
    return "".join(text(node).split())


def line(node: Node) -> int:
    return node.start_point[0] + 1


def end_line(node: Node) -> int:
    return node.end_point[0] + 1


def field(node: Node | None, name: str) -> Node | None:
    return node.child_by_field_name(name) if node else None


def operator(node: Node | None) -> str:
    """The operator of a binary, unary, pointer, update, assignment or field expression; otherwise empty."""
    token = field(node, "operator")
    return token.type if token else ""


def walk(node: Node) -> Iterator[Node]:
    """The node and its named descendants in source order. `ParsedFile.nodes` is faster for whole functions."""
    pending = [node]
    while pending:
        current = pending.pop()
        yield current
        pending += current.named_children[::-1]


def ancestors(node: Node) -> Iterator[Node]:
    """Innermost first."""
    outer = node.parent
    while outer:
        yield outer
        outer = outer.parent


def ancestor(node: Node, *types: str) -> Node | None:
    return next((outer for outer in ancestors(node) if outer.type in types), None)


def contains(outer: Node | None, inner: Node) -> bool:
    return outer is not None and outer.start_byte <= inner.start_byte and inner.end_byte <= outer.end_byte


def last_name(node: Node | None) -> str:
    """`Get` for `Get`, `ns::Get<T>` and `object->Get`."""
    while node and (node.type in _NAME_FIELDS or node.type == "dependent_name"):
        node = field(node, _NAME_FIELDS[node.type]) if node.type in _NAME_FIELDS else node.named_children[0]
    return text(node)


def callee(call: Node | None) -> str:
    """The unqualified name that a call expression calls; empty for any other node."""
    return last_name(field(call, "function")) if call and call.type == "call_expression" else ""


def receiver(call: Node) -> Node | None:
    """`a.b` in `a.b->Get()`."""
    function = field(call, "function")
    return field(function, "argument") if function and function.type == "field_expression" else None


def arguments(call: Node) -> list[Node]:
    found = field(call, "arguments")
    return found.named_children if found else []


def template_arguments(node: Node) -> list[Node]:
    """Those of a call, or of a possibly qualified name or type."""
    name = field(node, "function") if node.type == "call_expression" else node
    while name and name.type in ("qualified_identifier", "field_expression", "dependent_name"):
        name = name.named_children[-1]
    return arguments(name) if name else []


def strip_parens(node: Node) -> Node:
    """Looks through parentheses, the `(...)` of an `if` or `while`, and branch hints such as `unlikely(...)`."""
    while True:
        if node.type in ("parenthesized_expression", "condition_clause") and node.named_child_count:
            node = node.named_children[-1]
        elif callee(node) in _BRANCH_HINTS and arguments(node):
            node = arguments(node)[0]
        else:
            return node


def cast_parts(node: Node) -> tuple[Node, Node] | None:
    """The type and the operand of `(T)x`, `static_cast<T>(x)` or `int64_t(x)`."""
    if node.type == "cast_expression":
        return node.named_children[0], node.named_children[-1]
    if node.type != "call_expression" or len(operands := arguments(node)) != 1:
        return None
    function, name = node.named_children[0], callee(node)
    if name in NAMED_CASTS and (types := template_arguments(node)):
        return types[0], operands[0]
    is_type = function.type == "primitive_type" or (name.endswith("_t") and function.type != "field_expression")
    return (function, operands[0]) if is_type else None


def strip_casts(node: Node) -> Node:
    """Looks through casts as well as parentheses."""
    node = strip_parens(node)
    while parts := cast_parts(node):
        node = strip_parens(parts[1])
    return node


def string_value(node: Node) -> str | None:
    """The content of a string literal or of adjacent ones, with escapes as written. None for anything else."""
    parts = node.named_children if node.type == "concatenated_string" else [node]
    if any(part.type != "string_literal" for part in parts):
        return None
    return "".join(text(part).partition('"')[2][:-1] for part in parts)
