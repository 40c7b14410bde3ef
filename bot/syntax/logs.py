"""Recognises logs and assertions by the conventions of their names."""

import re

from tree_sitter import Node

from bot.syntax.nodes import callee, operator

_LOG = re.compile(
    r"(?:[A-Z0-9]+_)*(?:[A-Z]?LOG[DIWEF]?|PRINTF?|REPORT)(?:_[A-Z0-9]+)*|DEV_(?:ERROR|WARN|INFO|DEBUG)|f?printf"
)
_ERROR = re.compile(r"LOG_?E(?:_|$)|ERROR|(?:^|_)ERR(?:_|$)")
_ASSERTION = re.compile(r"(?:[A-Z]+_)*ASSERT(?:_TRUE|_MSG)?|(?:ascendc_)?assert|(?:TORCH_|D|INTERNAL_)?CHECK")


def is_assertion_name(name: str) -> bool:
    return _ASSERTION.fullmatch(name) is not None


def is_log_name(name: str) -> bool:
    return _LOG.fullmatch(name) is not None


def is_error_log_name(name: str) -> bool:
    return is_log_name(name) and _ERROR.search(name) is not None


def logged_by(statement: Node) -> str | None:
    """The name of the logging macro, if logging is all that a statement does."""
    if statement.type != "expression_statement" or not statement.named_child_count:
        return None
    call = statement.named_children[0]
    while operator(call) == "<<":
        call = call.named_children[0]
    return callee(call) if is_log_name(callee(call)) else None
