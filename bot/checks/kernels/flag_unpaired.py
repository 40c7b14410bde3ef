"""A pipe event is awaited but never set, or set but never awaited.

`WaitFlag<E>` without `SetFlag<E>` blocks for ever, and a flag that is left set confuses the next wait on that event.
Reported where one half stands alone, and every opposite half for that event in the operator's kernels and their
headers already has its partner in the statement next to it. Events that are template parameters are left alone.
"""

import re
from collections.abc import Iterator
from itertools import pairwise

from tree_sitter import Node

from bot.checks.rule import Defect, FileRule, SourceFile
from bot.syntax.cpp import CppFile
from bot.syntax.nodes import callee, compact, line, template_arguments
from bot.syntax.parsed import per_file
from bot.text import Text, code

_OTHER_HALF = {"SetFlag": "WaitFlag", "WaitFlag": "SetFlag"}
_EVENT = re.compile(r"(?:\w+::)*HardEvent::(\w+)")

_Half = tuple[str, str | None]
"""A call's name and its event, which is None if a template supplies it."""


def check(source: SourceFile) -> Iterator[Defect]:
    if source.operator is None or source.code.outline(source.path).words.isdisjoint(_OTHER_HALF):
        return
    for (half, event), call in _free_halves(source.code.cpp(source.path)).items():
        paths = dict.fromkeys([*source.code.include_closure(source.path), *source.operator.files("kernel")])
        others = (source.code.cpp(path) for path in paths if _OTHER_HALF[half] in source.code.outline(path).words)
        wanted = {(_OTHER_HALF[half], event), (_OTHER_HALF[half], None)}
        if event and not any(wanted & _free_halves(other).keys() for other in others):
            yield _defect(source.path, call, event)


@per_file
def _free_halves(file: CppFile) -> dict[_Half, Node]:
    """The first call of each kind that is not part of a `SetFlag` directly followed by its `WaitFlag`."""
    calls, paired = file.calls(*_OTHER_HALF), set()
    for first, second in pairwise(calls):
        is_adjacent = first.parent is not None and first.parent.next_named_sibling == second.parent
        if is_adjacent and callee(first) == "SetFlag" and compact(first).replace("Set", "Wait", 1) == compact(second):
            paired |= {first, second}
    return {_half(call): call for call in reversed(calls) if call not in paired}


def _half(call: Node) -> _Half:
    event = _EVENT.fullmatch("".join(map(compact, template_arguments(call)[:1])))
    return callee(call), event and event[1]


def _defect(path: str, call: Node, event: str) -> Defect:
    present, missing = code(f"{callee(call)}<{event}>"), code(f"{_OTHER_HALF[callee(call)]}<{event}>")
    outcome = (
        Text("Nothing sets the flag for it, so the pipe can wait for ever.", "没有对应的置位，该流水可能一直等待下去。")
        if callee(call) == "WaitFlag"
        else Text(
            "Nothing waits for it, so it orders nothing, and the flag that is left set can release a later wait early.",
            "没有对应的等待，它起不到同步作用，残留的标志还可能让之后的等待提前通过。",
        )
    )
    return Defect(
        path=path,
        line=line(call),
        subject=f"{callee(call)} {event}",
        title=Text(f"{present} has no {missing}", f"{present} 没有配对的 {missing}"),
        body=outcome,
        advice=Text(
            f"Add {missing} with the same event id, or correct the event.",
            f"用相同的事件 ID 补上 {missing}，或改正事件类型。",
        ),
    )


RULE = FileRule(id="flag-unpaired", category="sync", priority="P1", roles=["kernel"], check=check)
