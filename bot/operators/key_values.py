"""The constants that can flow into an expression of the host's tiling code.

The order of statements is ignored, so the answer holds every value that can occur and some that cannot. A constant
is therefore at fault only if every value that it contributes to is.
"""

import operator as python
import re
from collections.abc import Callable, Iterator
from itertools import filterfalse, product
from typing import NamedTuple

from tree_sitter import Node

from bot.operators.dataflow.sites import arguments_by_name
from bot.syntax.codebase import Codebase
from bot.syntax.cpp import CppFile
from bot.syntax.declarations import Function, Variable
from bot.syntax.flow import LOOPS, Assignment, assignments
from bot.syntax.integers import integer_literal
from bot.syntax.nodes import ancestor, arguments, callee, compact, field, last_name, line, operator, strip_casts
from bot.syntax.parsed import per_file
from bot.syntax.scopes import local_variable

_ARITHMETIC: dict[str, Callable[[int, int], int]] = {"+": python.add, "-": python.sub, "*": python.mul, "|": python.or_}
_MOST_CHOICES = 2000
_MOST_STEPS = 3000
_DEEPEST = 40
_FAILURE_NAME = re.compile(r"(?i)unknown|undef|error|unsupport|not_?support|illegal|_MAX\b|max\(\)|_init\b|inval")


class Origin(NamedTuple):
    """Where a constant enters the flow."""

    file: CppFile
    node: Node
    value: int

    @property
    def line(self) -> int:
        return line(self.node)

    @property
    def spelling(self) -> str:
        return compact(self.node)


class Choice(NamedTuple):
    value: int | None
    """None where something unknown takes part."""
    origins: frozenset[Origin] = frozenset()


_UNKNOWN = [Choice(None)]
_Write = tuple[CppFile, Assignment]


class KeyTracer:
    """Follows locals, members, parameters and results through the given files."""

    def __init__(self, code: Codebase, paths: list[str]) -> None:
        self._code = code
        self._paths = paths
        self._active: list[object] = []
        self._steps = 0

    def choices(self, file: CppFile, node: Node) -> list[Choice]:
        """Constants that stand for failure keep their value but are no origin."""
        self._steps = 0
        return _without(self._trace(file, node), _is_failure)

    def key_choices(self, file: CppFile, node: Node) -> list[Choice]:
        """Of a whole key, where the 0 that a variable starts as, or that a base class returns, is no origin either."""
        found = self.choices(file, node)
        return _without(found, lambda origin: _is_unset(origin, is_fixed=len(found) == 1))

    def _trace(self, file: CppFile, node: Node | None) -> list[Choice]:
        self._steps += 1
        if node is None or node in self._active or len(self._active) > _DEEPEST or self._steps > _MOST_STEPS:
            return _UNKNOWN
        self._active.append(node)
        found = self._expression(file, strip_casts(node))
        self._active.pop()
        return list(dict.fromkeys(found)) or _UNKNOWN

    def _expression(self, file: CppFile, node: Node) -> list[Choice]:
        if (value := self._code.constant(file.path, node)) is not None:
            return [Choice(value, frozenset({Origin(file, node, value)}))]
        match node.type:
            case "conditional_expression":
                return self._trace(file, field(node, "consequence")) + self._trace(file, field(node, "alternative"))
            case "binary_expression":
                sides = self._trace(file, field(node, "left")), self._trace(file, field(node, "right"))
                return _combined(operator(node), *sides)
            case "initializer_list" | "argument_list" if node.named_child_count == 1:
                return self._trace(file, node.named_children[0])
            case "identifier" if local := local_variable(node):
                return self._local(file, local)
            case "identifier" | "field_expression":
                return self._member(file, node)
            case "call_expression":
                return self._result(file, node)
        return _UNKNOWN

    def _local(self, file: CppFile, local: Variable) -> list[Choice]:
        function = file.function_at(local.node)
        if function is None:
            return _UNKNOWN
        scope = function.node if local in function.parameters else local.node.parent
        passed = self._passed_in(function, function.parameters.index(local)) if local in function.parameters else []
        return self._written([(file, write) for write in assignments(file, local.name, scope)], passed, local.name)

    def _passed_in(self, function: Function, position: int) -> list[Choice]:
        return [
            choice
            for file in self._mentioning(function.name)
            for call in file.calls(function.name)
            if len(arguments(call)) == len(function.parameters)
            for choice in self._trace(file, arguments(call)[position])
        ] or _UNKNOWN

    def _member(self, file: CppFile, node: Node) -> list[Choice]:
        name = last_name(node)
        writes = [(other, write) for other in self._mentioning(name) for write in _writes_to(other, name)]
        user = file.function_at(node)
        if user and user.owner and compact(node).removeprefix("this->") == name:
            writes = [(other, write) for other, write in writes if self._is_kin(user, other.function_at(write.node))]
        # A member's initialiser is often overwritten on every path, so it is a possible value but never to blame.
        return self._written(writes, [Choice(0)], name) if writes else _UNKNOWN

    def _is_kin(self, first: Function, second: Function | None) -> bool:
        """Whether two methods may work on one object."""
        if second is None or second.owner is None or first.owner is None:
            return False
        return first.owner == second.owner or any(
            base.name == other.owner
            for one, other in ((first, second), (second, first))
            for base in self._code.lineage(one.file.path, one.owner or "")
        )

    def _written(self, writes: list[_Write], initial: list[Choice], name: str) -> list[Choice]:
        writes = writes + [write for file in dict(writes) for write in self._writes_by_callees(file, name)]
        found = list(initial)
        for file, write in writes:
            if write.operator == "=":
                traced = self._trace(file, write.value)
                found += [Choice(choice.value) for choice in traced] if _is_overwritten(write, writes) else traced
        for file, write in writes:
            if write.operator != "=":
                step = _UNKNOWN if ancestor(write.node, *LOOPS) else self._trace(file, write.value)
                found = list(dict.fromkeys(found + _combined(write.operator.removesuffix("="), found, step)))
            elif _transforms_itself(write):
                found += _combined("", found, _UNKNOWN)
        return found

    def _writes_by_callees(self, file: CppFile, name: str) -> Iterator[_Write]:
        for call, position, argument in arguments_by_name(file).get(name, ()):
            if argument.type in ("identifier", "field_expression"):
                for function in self._definitions(file, call):
                    parameter = function.parameters[position]
                    if parameter.is_reference and not parameter.is_const:
                        writes = assignments(function.file, parameter.name, function.node)
                        yield from ((function.file, write) for write in writes)

    def _result(self, file: CppFile, call: Node) -> list[Choice]:
        name = callee(call)
        if name.startswith("get_"):
            setter = f"s{name[1:]}"
            settings = [(other, found) for other in self._mentioning(setter) for found in other.calls(setter)]
            return [choice for other, found in settings for choice in self._trace(other, field(found, "arguments"))]
        functions = self._definitions(file, call)
        caller = file.function_at(call)
        if caller and caller.owner:
            functions = [function for function in functions if self._is_kin(caller, function)] or functions
        return [
            choice
            for function in functions
            for statement in function.nodes("return_statement")
            for choice in self._trace(function.file, next(iter(statement.named_children), None))
        ]

    def _definitions(self, file: CppFile, call: Node) -> list[Function]:
        name, count = callee(call), len(arguments(call))
        found = [
            function
            for other in self._mentioning(name)
            for function in other.functions
            if function.name == name and len(function.parameters) == count
        ]
        return [function for function in found if function.file.path == file.path and not function.owner] or found

    def _mentioning(self, word: str) -> Iterator[CppFile]:
        return (self._code.cpp(path) for path in self._paths if word in self._code.outline(path).words)


def _writes_to(file: CppFile, name: str) -> list[Assignment]:
    """Writes to the member `name` of any object."""
    return [
        write
        for path in sorted({name, *_member_paths(file).get(name, ())})
        for write in assignments(file, path)
        if write.target.type != "identifier" or not local_variable(write.target)
    ]


@per_file
def _member_paths(file: CppFile) -> dict[str, set[str]]:
    """How the file spells each member, such as `plan.key` for `key`."""
    paths: dict[str, set[str]] = {}
    for node in file.nodes("field_expression"):
        paths.setdefault(last_name(node), set()).add(compact(node).removeprefix("this->"))
    return paths


def _transforms_itself(write: Assignment) -> bool:
    """As in `key = Remap(key)`. In `key = isWide ? WIDE : key` the old value stays as it is."""
    if write.value is None:
        return False
    target = compact(write.target)
    is_choice = write.value.type == "conditional_expression"
    parts = [compact(part) for part in (write.value.named_children[1:] if is_choice else [write.value])]
    return any(part != target and re.search(rf"(?<![\w.>]){re.escape(target)}\b", part) for part in parts)


def _is_overwritten(initialiser: Assignment, writes: list[_Write]) -> bool:
    """Whether a local's first value is replaced in its own block or by a final `else`, and so is only a default."""
    declaration = initialiser.node.parent
    if initialiser.node.type != "init_declarator" or declaration is None:
        return False
    others = (write.node for _, write in writes if write.operator == "=" and write is not initialiser)
    blocks = filter(None, (ancestor(node, "compound_statement", "case_statement") for node in others))
    return any(
        block == declaration.parent
        or block.type == "case_statement"
        or (block.parent is not None and block.parent.type in ("else_clause", "function_definition"))
        for block in blocks
    )


def _combined(sign: str, left: list[Choice], right: list[Choice]) -> list[Choice]:
    if sign not in _ARITHMETIC or len(left) * len(right) > _MOST_CHOICES:
        return [Choice(None, frozenset().union(*(choice.origins for choice in left + right)))]
    return [
        Choice(
            None if first.value is None or second.value is None else _ARITHMETIC[sign](first.value, second.value),
            first.origins | second.origins,
        )
        for first, second in product(left, right)
    ]


def _without(choices: list[Choice], is_blameless: Callable[[Origin], bool]) -> list[Choice]:
    return [Choice(value, frozenset(filterfalse(is_blameless, origins))) for value, origins in choices]


def _is_failure(origin: Origin) -> bool:
    return origin.value < 0 or _FAILURE_NAME.search(origin.spelling) is not None


def _is_unset(origin: Origin, is_fixed: bool) -> bool:
    holder = origin.node.parent.type if origin.node.parent else ""
    is_chosen = holder in ("assignment_expression", "conditional_expression") and ancestor(
        origin.node, "if_statement", "case_statement", "conditional_expression"
    )
    return integer_literal(origin.spelling) == 0 and not is_chosen and (holder == "return_statement" or not is_fixed)
