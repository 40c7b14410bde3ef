"""A parsed Python file."""

from collections.abc import Iterator
from functools import cache, cached_property
from typing import NamedTuple

import tree_sitter_python
from tree_sitter import Language, Node, Parser

from bot.errors import LimitError
from bot.limits import MAX_NESTING
from bot.syntax.nodes import ancestors, end_line, field, line, text
from bot.syntax.parsed import ParsedFile, Symbol

_DEFINITIONS = ("function_definition", "class_definition")
_BRACKETED = frozenset({"parenthesized_expression", "list", "tuple", "set", "dictionary", "argument_list", "block"})


class Definition(NamedTuple):
    """A function or class."""

    name: str
    qualified: str
    node: Node
    decorators: tuple[Node, ...]


class PythonFile(ParsedFile):
    def __init__(self, path: str, source: str) -> None:
        super().__init__(path, source, Parser(_grammar()).parse(source.encode()))
        _refuse_deep_nesting(self.root)

    @cached_property
    def functions(self) -> list[Definition]:
        return list(self._definitions("function_definition"))

    @cached_property
    def classes(self) -> list[Definition]:
        return list(self._definitions("class_definition"))

    @cached_property
    def symbols(self) -> list[Symbol]:
        return [
            Symbol(found.qualified, line((*found.decorators, found.node)[0]), end_line(found.node))
            for found in (*self.functions, *self.classes)
        ]

    def _definitions(self, kind: str) -> Iterator[Definition]:
        for node in self.nodes(kind):
            names = [text(field(outer, "name")) for outer in (node, *ancestors(node)) if outer.type in _DEFINITIONS]
            wrapper = node.parent
            siblings = wrapper.named_children if wrapper and wrapper.type == "decorated_definition" else []
            decorators = tuple(sibling for sibling in siblings if sibling.type == "decorator")
            yield Definition(names[0], ".".join(reversed(names)), node, decorators)


@cache
def _grammar() -> Language:
    return Language(tree_sitter_python.language())


def _refuse_deep_nesting(root: Node) -> None:
    pending = [(root, 0)]
    while pending:
        node, depth = pending.pop()
        if depth > MAX_NESTING:
            raise LimitError(f"brackets or blocks are nested more than {MAX_NESTING} deep")
        if depth + node.descendant_count > MAX_NESTING:
            pending += [(child, depth + (child.type in _BRACKETED)) for child in node.named_children]
