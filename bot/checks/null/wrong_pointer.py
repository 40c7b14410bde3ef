"""The null check after a call tests some other pointer than the call's result.

Reports `b = Make(); CHECK(a != nullptr)` where `a` is checked already, and `*out = Make(); CHECK(out != nullptr)`.
Leaves it alone if the result is checked anywhere later in the function.
"""

from collections.abc import Iterator

from tree_sitter import Node

from bot.checks.null.pointers import Pointer, Test
from bot.checks.null.reading import name_of, null_test
from bot.checks.null.scope import traces_with_null_tests
from bot.checks.null.tracing import Trace
from bot.checks.places import HOST_ROLES
from bot.checks.rule import Defect, FileRule, SourceFile
from bot.findings import Evidence
from bot.syntax.flow import branches_of, implied
from bot.syntax.nodes import ancestor, callee, contains, line, text
from bot.syntax.status import returns_failure
from bot.syntax.types import type_of
from bot.text import Text, code

_POINTER_MAKERS = ("l0op::", "Alloc", "Convert", "Create", "GetInput", "GetOutput", "GetAttr", "GetOptional", "GetList")


def check(source: SourceFile) -> Iterator[Defect]:
    for trace in traces_with_null_tests(source):
        for pointer, test, result in _misdirected_tests(source, trace):
            yield _defect(source.path, pointer, test, result)


def meant_to_be_checked(source: SourceFile, trace: Trace) -> set[Pointer]:
    """The results that this rule reports, so that no other rule need call them unchecked."""
    return {result for _, _, result in _misdirected_tests(source, trace)}


def _misdirected_tests(source: SourceFile, trace: Trace) -> list[tuple[Pointer, Test, Pointer]]:
    return [
        (pointer, test, result)
        for pointer in trace.pointers
        for test in pointer.tests
        if (test.is_redundant or test.after) and (result := _unchecked_result_before(test, trace))
        if (test.is_redundant or result.name == f"*{pointer.name}") and _is_pointer(source, result, pointer)
    ]


def _unchecked_result_before(test: Test, trace: Trace) -> Pointer | None:
    guard = ancestor(test.node, "if_statement") if null_test(test.node) else None
    previous = guard and guard.prev_named_sibling
    if not guard or not previous or previous.type not in ("declaration", "expression_statement"):
        return None
    condition, consequence, _ = branches_of(guard)
    if [known.node for known in implied(condition, False)] != [test.node] or not returns_failure(consequence):
        return None
    results = (found for found in trace.pointers if callee(found.origin) and _is_stored_by(previous, found))
    result = next(results, None)
    if result is None:
        return None
    later = (test for other in trace.pointers if other.name == result.name for test in other.tests)
    is_checked = result.tests or any(0 <= line(found.node) - line(guard) <= 6 for found in later)
    return None if is_checked else result


def _is_stored_by(statement: Node, pointer: Pointer) -> bool:
    return (
        pointer.origin is not None and contains(statement, pointer.origin) and name_of(pointer.origin) != pointer.name
    )


def _is_pointer(source: SourceFile, result: Pointer, tested: Pointer) -> bool:
    if result.origin is None or result.name == tested.name:
        return False
    found = type_of(source.code, source.code.cpp(source.path), result.origin)
    if found:
        return found.pointers > 0
    name = callee(result.origin)
    is_value = name.endswith(("DataType", "Num", "Format"))
    return not is_value and (name.startswith(_POINTER_MAKERS) or text(result.origin).startswith(_POINTER_MAKERS))


def _defect(path: str, pointer: Pointer, test: Test, result: Pointer) -> Defect:
    tested, meant, maker = code(pointer.name), code(result.name), code(callee(result.origin))
    stored = Text(f"{meant} is set here and never checked", f"{meant} 在此处赋值，之后未判空")
    return Defect(
        path=path,
        line=line(test.node),
        subject=result.name,
        title=Text(f"This checks {tested} instead of {meant}", f"此处判空的是 {tested}，而不是 {meant}"),
        body=Text(
            f"{tested} cannot be null here. If {maker} fails, its null result {meant} passes the check and is used.",
            f"{tested} 在此处不可能为空。若 {maker} 失败，其返回的空指针 {meant} 会通过检查并被继续使用。",
        ),
        advice=Text(f"Check {meant}.", f"请改为检查 {meant}。"),
        evidence=(Evidence(path, line(result.origin or test.node), stored),),
    )


RULE = FileRule(
    id="wrong-pointer-checked",
    category="null-deref",
    priority="P2",
    check=check,
    roles=HOST_ROLES,
    supersedes=("repeated-condition",),
)
