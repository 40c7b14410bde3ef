"""What the rules of this package share: running the probe, on one revision or on both sides of a change."""

import re
from collections.abc import Callable, Collection, Iterator
from typing import TYPE_CHECKING

from bot.checks.probe.reporting import weighed_by_contract
from bot.checks.rule import Answer, Covered, Defect, Gap, OperatorRule
from bot.findings import Category, Priority
from bot.operators.layout import Role
from bot.operators.operator import Operator
from bot.text import Text, code

if TYPE_CHECKING:
    from bot.probe.entries import TilingEntry
    from bot.probe.findings import inference_faults
    from bot.probe.findings.investigation import Investigation
    from bot.probe.findings.troubles import Kind
    from bot.probe.findings.witness import Witness

TILING_ROLES: tuple[Role, ...] = ("tiling", "host", "definition")
_REGISTERS = re.compile(r"IMPL_OP_OPTILING|\.\s*(?:Set)?Tiling\s*\(")
_SCAN_CUT_SHORT = Gap(
    Text(
        "For some tilings, the search used up its steps and left the less likely inputs untried.",
        "为部分 tiling 构造输入时已达到搜索上限，可能性较低的输入未能尝试。",
    )
)


def has_tiling(operator: Operator) -> bool:
    """Spares a review the import of the interpreter, which is why that is imported inside functions here."""
    paths = (path for path in operator.files("host", "definition") if path.endswith((".cpp", ".cc")))
    return bool(operator.files("tiling")) or any(_REGISTERS.search(operator.code.text(path)) for path in paths)


def probe_rule(
    kind: "Kind",
    report: "Callable[[Witness], Defect]",
    *,
    id: str,
    category: Category,
    priority: Priority,
    supersedes: Collection[str] = (),
) -> OperatorRule:
    """A rule that reports each witness of one kind of trouble."""

    def weighed(witness: "Witness") -> Defect:
        return weighed_by_contract(witness, report(witness))

    def check(operator: Operator) -> Iterator[Answer]:
        if not has_tiling(operator):
            return
        from bot.probe.findings.investigation import investigations
        from bot.probe.findings.results import scan_result
        from bot.probe.findings.witness import witnesses

        yield from _users_left_out(operator)
        for investigation in investigations(operator):
            yield scan_result(investigation)
            yield from _covered(investigation, kind)
            if investigation.is_exhausted:
                yield _SCAN_CUT_SHORT
            failures = [failure for failure in investigation.failures if failure.trouble.kind == kind]
            if investigation.entry.operator is not operator:
                failures = [failure for failure in failures if failure.trouble.place.path in operator.roles]
            if failures and investigation.mistrust is None:
                yield from map(weighed, witnesses(investigation, failures))

    def compare(base: Operator, head: Operator) -> Iterator[Answer]:
        if not has_tiling(head):
            return
        from bot.probe.findings.comparison import comparisons
        from bot.probe.findings.results import review_gaps, review_result

        yield from _users_left_out(head)
        for comparison in comparisons(base, head):
            found = comparison.introduced(kind)
            yield (result := review_result(comparison))
            yield from _covered(comparison.head, kind)
            yield from map(Gap, review_gaps(comparison, result))
            yield from map(report if comparison.before else weighed, found)

    return OperatorRule(
        id=id,
        category=category,
        priority=priority,
        supersedes=supersedes,
        basis="run",
        roles=TILING_ROLES,
        check=check,
        compare=compare,
    )


def _users_left_out(operator: Operator) -> Iterator[Gap]:
    from bot.probe.findings.investigation import entries_left_out

    if left_out := entries_left_out(operator):
        name = code(operator.root)
        yield Gap(
            Text(
                f"The tiling code in {name} serves other operators, of which {left_out} more were not run.",
                f"{name} 中的 tiling 代码供其他算子使用，其中另有 {left_out} 个未运行。",
            )
        )


def _covered(investigation: "Investigation", kind: "Kind") -> Iterator[Covered]:
    lines = investigation.cleared_of(kind) if kind in ("division", "overflow") else set()
    for path in sorted({line.path for line in lines}):
        yield Covered(path, {line.line for line in lines if line.path == path})


def inference_rule(
    kind: "inference_faults.Kind",
    report: "Callable[[TilingEntry, inference_faults.InferenceFault], Defect]",
    *,
    id: str,
    category: Category,
    priority: Priority,
    supersedes: Collection[str] = (),
) -> OperatorRule:
    """A rule that reports each fault of one kind in shape inference. The tiling tells which inputs are legal."""

    def check(operator: Operator) -> Iterator[Answer]:
        if has_tiling(operator):
            from bot.probe.findings.inference_faults import inference_faults
            from bot.probe.findings.investigation import investigations

            for found in (found for found in investigations(operator) if found.entry.operator is operator):
                yield from (report(found.entry, fault) for fault in inference_faults(found, kind))

    def compare(base: Operator, head: Operator) -> Iterator[Answer]:
        if has_tiling(head):
            from bot.probe.findings.comparison import comparisons
            from bot.probe.findings.inference_faults import introduced_faults

            for found in comparisons(base, head):
                yield from (report(found.head.entry, fault) for fault in introduced_faults(found, kind))

    return OperatorRule(
        id=id,
        category=category,
        priority=priority,
        supersedes=supersedes,
        basis="run",
        roles=("infershape", *TILING_ROLES),
        check=check,
        compare=compare,
    )
