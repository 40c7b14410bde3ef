"""An error is detected and logged, and the function goes on or returns success.

A log macro never returns. Reports an `if` whose branch only logs an error, or logs one and then returns the success
code, in a function that has a way to report failure. Outside the aclnn layer, a mere precaution, such as a guard
against a null pointer or a chip without cores, is P3.

Leaves alone `void` functions, branches that do anything else (such as setting a flag or a fallback), logs after
which the function fails anyway, a success that a comment explains, and logs that complain of nothing, such as a
dump of values at error level.
"""

import re
from collections.abc import Iterator

from tree_sitter import Node

from bot.checks.places import HOST_ROLES, likewise
from bot.checks.rule import Defect, FileRule, SourceFile
from bot.checks.status.failures import is_precaution, returns_status
from bot.syntax.declarations import Function
from bot.syntax.flow import branches_of
from bot.syntax.logs import is_error_log_name, logged_by
from bot.syntax.nodes import ancestors, callee, compact, field, line, text, walk
from bot.syntax.status import outcome_of, returned_value, returns_failure, statements_of
from bot.text import Text, code

_COMPLAINT = re.compile(
    r"fail|err|invalid|illegal|wrong|bad|miss|null|zero|empty|un(?:able|known|supported)|mismatch|exceed|overflow|expect"
    r"|\b(?:no|not|cannot|must|should|only|but|too|than|out of|is 0)\b|n't|[\u4e00-\u9fff]",
    re.IGNORECASE,
)


def check(source: SourceFile) -> Iterator[Defect]:
    for function in source.code.cpp(source.path).functions:
        if returns_status(function) or function.return_type == "bool" or function.return_type.endswith("*"):
            guards = [guard for guard in function.nodes("if_statement") if _swallows_an_error(function, guard)]
            if guards:
                yield _defect(source, function, guards)


def _swallows_an_error(function: Function, guard: Node) -> bool:
    condition, consequence, alternative = branches_of(guard)
    statements = statements_of(consequence)
    if not statements or not is_error_log_name(logged_by(statements[0]) or ""):
        return False
    if not _complains(statements[0]):
        return False
    if value := returned_value(statements[-1]):
        is_explained = function.file.lines[line(guard) - 2].lstrip().startswith("//")
        return outcome_of(value) == "success" and all(map(logged_by, statements[:-1])) and not is_explained
    return alternative is None and all(map(logged_by, statements)) and not _fails_anyway(guard, condition)


def _complains(log: Node) -> bool:
    wording = " ".join(text(node) for node in walk(log) if node.type == "string_literal")
    return "=" not in wording or _COMPLAINT.search(wording) is not None


def _fails_anyway(guard: Node, condition: Node) -> bool:
    tested = {text(node) for node in walk(condition) if node.type == "identifier"}
    for node in (guard, *ancestors(guard)):
        block = node.parent
        if node.type == "function_definition" or block is None:
            break
        if block.type == "compound_statement":
            later = [other for other in statements_of(block) if other.start_byte > node.start_byte]
            value = returned_value(later[-1]) if later else None
            if value and not tested.isdisjoint(map(text, walk(value))) and not callee(value):
                return True
            if value:
                is_next = not any(other.type == "if_statement" and "return" in text(other) for other in later)
                return (is_next or field(block.parent, "body") != block) and returns_failure(later[-1])
    return False


def _defect(source: SourceFile, function: Function, guards: list[Node]) -> Defect:
    path, (condition, consequence, _) = function.file.path, branches_of(guards[0])
    name = code(function.name)
    logs = (statements_of(branches_of(guard)[1])[0] for guard in guards)
    is_minor = source.role != "api" and all(is_precaution(function, log) for log in logs)
    return Defect(
        path=path,
        line=line(statements_of(consequence)[0]),
        subject=compact(condition),
        priority="P3" if is_minor else None,
        title=Text("This error is logged but not returned", "该错误只记录了日志，没有返回失败"),
        body=Text(
            f"When {code(text(condition))} holds, {name} logs an error and then behaves as if nothing were wrong.",
            f"当 {code(text(condition))} 成立时，{name} 只打印错误日志，随后仍按正常情况处理。",
        ),
        advice=Text(
            "Return a failure after the log or, if going on is intended, log a warning instead.",
            "请在日志之后返回失败；若确实要继续执行，请改用告警级别的日志。",
        ),
        evidence=likewise(path, guards[1:]),
        root_cause=f"{path} {compact(condition)}",
    )


RULE = FileRule(id="error-not-returned", category="unchecked-status", priority="P2", check=check, roles=HOST_ROLES)
