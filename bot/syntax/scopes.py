"""Which local declaration a name refers to."""

from collections.abc import Iterator
from functools import lru_cache

from tree_sitter import Node

from bot.syntax.declarations import Variable, members, variables
from bot.syntax.nodes import ancestors, field, text

_BLOCKS = frozenset({"compound_statement", "case_statement", "for_statement", "init_statement"})
_CONDITIONS = frozenset({"if_statement", "while_statement", "switch_statement"})
_PARAMETERS = frozenset({"function_definition", "lambda_expression", "catch_clause"})
_SCOPES = _BLOCKS | _CONDITIONS | _PARAMETERS | {"for_range_loop"}


def local_variable(name: Node) -> Variable | None:
    """The local or parameter that an identifier names; None for a field, a global or an unknown name."""
    wanted = text(name)
    for scope in ancestors(name):
        for variable in reversed(_variables(scope).get(wanted, ()) if scope.type in _SCOPES else ()):
            if variable.node.start_byte <= name.start_byte:
                return variable
        if scope.type == "function_definition":
            break
    return None


@lru_cache(maxsize=256)
def _variables(scope: Node) -> dict[str, list[Variable]]:
    by_name: dict[str, list[Variable]] = {}
    for declaration in _declarations(scope):
        for variable in variables(declaration):
            # A structured binding, `[a, b]`, declares several names.
            for name in variable.name.strip("[]").replace(",", " ").split():
                by_name.setdefault(name, []).append(variable)
    return by_name


def _declarations(scope: Node) -> Iterator[Node]:
    if scope.type in _BLOCKS:
        yield from (child for child in members(scope) if child.type == "declaration")
    elif scope.type == "for_range_loop":
        yield scope
    elif scope.type in _CONDITIONS:
        condition = field(scope, "condition")
        for child in condition.named_children if condition else ():
            yield from [child] if child.type == "declaration" else _declarations(child)
    elif scope.type in _PARAMETERS:
        declarator: Node | None = scope
        while declarator and not field(declarator, "parameters"):
            is_reference = declarator.type == "reference_declarator"
            declarator = declarator.named_children[0] if is_reference else field(declarator, "declarator")
        parameters = field(declarator, "parameters")
        yield from parameters.named_children if parameters else ()
