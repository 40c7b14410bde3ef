"""Which local declaration a name refers to."""

from collections.abc import Iterator

from tree_sitter import Node

from bot.syntax.declarations import Variable, members, variables
from bot.syntax.nodes import ancestors, field, text

_BLOCKS = frozenset({"compound_statement", "case_statement", "for_statement", "init_statement"})


def local_variable(name: Node) -> Variable | None:
    """The local or parameter that an identifier names; None for a field, a global or an unknown name."""
    wanted = text(name)
    spelling = wanted.encode()
    for scope in ancestors(name):
        for declaration in reversed(list(_declarations(scope))):
            if declaration.start_byte <= name.start_byte and spelling in (declaration.text or b""):
                for variable in variables(declaration):
                    if wanted in variable.name.strip("[]").replace(",", " ").split():
                        return variable
        if scope.type == "function_definition":
            break
    return None


def _declarations(scope: Node) -> Iterator[Node]:
    if scope.type in _BLOCKS:
        yield from (child for child in members(scope) if child.type == "declaration")
    elif scope.type == "for_range_loop":
        yield scope
    elif scope.type in ("if_statement", "while_statement", "switch_statement"):
        condition = field(scope, "condition")
        for child in condition.named_children if condition else ():
            yield from [child] if child.type == "declaration" else _declarations(child)
    elif scope.type in ("function_definition", "lambda_expression", "catch_clause"):
        declarator: Node | None = scope
        while declarator and not field(declarator, "parameters"):
            is_reference = declarator.type == "reference_declarator"
            declarator = declarator.named_children[0] if is_reference else field(declarator, "declarator")
        parameters = field(declarator, "parameters")
        yield from parameters.named_children if parameters else ()
