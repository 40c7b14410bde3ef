"""What a name or a written type stands for."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from tree_sitter import Node

from bot.probe.cpp.classes import Class, Enum
from bot.probe.cpp.declarators import Static, declared_type, template_bindings, with_pointers
from bot.probe.cpp.functions import Overload, Overloads, template_argument
from bot.probe.cpp.library import TemplateArgument, Traits, TypeMaker
from bot.probe.cpp.program import is_model
from bot.probe.cpp.scope import Constant, Meaning, Scope
from bot.probe.cpp.symbols import CLASS_SPECIFIERS, Namespace, Symbol, has_specifier
from bot.probe.cpp.types import AUTO, BUILT_IN, ArrayType, OpaqueType, Type
from bot.probe.cpp.values import Int, Unknown
from bot.syntax.constants import parse_expression
from bot.syntax.nodes import arguments, field, last_name, text

# A repository adds next to nothing to these, so its headers need not be parsed to find that out.
_LIBRARY_NAMESPACES = frozenset({"std", "ge", "gert", "fe", "platform_ascendc"})


class Part(NamedTuple):
    """One step of a qualified name, with its template arguments if it has angle brackets."""

    name: str
    template: list[Node] | None


class Generic(NamedTuple):
    """A type that still needs its template arguments."""

    make: TypeMaker


def parts_of(node: Node) -> list[Part]:
    if node.type == "qualified_identifier":
        return [part for child in node.named_children for part in parts_of(child)]
    if node.type in ("dependent_name", "dependent_type") and node.named_child_count:
        return parts_of(node.named_children[0])
    if node.type.startswith("template_"):
        return [Part(last_name(node), arguments(node))]
    return [Part("".join(text(node).split()), None)]


def meaning(scope: Scope, node: Node) -> Meaning:
    """None for a name that nothing defines."""
    parts = parts_of(node)
    if len(parts) == 1:
        return _simple(scope, parts[0])
    return _qualified(scope, parts)


def _simple(scope: Scope, part: Part) -> Meaning:
    found = _unqualified(scope, part.name)
    if part.template and isinstance(found, Class):
        # Inside a class template its bare name means this instance, and with arguments it means the template.
        found = _global(scope, (), part.name) or found
    return _applied(scope, found, part)


def _unqualified(scope: Scope, name: str) -> Meaning:
    if found := scope.names.get(name) or BUILT_IN.get(name):
        return found
    owner = scope.owner
    while owner:
        if found := owner.lookup(name):
            return found
        owner = owner.enclosing
    return _global(scope, (), name)


def _qualified(scope: Scope, parts: Sequence[Part]) -> Meaning:
    *outer, last = parts
    library = scope.program.library
    full = f"{outer[-1].name}::{last.name}"
    if full in library.functions or full in library.constants:
        return _from_library(scope, full)
    if len(outer) > 1:
        container = _qualified(scope, outer)
    elif outer[0].name not in _LIBRARY_NAMESPACES:
        container = _simple(scope, outer[0])
    else:
        container = None
    if isinstance(container, Class):
        found = container.lookup(last.name)
    elif isinstance(container, Traits):
        found = container.members.get(last.name)
    elif isinstance(container, Enum):
        found = _constant(container.enumerator(last.name))
    else:
        found = _global(scope, tuple(part.name for part in outer), last.name)
    return _applied(scope, found, last)


def _constant(value: object) -> Constant | None:
    return None if value is None else Constant(value)


def _applied(scope: Scope, found: Meaning, part: Part) -> Meaning:
    if type(found) is not Generic:
        return found
    return found.make([template_argument(scope, argument) for argument in part.template or ()])


def _global(scope: Scope, qualifiers: Namespace, name: str) -> Meaning:
    program = scope.program

    def find() -> Meaning:
        is_librarys = name in program.library.preferred or (qualifiers and qualifiers[0] in _LIBRARY_NAMESPACES)
        if is_librarys and (found := _from_library(scope, name)):
            return found
        if symbols := program.visible(scope, qualifiers, name):
            return _declared_by(scope, symbols)
        if found := _from_macro(scope, name) or _from_library(scope, name):
            return found
        # Namespace aliases and argument-dependent lookup reach further than `visible` follows.
        symbols = program.included(scope.file.path, name)
        is_unambiguous = len({symbol.namespace for symbol in symbols}) == 1
        fits = is_unambiguous and (not qualifiers or qualifiers[0] not in _LIBRARY_NAMESPACES)
        return _declared_by(scope, symbols) if fits else None

    return program.once((scope.file.path, scope.namespace, scope.used, qualifiers, name), find)


def _declared_by(scope: Scope, symbols: list[Symbol]) -> Meaning:
    home = scope.program.scope(symbols[0].file.path, symbols[0].namespace)
    return entity(home, symbols)


def _from_library(scope: Scope, name: str) -> Meaning:
    library = scope.program.library
    if name in library.types:
        return Generic(library.types[name])
    found = BUILT_IN.get(name) or library.functions.get(name) or _constant(library.constants.get(name))
    if found is None and (symbols := scope.program.modelled(name)):
        return _declared_by(scope, symbols)
    return found


def _from_macro(scope: Scope, name: str) -> Meaning:
    """The front end leaves the names of constants in place."""
    program, path = scope.program, scope.file.path
    macro = None if is_model(path) else program.code.macro(path, name)
    body = parse_expression(macro.body) if macro and macro.parameters is None else None
    if body is None:
        return BUILT_IN.get(macro.body) if macro and macro.parameters is None else None
    inner = scope.inner()
    inner.names[name] = Constant(Unknown(f"`{name}` is defined by itself"))
    if body.type in ("identifier", "qualified_identifier"):
        return meaning(inner, body)
    return Constant(inner.constant(body))


def entity(scope: Scope, symbols: list[Symbol]) -> Meaning:
    """What the symbols of one name stand for, given the scope that declares the first of them."""
    program, first = scope.program, symbols[0]
    if first.kind == "function":
        homes = (scope if scope.owner else program.scope(symbol.file.path, symbol.namespace) for symbol in symbols)
        pairs = zip(homes, symbols, strict=True)
        overloads = [
            program.once((symbol, home.owner), lambda: Overload(home, symbol, function))  # noqa: B023
            for home, symbol in pairs
            if (function := symbol.function)
        ]
        return Overloads(overloads)
    if first.kind == "variable":
        return program.once((first, scope.owner), lambda: _static(scope, symbols))
    if first.kind == "alias":
        return _templated(scope, first, lambda inner: _aliased(inner, first))
    if first.kind == "class":
        # Choosing between the specialisations of a class is not modelled.
        if any(text(field(symbol.node, "name")).endswith(">") for symbol in symbols):
            return OpaqueType(first.name)
        return _templated(scope, first, lambda inner: Class(inner, first.node, first.name))
    enum = _enum(scope, first.node)
    return enum if first.kind == "enum" else _constant(enum.enumerator(first.name))


def _enum(scope: Scope, node: Node) -> Enum:
    key = (scope.file.path, node.id, scope.owner)
    return scope.program.once(key, lambda: Enum(scope, node, last_name(field(node, "name"))))


def _static(scope: Scope, symbols: list[Symbol]) -> Meaning:
    first = symbols[0]
    defined = next((symbol for symbol in symbols if symbol.variable and symbol.variable.value), first)
    is_elsewhere = scope.owner is not None or has_specifier(first.node, "extern")
    if defined.variable and defined.variable.value is None and is_elsewhere:
        others = scope.program.definitions(first, scope.owner.name if scope.owner else None)
        found = next((other for other in others if other.variable and other.variable.value), None)
        if found is None and scope.owner is None:
            return Constant(Unknown(f"`{first.name}` has no definition in the repository"))
        defined = found or first
    home = scope.inner()
    home.file = defined.file
    return Static(home, defined.variable) if defined.variable else None


def _aliased(scope: Scope, symbol: Symbol) -> Type:
    scope = scope.inner()
    scope.names[symbol.name] = BUILT_IN.get(symbol.name) or _from_library(scope, symbol.name) or OpaqueType(symbol.name)
    return declared_type(scope, symbol.variable) if symbol.variable else scope.type(field(symbol.node, "type"))


def _templated(scope: Scope, symbol: Symbol, make: Callable[[Scope], Type]) -> Generic:
    template = symbol.node.parent
    listed = field(template, "parameters") if template and template.type == "template_declaration" else None
    parameters = listed.named_children if listed else []

    def instance(given: Sequence[TemplateArgument]) -> Type:
        scope.program.machine.spend(1)
        key = (symbol, scope.owner, *given)
        return scope.program.once(key, lambda: make(template_bindings(scope, parameters, given)))

    return Generic(instance)


def written_type(scope: Scope, node: Node | None) -> Type:
    if node is None or node.type in ("placeholder_type_specifier", "decltype"):
        return AUTO
    if node.type == "type_descriptor":
        return _with_declarator(scope, written_type(scope, field(node, "type")), field(node, "declarator"))
    if node.type in ("primitive_type", "sized_type_specifier"):
        spelling = " ".join(text(node).split())
        return BUILT_IN.get(spelling) or OpaqueType(spelling)
    if node.type in (*CLASS_SPECIFIERS, "enum_specifier"):
        name = field(node, "name")
        if name:
            return written_type(scope, name)
        if node.type == "enum_specifier":
            return _enum(scope, node)
        return scope.program.once((scope.file.path, node.id, scope.owner), lambda: Class(scope, node, "struct"))
    found = meaning(scope, node)
    if isinstance(found, Type):
        return found
    unknown = last_name(node)
    return scope.program.once((OpaqueType, unknown), lambda: OpaqueType(unknown))


def _with_declarator(scope: Scope, type: Type, declarator: Node | None) -> Type:
    while declarator:
        if declarator.type == "abstract_function_declarator":
            return AUTO
        if declarator.type == "abstract_array_declarator":
            size = field(declarator, "size")
            length = scope.constant(size) if size else None
            type = ArrayType(type, length.number if isinstance(length, Int) else None)
        else:
            type = with_pointers(type, declarator.type == "abstract_pointer_declarator")
        declarator = field(declarator, "declarator")
    return type
