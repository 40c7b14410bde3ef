"""Reads the `printf` format of a logging call, and pairs its conversions with the arguments."""

import re
from typing import NamedTuple

from tree_sitter import Node

from bot.syntax.cpp import CppFile
from bot.syntax.logs import is_log_name
from bot.syntax.nodes import arguments, callee, string_value, text
from bot.syntax.parsed import per_file

_CONVERSION = re.compile(r"%%|%[-+#0']*(\*|\d*)(?:\.(\*|\d*))?(hh|h|ll|l|z|j|t|L)?([diuoxXfFeEgGaAcsp])")
_PRINTS_TO_A_BUFFER = frozenset({"snprintf", "sprintf", "snprintf_s", "sprintf_s"})
_TAKES_NO_FORMAT = re.compile(r"_FOR_|_WITH_|REPORT_\w*(?:INPUT|PREDEFINED|ENV)|_IF")
# These name the operator before the format, except in the aclnn layer.
_NAMES_ITS_SOURCE = re.compile(r"OPS?_LOG_?[DIWE]\w*|\w+_ERR_REPORT\w*|OPS_REPORT\w+")


class Conversion(NamedTuple):
    spelling: str
    length: str
    letter: str


class Message(NamedTuple):
    call: Node
    format: str
    conversions: list[Conversion]
    values: list[Node]


@per_file
def messages(file: CppFile) -> list[Message]:
    """The logging calls whose format is a literal."""
    names = [name for name in file.called_names if _takes_a_format(name)]
    return [message for call in file.calls(*names) if not call.has_error and (message := _message(call))]


def _takes_a_format(name: str) -> bool:
    return (is_log_name(name) and not _TAKES_NO_FORMAT.search(name)) or name in _PRINTS_TO_A_BUFFER


def _message(call: Node) -> Message | None:
    given = arguments(call)
    literals = [(position, found) for position, node in enumerate(given[:4]) if (found := string_value(node))]
    if not literals or any(node.type == "parameter_pack_expansion" or "__VA_ARGS__" in text(node) for node in given):
        return None
    position, written = next((found for found in literals if "%" in found[1]), literals[-1])
    if any(node.type == "concatenated_string" for node in given[:position]):
        return None
    if "%" not in written and (not _is_surely_the_format(call, position, written) or "{" in written):
        return None
    conversions = []
    for match in _CONVERSION.finditer(written):
        conversions += [Conversion("*", "", "d") for size in match.group(1, 2) if size == "*"]
        if match[4]:
            conversions.append(Conversion(match[0], match[3] or "", match[4]))
    is_understood = "%" not in _CONVERSION.sub("", written)
    return Message(call, written, conversions, given[position + 1 :]) if is_understood else None


def _is_surely_the_format(call: Node, position: int, written: str) -> bool:
    """Without a conversion, a literal may be a tag before the format, or a part of a message that is joined."""
    name = callee(call)
    if _NAMES_ITS_SOURCE.fullmatch(name):
        return position == 1
    return " " in written.strip() and (name.startswith("KERNEL_LOG_") or name.endswith(("_F", "printf")))
