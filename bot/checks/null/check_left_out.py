"""A function checks its results for null one after another, and leaves one out.

Compares results of one kind: the tensors that `l0op` calls make, those that the executor allocates, or the context's
shapes, descriptions or tensors. Reports one that is used unchecked where at least twice as many of its kind are
checked.

Leaves it alone if its variable, or the same getter call, is checked anywhere else. An `l0op` result that is seen to
be dereferenced belongs to `nullable-result-unchecked`.
"""

import re
from collections.abc import Iterator

from tree_sitter import Node

from bot.checks.null.pointers import Pointer
from bot.checks.null.scope import checked_requests, is_operation_result, request_of, traces_with_null_tests
from bot.checks.null.tracing import Trace
from bot.checks.null.wrong_pointer import meant_to_be_checked
from bot.checks.places import HOST_ROLES, likewise
from bot.checks.rule import Defect, FileRule, SourceFile
from bot.findings import Evidence
from bot.syntax.nodes import callee, line, text
from bot.text import Text, code

_GETTER = re.compile(r"Get(?:Required|Dynamic)?(?:Input|Output)(Shape|Desc|Tensor)")
_ALLOCATIONS = frozenset({"AllocTensor", "ConvertToTensor", "CreateView"})
_NEW_TENSORS = ("operation", "allocation")
_KINDS = (*_NEW_TENSORS, "Shape", "Desc", "Tensor")


def check(source: SourceFile) -> Iterator[Defect]:
    traces = traces_with_null_tests(source)
    elsewhere = checked_requests(traces)
    for trace in traces:
        for kind in _KINDS:
            results = [
                (pointer, pointer.origin)
                for pointer in trace.pointers
                if pointer.origin and _kind_of(pointer, trace) == kind and not pointer.name.endswith(")")
            ]
            checked = [call for pointer, call in results if pointer.tests]
            left_out = [
                (pointer, call)
                for pointer, call in results
                if pointer.name not in trace.tested_names
                and (pointer.uses or (kind in _NEW_TENSORS and pointer.is_vouched_for))
                if kind in _NEW_TENSORS or request_of(call) not in elsewhere
            ]
            told = [
                (pointer, call)
                for pointer, call in left_out
                if (kind != "operation" or not pointer.uses) and pointer not in meant_to_be_checked(source, trace)
            ]
            if told and len(checked) >= 2 * len(left_out):
                yield _defect(source.path, *told[0], [call for _, call in told[1:]], checked[0])


def _kind_of(pointer: Pointer, trace: Trace) -> str | None:
    name = callee(pointer.origin)
    if getter := _GETTER.fullmatch(name):
        return getter[1]
    if name in _ALLOCATIONS and "xecutor" in text(pointer.origin):
        return "allocation"
    return "operation" if is_operation_result(pointer, trace) else None


def _defect(path: str, pointer: Pointer, call: Node, others: list[Node], checked: Node) -> Defect:
    name, maker = code(pointer.name), code(callee(call))
    return Defect(
        path=path,
        line=line(call),
        subject=pointer.name,
        title=Text(f"{name} is not checked for null, unlike its neighbours", f"与相邻的结果不同，{name} 没有判空"),
        body=Text(
            f"If {maker} returns null, the code after it uses {name} instead of returning an error.",
            f"若 {maker} 返回空指针，后续代码会继续使用 {name}，而不是返回错误。",
        ),
        advice=Text("Check it in the same way as the others.", "请像其他结果一样对它判空。"),
        evidence=(
            *(place for use in pointer.uses[:1] for place in use.evidence(pointer.name)[:1]),
            *likewise(path, others),
            Evidence(path, line(checked), Text("this result is checked", "这个结果做了判空")),
        ),
    )


RULE = FileRule(id="null-check-left-out", category="null-deref", priority="P3", check=check, roles=HOST_ROLES)
