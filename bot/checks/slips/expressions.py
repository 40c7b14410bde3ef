"""Compares expressions and names the way a reader does."""

import re

from tree_sitter import Node

from bot.syntax.cpp import CppFile
from bot.syntax.nodes import NAMED_CASTS, callee, compact, end_line, line, operator, strip_parens, walk

_WORD = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+|\d+(?:[dD](?![a-z]))?")
_ONLY_READS = re.compile(
    r"(?:[Gg]et|[Ii]s|[Hh]as|Check|Ceil|Floor|Align|To)(?!Next|Rand|c$|char|line)\w*"
    r"|size|Size|empty|at|count|find|end|begin|front|back|min|max|abs|strcmp|isinstance|len|\w+_t"
)


def words_of(name: str) -> list[str]:
    """`kernelH_` gives `kernel` and `h`; `Pool3D` gives `pool` and `3d`."""
    return [word.lower() for word in _WORD.findall(name)]


def spelling(node: Node) -> str:
    return compact(strip_parens(node))


def is_repeatable(node: Node) -> bool:
    """Whether evaluating it again gives the same value and does nothing more."""
    return not any(
        part.type in ("assignment_expression", "update_expression", "new_expression")
        or ((name := callee(part)) and name not in NAMED_CASTS and not _ONLY_READS.fullmatch(name))
        for part in walk(node)
    )


def chain(node: Node) -> list[Node]:
    """The operands of `a || b || c`, or of any other run of one operator."""
    sign, operands, pending = operator(node), [], [node]
    while pending:
        part = strip_parens(pending.pop())
        if part.type == node.type and operator(part) == sign:
            pending += reversed(part.named_children)
        else:
            operands.append(part)
    return operands


def chains(file: CppFile, *signs: str) -> list[tuple[Node, list[Node]]]:
    """Each outermost run of one of these operators, with its operands."""
    found: list[tuple[Node, list[Node]]] = []
    inner: set[int] = set()
    for node in file.nodes("binary_expression"):
        if operator(node) in signs:
            if node.id not in inner and not node.has_error:
                found.append((node, chain(node)))
            inner.update(part.id for part in map(strip_parens, node.named_children) if operator(part) == operator(node))
    return found


def is_as_written(file: CppFile, node: Node) -> bool:
    """Whether the author wrote just this: no macro put it together, and no address qualifier was removed from it."""
    if any("__" in written for written in file.lines[line(node) - 1 : end_line(node)]):
        return False
    use = file.macro_at(node)
    return use is None or any(spelling(node) in "".join(argument.split()) for argument in use.arguments)
