"""A condition has the same answer for every input, because `&&` and `||` were confused or a comparison was left out.

Reports `x != A || x != B`, `x == A && x == B`, `x < 0 && x > 8`, `x >= 0 || x <= 8` and `x == A || B`. `A` and `B` must
be constants with different values, or different names of one enumeration such as two dtypes.
"""

from collections.abc import Iterator
from itertools import combinations, pairwise
from typing import NamedTuple

from tree_sitter import Node

from bot.checks.rule import Defect, FileRule, SourceFile
from bot.checks.slips.expressions import chains, is_as_written, is_repeatable, spelling
from bot.syntax.nodes import last_name, line, operator, strip_parens, text
from bot.text import Text, code

_NEGATED = {"==": "!=", "!=": "==", "<": ">=", ">=": "<", ">": "<=", "<=": ">"}
_ENUMERATIONS = ("DT_", "FORMAT_", "ASCEND", "DAV_", "ACL_")
_LONGEST_CHAIN = 30


class _Comparison(NamedTuple):
    node: Node
    subject: str
    sign: str
    bound: Node


def check(source: SourceFile) -> Iterator[Defect]:
    file = source.code.cpp(source.path)
    for node, operands in chains(file, "&&", "||"):
        is_or = operator(node) == "||"
        pair = _contradiction(source, operands[:_LONGEST_CHAIN], is_or) or (_bare_constant(operands) if is_or else None)
        if pair and is_repeatable(node) and is_as_written(file, node):
            shown = code(f" {operator(node)} ".join(map(text, pair)))
            answer = Text("true", "真") if is_or else Text("false", "假")
            yield Defect(
                path=source.path,
                line=line(pair[0]),
                subject="".join(map(spelling, pair)),
                title=Text(f"This condition is always {answer.en}", f"该条件恒为{answer.zh}"),
                body=Text(
                    f"{shown} is {answer.en} for every value, so it cannot tell the cases apart.",
                    f"无论取何值，{shown} 都为{answer.zh}，无法区分本应区分的情况。",
                ),
                advice=Text(
                    "Check whether `&&` and `||` are swapped, and that each side is a whole comparison.",
                    "请检查 `&&` 与 `||` 是否写反，以及两侧是否都是完整的比较。",
                ),
            )


def _contradiction(source: SourceFile, operands: list[Node], is_or: bool) -> tuple[Node, Node] | None:
    """An `||` is always true where the negations of two operands cannot both hold."""
    comparisons = [
        _Comparison(
            node,
            spelling(node.named_children[0]),
            _NEGATED[sign] if is_or else sign,
            strip_parens(node.named_children[-1]),
        )
        for node in operands
        if (sign := operator(node)) in _NEGATED
    ]
    for first, second in combinations(comparisons, 2):
        if (
            first.subject == second.subject
            and "!=" not in (first.sign, second.sign)
            and _exclude(source, first, second)
        ):
            return first.node, second.node
    return None


def _exclude(source: SourceFile, first: _Comparison, second: _Comparison) -> bool:
    if first.sign == second.sign == "==" and _is_enumerator(first.bound) and _is_enumerator(second.bound):
        return last_name(first.bound) != last_name(second.bound)
    low, high = float("-inf"), float("inf")
    for comparison in (first, second):
        bound = source.code.constant(source.path, comparison.bound)
        if bound is None:
            return False
        # Half a step keeps `x > 0 && x < 1` possible, as it is for floating point.
        margin = 0.5 if comparison.sign in ("<", ">") else 0
        low = low if comparison.sign[0] == "<" else max(low, bound + margin)
        high = high if comparison.sign[0] == ">" else min(high, bound - margin)
    return low > high


def _bare_constant(operands: list[Node]) -> tuple[Node, Node] | None:
    for first, second in pairwise(operands):
        if operator(first) == "==" and _is_enumerator(first.named_children[-1]) and _is_enumerator(second):
            return first, second
    return None


def _is_enumerator(node: Node) -> bool:
    return node.type in ("identifier", "qualified_identifier") and last_name(node).startswith(_ENUMERATIONS)


RULE = FileRule(id="condition-never-varies", category="logic", priority="P2", check=check)
