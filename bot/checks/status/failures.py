"""Whether, and how, a function tells its caller of a failure."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from tree_sitter import Node

from bot.syntax.codebase import Codebase
from bot.syntax.declarations import Function
from bot.syntax.logs import is_error_log_name, logged_by
from bot.syntax.nodes import callee, text
from bot.syntax.status import is_status_type, outcome_of, returned_value, status_test
from bot.syntax.types import called_definition

_MAX_CALL_DEPTH = 3
_ZERO_TEST = re.compile(r"(\w+)\)* *[<=]= *0[uUlL]*(?![\w.])|(?<![\w.])0[uUlL]* *[>=]= *(\w+)")
_NEVER_ZERO = re.compile(r"core_?num|aiv_?num|(?:ub|type|block)_?size|factor", re.IGNORECASE)


class Failure(NamedTuple):
    function: Function
    statement: Node
    is_defensive: bool
    """It follows a failed step or is a precaution, rather than a rejection of bad input."""


def returns_status(function: Function) -> bool:
    """AI CPU kernels declare their status as `uint32_t`."""
    if function.return_type == "uint32_t":
        return "return KERNEL_STATUS_" in text(function.body)
    return is_status_type(function.return_type)


def failures(code: Codebase, function: Function, depth: int = 0) -> Iterator[Failure]:
    """The statements by which a status function fails, or a `bool` one logs an error and returns false."""
    is_status = returns_status(function)
    if not is_status and function.return_type != "bool":
        return
    for statement in function.nodes("return_statement"):
        value = returned_value(statement)
        if value is None:
            continue
        condition = _condition_of(statement)
        tested = condition and status_test(condition)
        passed_on = value if callee(value) else tested and tested[0]
        inner = called_definition(code, function.file, passed_on) if passed_on and callee(passed_on) else None
        if inner and is_status:
            if depth < _MAX_CALL_DEPTH:
                yield from failures(code, inner, depth + 1)
        elif outcome_of(value) == "failure" if is_status else value.type == "false" and _follows_error_log(statement):
            yield Failure(function, statement, bool(tested) or is_precaution(function, statement))
        elif is_status and tested and tested[1] == "failure":
            yield Failure(function, statement, True)


def is_precaution(function: Function, statement: Node) -> bool:
    """Whether an error exit is a silent last resort, or guards against null or a zero that no input is seen to give."""
    condition = _condition_of(statement)
    if condition is None:
        return not _follows_error_log(statement)
    parameters = {parameter.name for parameter in function.parameters}
    zeros = (left or right for left, right in _ZERO_TEST.findall(text(condition)))
    return "nullptr" in text(condition) or any(name in parameters or _NEVER_ZERO.search(name) for name in zeros)


def _condition_of(statement: Node) -> Node | None:
    guard = statement.parent
    if guard and guard.type == "compound_statement":
        guard = guard.parent
    return guard.named_children[0].named_children[-1] if guard and guard.type == "if_statement" else None


def _follows_error_log(statement: Node) -> bool:
    previous = statement.prev_named_sibling
    return previous is not None and is_error_log_name(logged_by(previous) or "")
