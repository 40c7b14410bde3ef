"""Compiles numbers, strings and braces."""

import re

from tree_sitter import Node

from bot.probe.cpp.scope import Evaluate, Scope, always
from bot.probe.cpp.symbols import active_members
from bot.probe.cpp.types import CHAR, DOUBLE, FALSE, FLOAT, TRUE, sized
from bot.probe.cpp.values import NULL, Braces, Int, Unknown, Value
from bot.syntax.integers import integer_literal, literal_type
from bot.syntax.nodes import field, text

_ESCAPE = re.compile(r"\\(.)", re.DOTALL)
_ESCAPED = {"n": "\n", "t": "\t", "r": "\r", "0": "\0", "\n": ""}
_REAL = re.compile(r"([-+]?(?:\d+\.?\d*|\.\d+)(?:e[-+]?\d+)?)([fl]?)")


def _number(spelling: str) -> Value:
    number, kind = integer_literal(spelling), literal_type(spelling)
    if number is not None and kind:
        return Int(kind.wrap(number), sized(kind))
    if real := _REAL.fullmatch(spelling.lower().replace("'", "")):
        return (FLOAT if real[2] == "f" else DOUBLE).rounded(float(real[1]))
    return Unknown(f"the number `{spelling[:40]}`")


def _string(node: Node) -> Value:
    if node.type == "raw_string_literal":
        return "".join(text(part) for part in node.named_children if part.type == "raw_string_content")
    if node.type == "concatenated_string":
        parts = [_string(part) for part in node.named_children]
        return "".join(parts) if all(type(part) is str for part in parts) else Unknown("a string")
    if node.type not in ("string_literal", "char_literal"):
        return Unknown("a string")
    return _ESCAPE.sub(lambda escape: _ESCAPED.get(escape[1], escape[1]), text(node).lstrip("LuU8")[1:-1])


def _character(scope: Scope, node: Node) -> Evaluate:
    character = _string(node)
    return always(Int(CHAR.wrapped(ord(character)), CHAR) if len(character) == 1 else Unknown("a character"))


def _braces(scope: Scope, node: Node) -> Evaluate:
    entries = list(active_members(scope.file, node))
    pairs = [entry for entry in entries if entry.type == "initializer_pair"]
    names = [text(field(pair, "designator")).lstrip(".") for pair in pairs]
    if entries and entries[-1].type == "parameter_pack_expansion":
        items, pack = [scope.value(entry) for entry in entries[:-1]], scope.value(entries[-1].named_children[0])
        return lambda frame: Braces([item(frame) for item in items] + pack(frame).items)
    items = [scope.value(entry.named_children[-1] if pairs else entry) for entry in entries]
    return lambda frame: Braces([item(frame) for item in items], names)


VALUES = {
    "number_literal": lambda scope, node: always(_number(text(node))),
    "true": lambda scope, node: always(TRUE),
    "false": lambda scope, node: always(FALSE),
    "null": lambda scope, node: always(NULL),
    "char_literal": _character,
    "initializer_list": _braces,
    **dict.fromkeys(
        ("string_literal", "raw_string_literal", "concatenated_string"), lambda scope, node: always(_string(node))
    ),
}
