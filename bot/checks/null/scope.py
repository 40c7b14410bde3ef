"""What the null rules share: which files to trace, what counts as checked, and how much a finding matters."""

import re

from tree_sitter import Node

from bot.checks.null.pointers import Pointer
from bot.checks.null.tracing import Trace, traces
from bot.checks.rule import SourceFile
from bot.findings import Priority
from bot.syntax.nodes import arguments, callee, compact, text

ATTRIBUTE_GETTER = re.compile(r"GetAttrPointer|Get(?:List)*(?:Int|Float|Bool|Str)")
_OPERATION = re.compile(r"l0op::(?!Is|Get|Check)\w+\s*\(")
_FRAMEWORK_CONTEXT = re.compile(r"\w*(?:context|ctx)_?", re.IGNORECASE)


def traces_with_null_tests(source: SourceFile) -> list[Trace]:
    words = source.code.outline(source.path).words
    return traces(source.code, source.path) if any("null" in word.lower() for word in words) else []


def is_checked_by_callers(pointer: Pointer, trace: Trace, everything: list[Trace]) -> bool:
    """Whether it is a parameter, and each call in the file passes a value that is known not to be null."""
    if pointer not in trace.parameters:
        return False
    position = trace.parameters.index(pointer)
    calls = [doubtful for caller in everything for name, doubtful in caller.calls if name == trace.function.name]
    return bool(calls) and not any(any(doubtful[position : position + 1]) for doubtful in calls)


def priority_of(pointer: Pointer) -> Priority:
    """A call can return null today. A parameter or member may be tested only out of caution."""
    return "P2" if pointer.origin and not _FRAMEWORK_CONTEXT.fullmatch(pointer.name) else "P3"


def is_operation_result(pointer: Pointer, trace: Trace) -> bool:
    """Whether it is the one tensor that an `l0op` call makes. Some return a tuple or an array of them instead."""
    if not callee(pointer.origin) or not _OPERATION.match(text(pointer.origin)):
        return False
    name = re.escape(pointer.name)
    return not re.search(rf"get<[^>]+>\({name}\)|\b{name}[.\[]", text(trace.function.body))


def request_of(call: Node) -> tuple[str, ...]:
    """What a call asks for. An input's shape, description and tensor are there or absent together."""
    name = re.sub(r"(?:Optional)?Input(?:Shape|Desc|Tensor)", "Input", callee(call))
    return ("attribute" if ATTRIBUTE_GETTER.fullmatch(name) else name, *map(compact, arguments(call)))


def checked_requests(everything: list[Trace]) -> set[tuple[str, ...]]:
    """Tiling runs in phases, so what one function has checked, a later one may ask for again and trust."""
    pointers = (pointer for trace in everything for pointer in trace.pointers)
    return {request_of(pointer.origin) for pointer in pointers if pointer.origin and pointer.tests}
