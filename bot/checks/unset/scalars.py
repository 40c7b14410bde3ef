"""Which declarations leave their variable indeterminate, and which mentions read it."""

from tree_sitter import Node

from bot.syntax.declarations import Variable
from bot.syntax.integers import integer_type
from bot.syntax.nodes import field, operator, text
from bot.syntax.status import is_status_type

_READING = (
    "binary_expression",
    "unary_expression",
    "update_expression",
    "condition_clause",
    "return_statement",
    "subscript_argument_list",
)
_OTHER_SCALARS = frozenset({"bool", "float", "double", "DataType", "Format"})


def is_scalar(variable: Variable) -> bool:
    """A number, flag, status or pointer that each object or call has its own copy of."""
    is_shared = any(text(child) in ("static", "extern", "thread_local") for child in variable.node.named_children)
    if is_shared or variable.extents or variable.is_reference:
        return False
    name = variable.type
    return (
        bool(variable.pointers or integer_type(name)) or is_status_type(name) or name.split("::")[-1] in _OTHER_SCALARS
    )


def is_unset_scalar(variable: Variable) -> bool:
    return variable.value is None and is_scalar(variable)


def is_read(name: Node) -> bool:
    """Only where that is certain: an argument may be a reference that the callee fills."""
    outer = name.parent
    while outer and outer.type == "parenthesized_expression":
        name, outer = outer, outer.parent
    if outer is None or operator(outer) == ">>":
        return False
    if outer.type == "assignment_expression":
        return operator(outer) != "=" or field(outer, "right") == name
    return outer.type in _READING
