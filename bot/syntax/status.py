"""Status codes: which types carry one, and which values mean success. In every CANN layer, success is 0."""

import re
from typing import Literal

from tree_sitter import Node

from bot.syntax.declarations import members
from bot.syntax.logs import is_error_log_name, logged_by
from bot.syntax.nodes import last_name, operator, strip_casts, text

Outcome = Literal["success", "failure"]

_STATUS_TYPES = frozenset({"aclnnStatus", "graphStatus", "Status", "KernelStatus", "aclError", "rtError_t"})
_SUCCESS = re.compile(r"(?:[A-Z]+_)*SUCCESS|KERNEL_STATUS_OK|E?OK|(?:ACL|RT)_ERROR_NONE")
_FAILURE = re.compile(r"(?:[A-Z]+_)*(?:FAILED|PARAM_INVALID)|ACLNN_ERR_\w+|ACL_ERROR_\w+|KERNEL_STATUS_\w+")


def is_status_type(spelling: str) -> bool:
    return spelling.rpartition("::")[2] in _STATUS_TYPES


def outcome_of(node: Node) -> Outcome | None:
    """What a named status constant means; None for any other expression."""
    node = strip_casts(node)
    if node.type not in ("identifier", "qualified_identifier"):
        return None
    name = last_name(node)
    return "success" if _SUCCESS.fullmatch(name) else "failure" if _FAILURE.fullmatch(name) else None


def status_test(condition: Node) -> tuple[Node, Outcome] | None:
    """For `ret != SUCCESS` and the like: what is tested, and its outcome when the condition holds."""
    if operator(condition) not in ("==", "!="):
        return None
    left, right = condition.named_children[0], condition.named_children[-1]
    for tested, constant in ((left, right), (right, left)):
        if outcome := outcome_of(constant):
            succeeded = (outcome == "success") == (operator(condition) == "==")
            return strip_casts(tested), "success" if succeeded else "failure"
    return None


def statements_of(branch: Node) -> list[Node]:
    """The statements of a block, or a lone statement, without empty ones."""
    listed = members(branch) if branch.type == "compound_statement" else [branch]
    return [node for node in listed if node.named_child_count or node.type != "expression_statement"]


def returned_value(statement: Node) -> Node | None:
    is_valued = statement.type == "return_statement" and statement.named_child_count
    return strip_casts(statement.named_children[0]) if is_valued else None


def returns_failure(branch: Node) -> bool:
    """Whether a statement or block ends by throwing, returning an error, `false` or null, or logging an error first."""
    statements = statements_of(branch)
    if not statements or statements[-1].type not in ("return_statement", "throw_statement"):
        return False
    value = returned_value(statements[-1])
    if value and (outcome := outcome_of(value)):
        return outcome == "failure"
    return (
        statements[-1].type == "throw_statement"
        or text(value) in ("false", "nullptr", "NULL", "ret", "status")
        or any(is_error_log_name(logged_by(statement) or "") for statement in statements)
    )
