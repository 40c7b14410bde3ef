"""A pointer is dereferenced, and only then compared with null.

If it can be null, the program has crashed before the check. The dereference must run on every path to the check, and
may be in a function that the pointer is passed to.

Leaves alone a parameter that all callers in the file have checked, and a pointer that was assigned in between. The
arguments of aclnn entry points belong to `api-argument-unchecked`.
"""

from collections.abc import Iterator

from bot.checks.null.api_argument import is_caller_data
from bot.checks.null.pointers import Pointer, Test, Use
from bot.checks.null.reading import null_test
from bot.checks.null.scope import is_checked_by_callers, priority_of, traces_with_null_tests
from bot.checks.places import HOST_ROLES
from bot.checks.rule import Defect, FileRule, SourceFile
from bot.findings import Evidence
from bot.syntax.nodes import callee, line
from bot.text import Text, code


def check(source: SourceFile) -> Iterator[Defect]:
    traces = traces_with_null_tests(source)
    for trace in traces:
        theirs = {found.name for found in trace.function.parameters if source.role == "api" and is_caller_data(found)}
        # `*out = Make(); CHECK(out != nullptr)` is a check of the wrong pointer, which has its own rule.
        theirs |= {found.name[1:] for found in trace.pointers if found.name.startswith("*") and callee(found.origin)}
        late = [
            (pointer, test, test.after)
            for pointer in trace.pointers
            for test in pointer.tests[:1]
            if test.after and not test.after.earlier and null_test(test.node) and pointer.name not in theirs
            if not pointer.name.endswith(")") and not is_checked_by_callers(pointer, trace, traces)
        ]
        if late:
            late.sort(key=lambda found: (priority_of(found[0]), found[2].trail))
            yield _defect(source.path, *late[0], [use.evidence(pointer.name)[0] for pointer, _, use in late[1:]])


def _defect(path: str, pointer: Pointer, test: Test, use: Use, others: list[Evidence]) -> Defect:
    name = code(pointer.name)
    checked = Evidence(path, line(test.node), Text(f"{name} is checked only here", f"{name} 到这里才判空"))
    return Defect(
        path=path,
        line=use.trail[0].line,
        subject=pointer.name,
        priority=priority_of(pointer),
        title=Text(f"{name} is dereferenced before its null check", f"{name} 在判空之前已被解引用"),
        body=Text(
            f"If {name} is null, this line crashes before the check is reached, so the check protects nothing.",
            f"若 {name} 为空，程序在执行到判空之前就会在本行崩溃，该判空起不到保护作用。",
        ),
        advice=Text("Move the check above the first use.", "请把判空移到首次使用之前。"),
        evidence=(checked, *use.evidence(pointer.name)[1:], *others),
    )


RULE = FileRule(id="use-before-null-check", category="null-deref", priority="P2", check=check, roles=HOST_ROLES)
