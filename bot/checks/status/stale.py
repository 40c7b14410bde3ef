"""A failure is detected, and a status left over from an earlier success is returned.

Reports `CHECK_RET(second == ACLNN_SUCCESS, ret)` and `CHECK_RET(tensor != nullptr, ret)` where `ret` has passed its own
check and has not been assigned since. Leaves alone early exits that are not failures.
"""

from collections.abc import Iterator

from tree_sitter import Node

from bot.checks.places import HOST_ROLES, likewise
from bot.checks.rule import Defect, FileRule, SourceFile
from bot.checks.status.failures import returns_status
from bot.findings import Evidence
from bot.syntax.cpp import CppFile
from bot.syntax.flow import Condition, branches_of, conditions_at, implied, is_stale
from bot.syntax.logs import is_error_log_name, logged_by
from bot.syntax.nodes import line, text
from bot.syntax.status import Outcome, returned_value, statements_of, status_test
from bot.text import Text, code


def check(source: SourceFile) -> Iterator[Defect]:
    file = source.code.cpp(source.path)
    for function in filter(returns_status, file.functions):
        stale = [found for guard in function.nodes("if_statement") if (found := _stale_return(file, guard))]
        if stale:
            yield _defect(source.path, *stale[0], [value for value, _ in stale[1:]])


def _stale_return(file: CppFile, guard: Node) -> tuple[Node, Node] | None:
    condition, consequence, _ = branches_of(guard)
    statements = statements_of(consequence)
    value = returned_value(statements[-1]) if statements else None
    if value is None or value.type != "identifier" or text(value) in text(condition).replace("(", " ").split():
        return None
    if text(value).isupper() or not _is_failure(file, guard, statements):
        return None
    for known in conditions_at(value):
        if _outcome(known) == (text(value), "success"):
            return None if is_stale(file, known, value) else (value, known.node)
    return None


def _outcome(known: Condition) -> tuple[str, Outcome] | None:
    tested = status_test(known.node)
    return tested and (text(tested[0]), "success" if (tested[1] == "success") == known.holds else "failure")


def _is_failure(file: CppFile, guard: Node, statements: list[Node]) -> bool:
    if file.macro_at(guard) or any(is_error_log_name(logged_by(statement) or "") for statement in statements):
        return True
    known = implied(branches_of(guard)[0], True)
    return any((found := _outcome(part)) and found[1] == "failure" for part in known)


def _defect(path: str, value: Node, settled: Node, others: list[Node]) -> Defect:
    name = code(text(value))
    return Defect(
        path=path,
        line=line(value),
        subject=text(value),
        title=Text(f"This failure returns {name}, which holds success", f"此处失败时返回的 {name} 仍是成功值"),
        body=Text(
            f"{name} passed its own check earlier and has not changed, so the caller is told that all went well.",
            f"{name} 此前已通过检查且未再被赋值，因此调用方会误以为执行成功。",
        ),
        advice=Text(
            "Return the status that was tested, or an error code.", "请返回被检查的那个状态，或返回明确的错误码。"
        ),
        evidence=(
            Evidence(path, line(settled), Text(f"{name} is success after this check", f"经过此检查后 {name} 必为成功")),
            *likewise(path, others),
        ),
    )


RULE = FileRule(id="stale-status-returned", category="unchecked-status", priority="P1", check=check, roles=HOST_ROLES)
