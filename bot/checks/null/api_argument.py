"""An aclnn entry point dereferences a caller's pointer that it has not checked.

Follows each tensor, scalar, array and string parameter of `aclnn...GetWorkspaceSize` through the functions that it is
passed to. Reports a dereference before the null check, a parameter that the check leaves out, a check whose result is
ignored, and an optional parameter that is used as if it were required.

Says nothing once the pointer has reached code that cannot be followed, or where a branch around the use may imply that
an optional parameter is there.
"""

import re
from collections.abc import Iterator

from bot.checks.null.pointers import Pointer, Site, Use
from bot.checks.null.tracing import Trace, traces
from bot.checks.rule import Defect, FileRule, SourceFile
from bot.findings import Evidence
from bot.syntax.declarations import Variable
from bot.text import Text, code

_ENTRY = re.compile(r"aclnn\w+GetWorkspaceSize")
_CALLER_DATA = re.compile(r"acl(?:Tensor|Scalar|\w+Array|\w+List)|char")


def is_caller_data(parameter: Variable) -> bool:
    return parameter.pointers == 1 and _CALLER_DATA.fullmatch(parameter.type) is not None


def check(source: SourceFile) -> Iterator[Defect]:
    if "GetWorkspaceSize" not in source.code.text(source.path):
        return
    reported: set[Site] = set()
    for trace in traces(source.code, source.path):
        if not _ENTRY.fullmatch(trace.function.name):
            continue
        exposed = [
            (pointer, use)
            for parameter, pointer in zip(trace.function.parameters, trace.parameters, strict=True)
            if is_caller_data(parameter) and (use := _first_exposed(pointer)) and use.trail[-1] not in reported
        ]
        reported.update(use.trail[-1] for _, use in exposed)
        # Parameters that one misplaced check covers are one mistake, and so are those that no check covers.
        by_check: dict[Site | None, list[tuple[Pointer, Use]]] = {}
        for pointer, use in sorted(exposed, key=lambda found: found[1].trail):
            is_late = pointer.tests and not use.earlier
            by_check.setdefault(pointer.tests[0].site if is_late else None, []).append((pointer, use))
        for alike in by_check.values():
            yield _defect(source.path, trace, alike)


def _first_exposed(pointer: Pointer) -> Use | None:
    for use in pointer.uses:
        is_sometimes_required = any(test.rejects_null and test.guards for test in use.earlier)
        if not use.earlier or not (use.guards or is_sometimes_required):
            return use
    return None


def _defect(path: str, trace: Trace, exposed: list[tuple[Pointer, Use]]) -> Defect:
    pointer, use = exposed[0]
    site = [site for site in use.trail if site.path == path][-1]
    names = ", ".join(code(found.name) for found, _ in exposed)
    name, entry = code(pointer.name), code(trace.function.name)
    test = next(iter(use.earlier or pointer.tests), None)
    if test is None:
        cause = Text(f"Nothing before this line checks {name}.", f"在此之前没有任何地方检查 {name}。")
    elif use.earlier:
        cause = Text(
            f"{name} is tested earlier, but a null value is not turned away there.",
            f"前面虽然判断过 {name}，但空指针并未在那里被拦截。",
        )
    else:
        cause = Text(f"{name} is only checked afterwards.", f"{name} 在使用之后才被检查。")
    evidence = [
        *use.evidence(pointer.name),
        *(other_use.evidence(other.name)[-1] for other, other_use in exposed[1:]),
        *(
            [Evidence(test.site.path, test.site.line, Text(f"{name} is tested here", f"{name} 在此处判空"))]
            if test
            else []
        ),
    ]
    return Defect(
        path=path,
        line=site.line,
        subject=pointer.name,
        title=Text(f"A null {names} crashes {entry}", f"{names} 为空指针时 {entry} 会崩溃"),
        body=Text(
            f"{cause.en} A caller that passes null gets a segmentation fault instead of an error code.",
            f"{cause.zh}调用方传入空指针时会发生段错误，而不是得到错误码。",
        ),
        advice=Text(
            "Return `ACLNN_ERR_PARAM_NULLPTR` before the first use or, if the parameter is optional, skip the use.",
            "请在首次使用前判空并返回 `ACLNN_ERR_PARAM_NULLPTR`；若该参数可选，则在其为空时跳过使用。",
        ),
        evidence=tuple(place for place in dict.fromkeys(evidence) if (place.path, place.line) != (path, site.line)),
        witness=f"{pointer.name} = nullptr",
    )


RULE = FileRule(
    id="api-argument-unchecked",
    category="null-deref",
    priority="P1",
    check=check,
    roles={"api"},
    supersedes=("null-check-falls-through", "use-before-null-check"),
)
