"""The values of integer constant expressions."""

from __future__ import annotations

import operator as python
import re
from collections.abc import Callable
from functools import lru_cache
from typing import TYPE_CHECKING

from tree_sitter import Node

from bot.limits import MAX_MACRO_DEPTH
from bot.syntax import dialect
from bot.syntax.cpp import Constant
from bot.syntax.integers import INTEGER_TYPES, integer_literal, integer_type
from bot.syntax.lexing import refuse_deep_nesting
from bot.syntax.nodes import ancestors, callee, cast_parts, compact, field, last_name, operator, strip_parens, text
from bot.syntax.scopes import local_variable

if TYPE_CHECKING:
    from bot.syntax.codebase import Codebase

_MAX_STEPS = 2000
_LIMIT_MACRO = re.compile(r"(U?)(INT\d*|LONG|LLONG)_(MAX|MIN)")
_NUMERIC_LIMIT = re.compile(r"(?:std::)?numeric_limits<([\w:]+)>::(max|min|lowest)\(\)")
_OTHER_SIZES = {"half": 2, "bfloat16_t": 2, "float16_t": 2, "float": 4, "double": 8}


def _divide(left: int, right: int) -> int:
    return abs(left) // abs(right) * (1 if (left < 0) == (right < 0) else -1)


_BINARY: dict[str, Callable[[int, int], int]] = {
    **{"+": python.add, "-": python.sub, "*": python.mul, "/": _divide, "%": lambda a, b: a - b * _divide(a, b)},
    **{"<<": python.lshift, ">>": python.rshift, "&": python.and_, "|": python.or_, "^": python.xor},
    **{"==": python.eq, "!=": python.ne, "<": python.lt, "<=": python.le, ">": python.gt, ">=": python.ge},
    **{"&&": lambda a, b: bool(a and b), "||": lambda a, b: bool(a or b)},
}
_UNARY: dict[str, Callable[[int], int]] = {"-": python.neg, "+": python.pos, "~": python.invert, "!": python.not_}


@lru_cache(maxsize=1024)
def parse_expression(code: str) -> Node | None:
    """An expression that is in no file's tree, such as a macro's body or argument."""
    refuse_deep_nesting(code)
    root = dialect.parse(f"auto _ = ({code});").root_node
    value = field(field(root.named_children[0], "declarator"), "value")
    return strip_parens(value) if value and not root.has_error else None


class Evaluator:
    """Evaluates one expression as the file `path` sees it. Cycles and ambiguous names give None."""

    def __init__(self, code: Codebase, path: str) -> None:
        self._code = code
        self._path = path
        self._steps = 0

    def value(self, node: Node | None, depth: int = 0) -> int | None:
        self._steps += 1
        if node is None or depth > MAX_MACRO_DEPTH or self._steps > _MAX_STEPS:
            return None
        node = strip_parens(node)
        depth += 1
        if parts := cast_parts(node):
            value, target = self.value(parts[1], depth), integer_type(text(parts[0]))
            return target.wrap(value) if target and value is not None else value
        match node.type:
            case "number_literal":
                return integer_literal(text(node))
            case "true" | "false":
                return int(node.type == "true")
            case "identifier" | "qualified_identifier" | "type_identifier" | "type_descriptor":
                return self._named(node, depth)
            case "initializer_list" | "argument_list" if node.named_child_count == 1:
                return self.value(node.named_children[0], depth)
            case "unary_expression" | "binary_expression" | "conditional_expression":
                return self._operation(node, depth)
            case "sizeof_expression":
                return _size_of(text(node.named_children[0]).strip("() "))
            case "call_expression" if callee(node) in ("max", "min", "lowest"):
                limit = _NUMERIC_LIMIT.fullmatch(compact(node))
                return _limit(limit[1], limit[2] == "max") if limit else None
        return None

    def _operation(self, node: Node, depth: int) -> int | None:
        first = self.value(node.named_children[0], depth)
        if first is None:
            return None
        if node.type == "conditional_expression":
            return self.value(field(node, "consequence" if first else "alternative"), depth)
        sign = operator(node)
        if node.type == "unary_expression":
            return int(_UNARY[sign](first)) if sign in _UNARY else None
        second = self.value(field(node, "right"), depth)
        if second is None or sign not in _BINARY:
            return None
        if (sign in ("/", "%") and second == 0) or (sign in ("<<", ">>") and not 0 <= second < 64):
            return None
        result = int(_BINARY[sign](first, second))
        return result if result.bit_length() <= 64 else None

    def _named(self, node: Node, depth: int) -> int | None:
        *qualifiers, name = compact(node).split("::")
        if not qualifiers and (local := local_variable(node)):
            is_fixed = local.is_const and not local.pointers and local.node.type == "declaration"
            return self.value(local.value, depth) if is_fixed else None
        if limit := _LIMIT_MACRO.fullmatch(name):
            kind = {"INT": "int32", "LONG": "int64", "LLONG": "int64"}.get(limit[2], limit[2].lower())
            return _limit(f"{limit[1].lower()}{kind}_t", limit[3] == "MAX")
        for path in self._code.mentioning(self._path, name):
            macros = [macro for macro in self._code.outline(path).definitions if macro.name == name]
            if macros:
                return _agreed([self.value(parse_expression(macro.body), depth) for macro in macros])
            if constants := _in_scope(self._code.cpp(path).constants.get(name, []), qualifiers, node):
                return _agreed([self._constant(constant, depth) for constant in constants])
        return None

    def _constant(self, constant: Constant, depth: int) -> int | None:
        if text(field(constant.node, "type")) in _OTHER_SIZES:
            return None
        value = self.value(constant.value, depth) if constant.value else 0
        return None if value is None else value + constant.offset


def _in_scope(constants: list[Constant], qualifiers: list[str], use: Node) -> list[Constant]:
    if qualifiers and qualifiers[-1]:
        return [constant for constant in constants if qualifiers[-1] in constant.scope]
    if len(constants) < 2:
        return constants
    around = {last_name(field(outer, "name")) for outer in ancestors(use)}
    return [constant for constant in constants if around.issuperset(constant.scope)] or constants


def _agreed(values: list[int | None]) -> int | None:
    return values[0] if len(set(values)) == 1 else None


def _size_of(type_name: str) -> int | None:
    integer = integer_type(type_name)
    return integer.bits // 8 if integer else _OTHER_SIZES.get(type_name)


def _limit(type_name: str, is_upper: bool) -> int | None:
    integer = INTEGER_TYPES.get(type_name.removeprefix("std::"))
    return integer and (integer.max if is_upper else integer.min)
