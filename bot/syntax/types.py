"""The declared types of C++ names and expressions, as far as they can be told without a compiler."""

import re
from typing import NamedTuple

from tree_sitter import Node

from bot.syntax import includes
from bot.syntax.codebase import Codebase
from bot.syntax.cpp import CppFile
from bot.syntax.declarations import Class, Function, Variable
from bot.syntax.integers import IntegerType, integer_type, literal_type, promoted
from bot.syntax.nodes import (
    arguments,
    callee,
    cast_parts,
    field,
    last_name,
    operator,
    receiver,
    strip_parens,
    template_arguments,
    text,
)
from bot.syntax.scopes import local_variable
from bot.syntax.sdk_types import ALIASES, LIKE_FIRST_ARGUMENT, POINTS_TO_TEMPLATE_ARGUMENT, RESULTS

_MAX_DEPTH = 40
_MAX_STEPS = 1000
_NOISE = re.compile(r"\b(?:const|constexpr|volatile|static|typename|struct|class|enum)\b|&")
_CONTAINER = re.compile(r"(?:std::|op::)?(?:vector|array|FVector|deque|list|set|initializer_list)<([^,<>]+)[,>]")
_SMART_POINTER = re.compile(r"(?:std::)?(?:unique_ptr|shared_ptr)<(.+)>")
_TRUTH_OPERATORS = frozenset({"==", "!=", "<", "<=", ">", ">=", "&&", "||", "!", "and", "or", "not"})
_ARITHMETIC = ("binary_expression", "unary_expression", "update_expression", "assignment_expression")
_FLOATING = ("double", "float")


class CType(NamedTuple):
    """Aliases are resolved, `const` and `&` are dropped, and an array counts as a pointer."""

    name: str
    pointers: int = 0

    @property
    def integer(self) -> IntegerType | None:
        return None if self.pointers else integer_type(self.name)

    @property
    def is_floating(self) -> bool:
        return not self.pointers and self.name in _FLOATING

    @property
    def base_name(self) -> str:
        """Without namespaces and template arguments."""
        return self.name.partition("<")[0].rpartition("::")[2]


def type_of(code: Codebase, file: CppFile, node: Node) -> CType | None:
    return _Inference(code, file).of(node)


def declaration_of(code: Codebase, file: CppFile, node: Node) -> Variable | None:
    """The local, parameter, field (inherited too) or global that a name or `a.b->c` refers to."""
    return _Inference(code, file).declaration(node)


def called_functions(code: Codebase, file: CppFile, call: Node) -> list[Function]:
    """The definitions and prototypes in the include closure that a call may mean: several where it is overloaded."""
    return _Inference(code, file).candidates(call)


def called_definition(code: Codebase, file: CppFile, call: Node) -> Function | None:
    """The one body that a call runs. That of a header's prototype is looked for in the source file beside it."""
    candidates = called_functions(code, file, call)
    defined = [function for function in candidates if function.body]
    if not defined and candidates:
        declared = candidates[0]
        sources = (declared.file.path.rpartition(".")[0] + suffix for suffix in (".cpp", ".cc"))
        defined = [
            function
            for source in filter(code.snapshot.exists, sources)
            for function in code.cpp(source).functions
            if function.qualified == declared.qualified and len(function.parameters) == len(declared.parameters)
        ]
    defined = [function for function in defined if function.file.path == file.path] or defined
    return defined[0] if len(defined) == 1 else None


class _Inference:
    def __init__(self, code: Codebase, file: CppFile) -> None:
        self._code = code
        self._file = file
        self._depth = self._steps = 0

    def of(self, node: Node | None) -> CType | None:
        self._steps += 1
        if node is None or self._depth > _MAX_DEPTH or self._steps > _MAX_STEPS:
            return None
        self._depth += 1
        found = self._expression(strip_parens(node))
        self._depth -= 1
        return found

    def spelled(self, spelling: str, pointers: int = 0) -> CType | None:
        for _ in range(_MAX_DEPTH):
            name = " ".join(_NOISE.sub(" ", spelling).split())
            bare = name.rstrip("* ")
            pointers += name[len(bare) :].count("*")
            if not bare or bare == "auto" or bare.startswith("decltype"):
                return None
            alias = None if integer_type(bare) else self._alias(bare)
            if alias is None or alias == bare:
                return CType(bare, pointers)
            spelling = alias
        return None

    def declaration(self, node: Node) -> Variable | None:
        node = strip_parens(node)
        name = last_name(node)
        if node.type == "field_expression":
            return _field_named(self._classes_of(field(node, "argument")), name)
        if node.type == "identifier" and (found := local_variable(node) or _field_named(self._own_classes(node), name)):
            return found
        if node.type not in ("identifier", "qualified_identifier"):
            return None
        files = map(self._code.cpp, self._code.mentioning(self._file.path, name))
        return next((variable for file in files for variable in file.globals if variable.name == name), None)

    def candidates(self, call: Node) -> list[Function]:
        name, path, target = callee(call), self._file.path, receiver(call)
        if not name.isidentifier():
            return []
        named = [*self._code.functions(path, name), *self._code.prototypes(path, name)]
        if not named:
            return []
        qualifier = text(field(call, "function")).partition("<")[0].split("::")[-2:-1]
        if qualifier and qualifier[0] and target is None:
            named = [found for found in named if qualifier[0] in (found.owner, *found.namespace)]
        else:
            owners = [found.name for found in (self._classes_of(target) if target else self._own_classes(call))]
            places: list[str | None] = [*owners] if target else [*owners, None]
            nearest = next((place for place in places if any(found.owner == place for found in named)), "")
            named = [found for found in named if found.owner == nearest]
        count = len(arguments(call))
        return [found for found in named if len(found.parameters) == count] or [
            found for found in named if len(found.parameters) > count or "..." in text(found.declarator)
        ]

    def _expression(self, node: Node) -> CType | None:
        if parts := cast_parts(node):
            return self.spelled(text(parts[0]))
        match node.type:
            case "number_literal":
                return _number(text(node))
            case "string_literal" | "concatenated_string" | "raw_string_literal":
                return CType("char", 1)
            case "true" | "false" | "char_literal" | "sizeof_expression":
                return CType({"char_literal": "char", "sizeof_expression": "size_t"}.get(node.type, "bool"))
            case "identifier" | "qualified_identifier" | "field_expression":
                return self._name(node)
            case "this":
                function = self._file.function_at(node)
                return CType(function.owner, 1) if function and function.owner else None
            case "call_expression":
                return self._call(node)
            case "subscript_expression":
                return _element(self.of(field(node, "argument")))
            case "pointer_expression":
                inner = self.of(field(node, "argument"))
                return _pointee(inner) if operator(node) == "*" else inner and CType(inner.name, inner.pointers + 1)
            case "conditional_expression":
                first, second = self.of(field(node, "consequence")), self.of(field(node, "alternative"))
                return first if first == second else _common(first, second)
        return self._operation(node) if node.type in _ARITHMETIC else None

    def _operation(self, node: Node) -> CType | None:
        sign = operator(node)
        if sign in _TRUTH_OPERATORS:
            return CType("bool")
        first = self.of(node.named_children[0])
        if first is None or node.type in ("assignment_expression", "update_expression"):
            return first
        if node.type == "unary_expression" or sign in ("<<", ">>"):
            return _common(first, first)
        second = self.of(field(node, "right"))
        return first if first.pointers and second and second.integer else _common(first, second)

    def _name(self, node: Node) -> CType | None:
        variable = self.declaration(node)
        if variable is None:
            macro = self._code.macro(self._file.path, text(node)) if node.type == "identifier" else None
            return _number(macro.body.strip("()")) if macro else None
        if variable.type != "auto":
            return self.spelled(variable.type, variable.pointers + len(variable.extents))
        if variable.name.startswith("["):
            return None
        if variable.node.type == "for_range_loop":
            return _element(self.of(field(variable.node, "right")))
        return self.of(variable.value)

    def _call(self, call: Node) -> CType | None:
        name, given, target = callee(call), template_arguments(call), receiver(call)
        if functions := self.candidates(call):
            return self._result(call, functions)
        if name in POINTS_TO_TEMPLATE_ARGUMENT:
            return self.spelled(text(given[0]), 1) if given else None
        if name in LIKE_FIRST_ARGUMENT and arguments(call):
            return self.spelled(text(given[0])) if given else self.of(arguments(call)[0])
        if target and name in ("at", "front", "back"):
            return _element(self.of(target))
        if target and name.startswith("get_"):
            stored = _field_named(self._classes_of(target), name.removeprefix("get_"))
            return stored and self.spelled(stored.type, len(stored.extents))
        return self.spelled(RESULTS[name]) if name in RESULTS else None

    def _result(self, call: Node, functions: list[Function]) -> CType | None:
        if len({function.return_type for function in functions}) > 1:
            return None
        function = functions[0]
        generic = [text(parameter).partition("=")[0].split()[-1] for parameter in function.template_parameters]
        if function.return_type not in generic:
            return self.spelled(function.return_type)
        position, given = generic.index(function.return_type), template_arguments(call)
        if position < len(given):
            return self.spelled(text(given[position]))
        passed = zip(function.parameters, arguments(call), strict=False)
        return next((self.of(value) for taken, value in passed if taken.type == function.return_type), None)

    def _alias(self, name: str) -> str | None:
        last = name.rpartition("::")[2]
        if last in ALIASES:
            return ALIASES[last]
        paths = self._code.mentioning(self._file.path, last) if last == name else ()
        declaring = (path for path in paths if last in self._code.outline(path).aliased)
        return next(filter(None, (self._code.cpp(path).aliases.get(last) for path in declaring)), None)

    def _own_classes(self, node: Node) -> list[Class]:
        function = self._file.function_at(node)
        return self._code.lineage(self._file.path, function.owner) if function and function.owner else []

    def _classes_of(self, node: Node | None) -> list[Class]:
        found = self.of(node)
        if found is None:
            return []
        name = (_pointee(found) or found).base_name
        return self._code.lineage(self._file.path, name) or self._host_tiling_struct(name)

    def _host_tiling_struct(self, name: str) -> list[Class]:
        """The build generates a kernel's tiling struct from the host's header, so the kernel includes none."""
        path = self._file.path
        folder = includes.operator_folder(path)
        if folder is None or "tiling" not in name.lower():
            return []
        headers = (other for other in self._code.snapshot.files(folder) if other.endswith(".h") and "tiling" in other)
        files = (
            self._code.cpp(header)
            for header in headers
            if includes.may_serve(header, path) and name in self._code.outline(header).words
        )
        matches = [found for file in files for found in file.classes if found.name == name]
        return matches if len(matches) == 1 else []


def _field_named(classes: list[Class], name: str) -> Variable | None:
    return next((variable for found in classes for variable in found.fields if variable.name == name), None)


def _number(spelling: str) -> CType | None:
    if integer := literal_type(spelling):
        return CType(integer.name)
    if re.fullmatch(r"-?\.?\d[\d.]*(?:[eE][-+]?\d+)?[fF]?", spelling):
        return CType("float" if spelling[-1] in "fF" else "double")
    return None


def _pointee(pointer: CType | None) -> CType | None:
    if pointer is None:
        return None
    if pointer.pointers:
        return CType(pointer.name, pointer.pointers - 1)
    smart = _SMART_POINTER.fullmatch(pointer.name)
    return CType(smart[1].strip()) if smart else None


def _element(sequence: CType | None) -> CType | None:
    if sequence is None or sequence.pointers:
        return _pointee(sequence)
    if sequence.base_name in ("Shape", "aclIntArray"):
        return CType("int64_t")
    container = _CONTAINER.match(sequence.name)
    return CType(container[1].strip("* "), container[1].count("*")) if container else None


def _common(first: CType | None, second: CType | None) -> CType | None:
    """The usual arithmetic conversions."""
    if first is None or second is None or first.pointers or second.pointers:
        return None
    for floating in _FLOATING:
        if floating in (first.name, second.name):
            return CType(floating)
    left, right = (IntegerType(8, False) if side.name == "bool" else side.integer for side in (first, second))
    return CType(promoted(left, right).name) if left and right else None
