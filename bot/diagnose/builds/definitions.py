"""What a source file defines, in a form that can be compared between revisions."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from tree_sitter import Node

from bot.syntax.codebase import Codebase, per_codebase
from bot.syntax.cpp import CppFile
from bot.syntax.languages import language_of
from bot.syntax.nodes import ancestor, end_line, field, line, text, walk
from bot.syntax.python import PythonFile
from bot.syntax.python_imports import imports

_TOKEN = re.compile(r"\w+|\S")


class Definition(NamedTuple):
    name: str
    line: int
    interface_end: int
    end: int
    interface: str
    """What code that uses it is compiled against."""
    body: str = ""


@per_codebase
def definitions(code: Codebase, path: str) -> list[Definition]:
    if not code.snapshot.exists(path):
        return []
    match language_of(path):
        case "cpp":
            return list(_in_cpp(code.cpp(path)))
        case "python":
            return list(_in_python(code.python(path)))
    return []


def definitions_around(code: Codebase, path: str, number: int) -> list[Definition]:
    return [found for found in definitions(code, path) if found.line <= number <= found.end]


def _in_cpp(file: CppFile) -> Iterator[Definition]:
    for function in (*file.prototypes, *file.functions):
        whole = function.node
        head = _tokens(whole).removesuffix(_tokens(function.body))
        # Callers depend on the body where the compiler evaluates it or deduces from it.
        interface = _tokens(whole) if {"constexpr", "auto"} & set(head.split()) else head
        scope = "::".join(function.namespace)
        body = _tokens(function.body)
        yield Definition(
            function.name, line(whole), end_line(function.declarator), end_line(whole), f"{scope} {interface}", body
        )
    for kind in file.classes:
        start = line(kind.node)
        yield Definition(kind.name, start, start, start, " ".join([*kind.namespace, "class", *kind.bases]))
    for variable in (*file.globals, *(member for kind in file.classes for member in kind.fields)):
        yield _plain(variable.name, variable.node)
    for enumerator in file.nodes("enumerator"):
        yield _plain(text(field(enumerator, "name")), enumerator)
    for alias in file.nodes("alias_declaration", "type_definition"):
        yield _plain(text(field(alias, "name") or field(alias, "declarator")), alias)
    for macro in file.outline.definitions:
        yield Definition(macro.name, macro.line, macro.line, macro.line, f"{macro.parameters} {macro.body}")


def _in_python(file: PythonFile) -> Iterator[Definition]:
    for function in file.functions:
        node, parameters = function.node, field(function.node, "parameters")
        # To its users, a constructor goes by the name of its class.
        name = function.qualified.removesuffix(".__init__").rpartition(".")[2]
        interface = " ".join(map(_tokens, (*function.decorators, parameters)))
        start = line((*function.decorators, node)[0])
        yield Definition(
            name, start, end_line(parameters or node), end_line(node), interface, _tokens(field(node, "body"))
        )
    for kind in file.classes:
        start = line(kind.node)
        yield Definition(kind.name, start, start, start, _tokens(field(kind.node, "superclasses")))
    for assignment in file.nodes("assignment"):
        if not ancestor(assignment, "function_definition"):
            yield _plain(text(field(assignment, "left")), assignment)
    for found in imports(file):
        start, end = line(found.node), end_line(found.node)
        yield Definition(found.alias, start, end, end, found.submodule)


def _plain(name: str, node: Node) -> Definition:
    return Definition(name, line(node), end_line(node), end_line(node), _tokens(node))


def _tokens(node: Node | None) -> str:
    """The code, whatever its layout, comments and docstrings."""
    written = text(node)
    for part in walk(node) if node and ("#" in written or '"""' in written) else ():
        is_docstring = part.type == "expression_statement" and text(part).startswith('"""')
        if part.type == "comment" or is_docstring:
            written = written.replace(text(part), "", 1)
    return " ".join(_TOKEN.findall(written))
