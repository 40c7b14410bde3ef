"""A pointer is found to be null, and is dereferenced all the same.

Reports a dereference in the very branch where the pointer is null (often in the error message, or after `&&` where `||`
was meant), and one that always follows a test whose null side only logs or does nothing.

Leaves alone a use under any further condition, a null branch that calls something other than a log, and a parameter
that all callers in the file have checked.
"""

from collections.abc import Iterator

from bot.checks.null.pointers import Pointer, Test, Use
from bot.checks.null.reading import null_test
from bot.checks.null.scope import is_checked_by_callers, priority_of, traces_with_null_tests
from bot.checks.places import HOST_ROLES
from bot.checks.rule import Defect, FileRule, SourceFile
from bot.findings import Evidence
from bot.syntax.flow import branches_of
from bot.syntax.logs import logged_by
from bot.syntax.nodes import ancestor, contains, line
from bot.syntax.status import returns_failure, statements_of
from bot.text import Text, code


def check(source: SourceFile) -> Iterator[Defect]:
    traces = traces_with_null_tests(source)
    for trace in traces:
        for pointer in trace.pointers:
            found = ((use, test) for use in pointer.uses for test in use.earlier[-1:] if _lets_through(test, use))
            first = next(found, None)
            if first and first[1] in pointer.tests and not is_checked_by_callers(pointer, trace, traces):
                yield _defect(source.path, pointer, *first)


def _lets_through(test: Test, use: Use) -> bool:
    compared = null_test(test.node)
    if compared is None or test.is_redundant:
        return False
    if use.is_null:
        return len(use.trail) == 1
    statement = ancestor(test.node, "if_statement")
    # A check that is made in one mode only may be enough, if the other modes never get this far.
    if statement is None or not use.guards <= test.guards or (test.rejects_null and test.guards != use.guards):
        return False
    condition, consequence, alternative = branches_of(statement)
    if not contains(condition, test.node):
        return False
    if_null = consequence if compared[1] else alternative
    return if_null is None or returns_failure(if_null) or all(map(logged_by, statements_of(if_null)))


def _defect(path: str, pointer: Pointer, use: Use, test: Test) -> Defect:
    name = code(pointer.name)
    if use.is_null:
        title = Text(f"{name} is dereferenced just where it is null", f"{name} 恰好在其为空的分支中被解引用")
        advice = Text(f"Do not use {name} on this path.", f"请不要在这条路径上使用 {name}。")
    else:
        title = Text(f"A null {name} gets past its check", f"{name} 为空时未被判空拦截")
        advice = Text("Return an error when it is null, or skip this use.", "请在其为空时返回错误，或跳过此处的使用。")
    tested = Evidence(path, line(test.node), Text(f"{name} is tested here", f"{name} 在此处判空"))
    return Defect(
        path=path,
        line=use.trail[0].line,
        subject=pointer.name,
        priority=priority_of(pointer),
        title=title,
        body=Text(
            f"The code allows for {name} being null, but then goes on to dereference it and crashes.",
            f"代码考虑了 {name} 为空的情况，但随后仍对其解引用，导致崩溃。",
        ),
        advice=advice,
        root_cause=f"{path} {pointer.name}" if priority_of(pointer) == "P3" else None,
        evidence=(tested, *use.evidence(pointer.name)[1:]),
    )


RULE = FileRule(id="null-check-falls-through", category="null-deref", priority="P2", check=check, roles=HOST_ROLES)
