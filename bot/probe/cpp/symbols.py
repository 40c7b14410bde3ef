"""The names that a file, class or block declares, in the `#if` branches that a host build takes."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from dataclasses import field as default
from typing import Literal

from tree_sitter import Node

from bot.probe.cpp.arithmetic import COMPARISONS
from bot.syntax.cpp import CppFile
from bot.syntax.declarations import Function, Variable, variables
from bot.syntax.integers import integer_literal
from bot.syntax.nodes import compact, field, last_name, line, operator, text
from bot.syntax.parsed import per_file

Namespace = tuple[str, ...]
CLASS_SPECIFIERS = ("class_specifier", "struct_specifier", "union_specifier")
_TRANSPARENT = ("linkage_specification", "declaration_list", "template_declaration")


@dataclass(frozen=True, eq=False)
class Symbol:
    name: str
    kind: Literal["function", "variable", "class", "enum", "enumerator", "alias"]
    file: CppFile
    node: Node
    """For an enumerator, its enum."""
    namespace: Namespace
    function: Function | None = None
    variable: Variable | None = None


@dataclass
class Symbols:
    by_name: dict[str, list[Symbol]] = default(default_factory=dict)
    used: list[Namespace] = default(default_factory=list)
    """What `using` directives and declarations name."""

    def add(self, symbols: Iterable[Symbol]) -> None:
        for symbol in symbols:
            self.by_name.setdefault(symbol.name, []).append(symbol)


@per_file
def symbols_of(file: CppFile) -> Symbols:
    found = Symbols()
    _collect(file, file.root, (), found)
    return found


def _collect(file: CppFile, body: Node, namespace: Namespace, found: Symbols) -> None:
    for node in active_members(file, body):
        if node.type == "namespace_definition":
            names = text(field(node, "name")).replace("::", " ").split()
            _collect(file, node.named_children[-1], (*namespace, *names), found)
        elif node.type == "ERROR":
            _collect(file, node, namespace, found)
        elif node.type == "using_declaration":
            found.used.append(used_name(node))
        else:
            found.add(declared(file, node, namespace))


def used_name(using: Node) -> Namespace:
    return tuple(filter(None, compact(using.named_children[-1]).split("::")))


def declared(file: CppFile, node: Node, namespace: Namespace) -> Iterator[Symbol]:
    yield from declared_types(file, node, namespace)
    if node.type not in ("declaration", "field_declaration", "function_definition"):
        return
    if function := Function.at(file, node, namespace, None):
        yield Symbol(function.name, "function", file, node, namespace, function=function)
    else:
        for variable in variables(node):
            yield Symbol(variable.name, "variable", file, node, namespace, variable=variable)


def declared_types(file: CppFile, node: Node, namespace: Namespace) -> Iterator[Symbol]:
    """Classes, aliases, enums and their enumerators."""
    if node.type == "alias_declaration":
        yield Symbol(text(field(node, "name")), "alias", file, node, namespace)
        return
    specifier = field(node, "type") or node
    name, body = last_name(field(specifier, "name")), field(specifier, "body")
    if body and specifier.type in CLASS_SPECIFIERS and name:
        yield Symbol(name, "class", file, specifier, namespace)
    elif body and specifier.type == "enum_specifier":
        yield Symbol(name, "enum", file, specifier, namespace)
        if not any(child.type in ("class", "struct") for child in specifier.children):
            for enumerator in active_members(file, body):
                yield Symbol(text(field(enumerator, "name")), "enumerator", file, specifier, namespace)
    if node.type == "type_definition":
        for alias in variables(node):
            if alias.name != name or not body:
                yield Symbol(alias.name, "alias", file, node, namespace, variable=alias)


def has_specifier(declaration: Node, *words: str) -> bool:
    """Whether `static`, `extern`, `virtual` or the like stands before the declared name."""
    return any(
        child.type in words or (child.type == "storage_class_specifier" and text(child) in words)
        for child in declaration.children
    )


def active_members(file: CppFile, body: Node) -> Iterator[Node]:
    """The children of a body, looking through `extern "C"`, `template` and the branches of `#if` that are taken."""
    yield from _active(file, body.named_children)


def _active(file: CppFile, nodes: list[Node]) -> Iterator[Node]:
    for node in nodes:
        if node.type.startswith(("preproc_if", "preproc_el")):
            yield from _active(file, _taken(file, node))
        elif node.type in _TRANSPARENT:
            yield from _active(file, node.named_children)
        else:
            yield node


def _taken(file: CppFile, conditional: Node) -> list[Node]:
    test = field(conditional, "condition") or field(conditional, "name")
    otherwise = field(conditional, "alternative")
    if test is None:
        holds = True
    elif conditional.type.endswith("def"):
        holds = _is_defined(file, test) != conditional.children[0].type.endswith("ndef")
    else:
        holds = bool(_condition(file, test))
    if holds:
        return [child for child in conditional.named_children if child not in (test, otherwise)]
    return [otherwise] if otherwise else []


def _is_defined(file: CppFile, name: Node) -> bool:
    macro = file.macros.get(text(name))
    return macro.line < line(name) if macro else text(name) == "__cplusplus"


def _condition(file: CppFile, node: Node) -> int:
    """Names that the file does not define count as undefined: they select device and debug builds."""
    parts = node.named_children
    if node.type == "preproc_defined":
        return _is_defined(file, parts[0])
    if node.type in ("parenthesized_expression", "unary_expression"):
        inner = _condition(file, parts[0])
        return not inner if operator(node) == "!" else inner
    if node.type == "binary_expression":
        left, right, symbol = _condition(file, parts[0]), _condition(file, parts[-1]), operator(node)
        if symbol in COMPARISONS:
            return COMPARISONS[symbol](left, right)
        return (left and right) if symbol == "&&" else (left or right)
    macro = file.macros.get(text(node))
    return integer_literal(macro.body if macro else text(node)) or 0
