"""Comparisons, and the guards that turn an input away."""

from collections.abc import Iterator
from typing import NamedTuple

from tree_sitter import Node

from bot.syntax.cpp import CppFile
from bot.syntax.flow import LOOPS, Condition, branches_of
from bot.syntax.nodes import ancestors, compact, field, operator, strip_casts, strip_parens
from bot.syntax.parsed import per_file
from bot.syntax.scopes import local_variable
from bot.syntax.status import returns_failure

_NEGATED = {"<": ">=", "<=": ">", ">": "<=", ">=": "<", "==": "!=", "!=": "=="}
_MIRRORED = {"<": ">", "<=": ">=", ">": "<", ">=": "<=", "==": "==", "!=": "!="}


class Comparison(NamedTuple):
    """Its sides are without casts."""

    left: Node
    sign: str
    right: Node

    @classmethod
    def of(cls, node: Node, holds: bool = True) -> "Comparison | None":
        node = strip_parens(node)
        sign = operator(node)
        if node.type != "binary_expression" or sign not in _NEGATED:
            return None
        left, right = node.named_children[0], node.named_children[-1]
        return cls(strip_casts(left), sign if holds else _NEGATED[sign], strip_casts(right))

    def both_ways(self) -> tuple["Comparison", "Comparison"]:
        return self, Comparison(self.right, _MIRRORED[self.sign], self.left)


def comparisons(known: list[Condition]) -> Iterator[Comparison]:
    """What the conditions say, each once with either side on the left."""
    for condition in known:
        if comparison := Comparison.of(*condition):
            yield from comparison.both_ways()


@per_file
def all_comparisons(file: CppFile) -> list[Comparison]:
    """Each once with either side on the left."""
    return list(comparisons([Condition(node, True) for node in file.nodes("binary_expression")]))


@per_file
def rejections(file: CppFile) -> list[Node]:
    """The conditions of the `if` statements that end in a failure."""
    parts = map(branches_of, file.nodes("if_statement"))
    return [condition for condition, consequence, _ in parts if returns_failure(consequence)]


def is_loop_condition(node: Node) -> bool:
    statement = next((outer for outer in ancestors(node) if outer.type.endswith("statement")), None)
    return statement is not None and statement.type in LOOPS


def loop_bound(node: Node) -> Comparison | None:
    """`i < n` for the `i` of `for (int i = 0; i < n; ...)`."""
    local = local_variable(node) if node.type == "identifier" else None
    loop = local.node.parent if local else None
    condition = field(loop, "condition") if loop and loop.type == "for_statement" else None
    found = Comparison.of(condition) if condition else None
    return found if found and found.sign in ("<", "<=") and compact(found.left) == compact(node) else None
