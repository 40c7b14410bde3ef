"""What an expression says about a pointer."""

import re

from tree_sitter import Node

from bot.syntax.declarations import Variable
from bot.syntax.flow import branches_of
from bot.syntax.integers import integer_type
from bot.syntax.nodes import ancestor, arguments, callee, compact, contains, operator, receiver, strip_casts, text
from bot.syntax.status import returns_failure

_NULLS = frozenset({"nullptr", "NULL"})
_GETTER = re.compile(r"Get[A-Z]\w*")
_SEPARATOR = re.compile(r"\W")
_PLAIN_QUESTION = re.compile(r"(?:[(!]*\w+->(?:Get|Is)\w+\(\)(?:\.\w+\(\))*(?:[!=<>]=?[\w:]+)?\)*(?:\|\||&&)?)+")


def is_null(node: Node) -> bool:
    return node.type == "null" or (node.type == "identifier" and text(node) in _NULLS)


def name_of(node: Node) -> str | None:
    """How a variable, a member, `*out` or a getter's result is spelled; None for values that cannot be followed."""
    node = strip_casts(node)
    if node.type == "identifier":
        return text(node)
    if node.type == "field_expression" or (node.type == "pointer_expression" and operator(node) == "*"):
        spelling = compact(node).removeprefix("this->")
        return None if "[" in spelling or "++" in spelling else spelling
    if node.type != "call_expression" or (target := receiver(node)) is None:
        return None
    if callee(node) == "get" and not arguments(node):
        return name_of(target)
    return compact(node) if _GETTER.fullmatch(callee(node)) else None


def null_test(condition: Node) -> tuple[Node, bool] | None:
    """For a comparison with null: what is compared, and whether it is null when the comparison holds."""
    if callee(condition) == "IsNullptr" and arguments(condition):
        return arguments(condition)[0], True
    if operator(condition) not in ("==", "!="):
        return None
    left, right = strip_casts(condition.named_children[0]), strip_casts(condition.named_children[-1])
    tested = left if is_null(right) else right if is_null(left) else None
    return tested and (tested, operator(condition) == "==")


def leads_to_failure(test: Node) -> bool:
    statement = ancestor(test, "if_statement") if null_test(test) else None
    if statement is None:
        return False
    condition, consequence, _ = branches_of(statement)
    return contains(condition, test) and returns_failure(consequence)


def is_part_of(spelling: str, name: str) -> bool:
    """`*out` and `shape->dims` change when `out` and `shape` do."""
    return name in spelling and name in _SEPARATOR.split(spelling)


def is_number(variable: Variable) -> bool:
    return not variable.pointers and (variable.type in ("bool", "float", "double") or bool(integer_type(variable.type)))


def is_plain(condition: Node) -> bool:
    """Whether it only compares what tensors say of themselves, and so tells nothing of whether another is null."""
    return _PLAIN_QUESTION.fullmatch(compact(condition)) is not None


def root_of(name: str) -> str:
    """`params` for `params.bias`."""
    return _SEPARATOR.split(name, 1)[0]
