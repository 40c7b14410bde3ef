"""The result of a call that can return null is dereferenced without a check.

The calls are those for an optional input, a constant input's data during shape inference, an attribute, compile info,
an `l0op` function, `malloc` and the like, and functions of the repository that return null for something not found.

Leaves it alone if the same call is checked anywhere in the file, since tiling runs in phases, and where a branch around
the use may imply that the result is there. It also trusts a function that asks `GetConstInt` or
`GetAttrNum`. Required inputs' shapes and descriptions are taken to be present.
"""

from collections.abc import Iterator
from typing import NamedTuple

from tree_sitter import Node

from bot.checks.null.pointers import Pointer, Use
from bot.checks.null.reading import is_null
from bot.checks.null.scope import ATTRIBUTE_GETTER, checked_requests, is_operation_result, request_of
from bot.checks.null.tracing import traces
from bot.checks.null.wrong_pointer import meant_to_be_checked
from bot.checks.places import HOST_ROLES
from bot.checks.rule import Defect, FileRule, SourceFile
from bot.findings import Evidence, Priority
from bot.syntax.declarations import Function
from bot.syntax.nodes import arguments, callee, compact, line, receiver, text
from bot.syntax.status import returned_value
from bot.syntax.types import called_definition
from bot.text import Text, code

_TESTS_FOR_DATA = ("IsConstTensor", "GetAddr")
_ALLOCATORS = frozenset({"malloc", "calloc", "realloc", "getenv", "fopen"})


class _Reason(NamedTuple):
    priority: Priority
    when: Text


_ABSENT = _Reason("P2", Text("when the optional input is left out", "可选输入未传入时"))
_NOT_CONSTANT = _Reason("P2", Text("when the input is not a constant at compile time", "该输入在编译期不是常量时"))
_NO_ATTRIBUTE = _Reason("P3", Text("when the node lacks the attribute", "节点缺少该属性时"))
_NOT_PARSED = _Reason("P3", Text("when no compile info was prepared", "没有准备编译信息时"))
_FAILS = _Reason("P3", Text("when it fails", "执行失败时"))
_NOT_FOUND = _Reason("P3", Text("on one of its paths", "在其某条路径上"))


def check(source: SourceFile) -> Iterator[Defect]:
    everything = traces(source.code, source.path)
    checked = checked_requests(everything)
    for trace in everything:
        exposed = [
            (reason, pointer, pointer.origin, use)
            for pointer in trace.pointers
            if pointer.origin and pointer.uses and not pointer.tests and callee(pointer.origin)
            if (reason := _FAILS if is_operation_result(pointer, trace) else _why_null(source, pointer.origin))
            and not _asks_first(source, trace.function, reason)
            and (reason is _FAILS or request_of(pointer.origin) not in checked)
            and pointer not in meant_to_be_checked(source, trace)
            for use in pointer.uses[:1]
            if not use.earlier and (reason is not _ABSENT or not use.guards)
        ]
        if exposed:
            exposed.sort(key=lambda found: found[0].priority)
            others = [use.evidence(pointer.name)[0] for _, pointer, _, use in exposed[1:]]
            yield _defect(source.path, *exposed[0], others)


def _why_null(source: SourceFile, call: Node) -> _Reason | None:
    name, target = callee(call), compact(receiver(call)).lower()
    if name.startswith("GetOptionalInput"):
        # With an index that is passed in, it is the callers who know whether the input is there.
        is_fixed = all(source.code.constant(source.path, index) is not None for index in arguments(call))
        return _ABSENT if is_fixed else None
    if name == "GetData" and source.role == "infershape" and "<" in text(call.named_children[0]):
        return _NOT_CONSTANT
    if name in ("GetCompileInfo", "GetCompiledInfo") and target:
        return _NOT_PARSED
    # Without an index it is an AI CPU attribute's getter, which returns a value.
    if ATTRIBUTE_GETTER.fullmatch(name) and "attr" in target and arguments(call):
        return _NO_ATTRIBUTE
    if name in _ALLOCATORS and not target:
        return _FAILS
    function = called_definition(source.code, source.code.cpp(source.path), call)
    if function and function.return_type.endswith("*"):
        values = (returned_value(node) for node in function.file.nodes("return_statement", within=function.body))
        if any(value and is_null(value) for value in values):
            return _NOT_FOUND
    return None


def _asks_first(source: SourceFile, function: Function, reason: _Reason) -> bool:
    """Whether the code finds out in some other way that the value is there."""
    if reason is not _NOT_CONSTANT:
        return reason is _NO_ATTRIBUTE and "GetAttrNum" in text(function.body)
    return "GetConstInt" in text(function.body) or not source.code.outline(source.path).words.isdisjoint(
        _TESTS_FOR_DATA
    )


def _defect(path: str, reason: _Reason, pointer: Pointer, call: Node, use: Use, others: list[Evidence]) -> Defect:
    name, maker = code(pointer.name), code(callee(call))
    made = Evidence(path, line(call), Text(f"{maker} is called here", f"在此处调用 {maker}"))
    places = (made, *use.evidence(pointer.name)[1:], *others)
    return Defect(
        path=path,
        line=use.trail[0].line,
        subject=pointer.name,
        priority=reason.priority,
        title=Text(f"The result of {maker} is used without a null check", f"{maker} 的返回值未判空即被使用"),
        body=Text(
            f"{maker} returns null {reason.when.en}, and dereferencing {name} then crashes.",
            f"{maker} {reason.when.zh}会返回空指针，此时解引用 {name} 会崩溃。",
        ),
        root_cause=f"{path} {callee(call)}" if reason is _NOT_CONSTANT else None,
        advice=Text("Check the result before using it.", "请先对返回值判空再使用。"),
        evidence=tuple(place for place in places if (place.path, place.line) != (path, use.trail[0].line)),
    )


RULE = FileRule(
    id="nullable-result-unchecked",
    category="null-deref",
    priority="P2",
    check=check,
    roles=HOST_ROLES,
    supersedes=("null-check-left-out",),
)
