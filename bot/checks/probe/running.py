"""What the rules of this package share: running the probe, on one revision or on both sides of a change."""

from collections.abc import Callable, Collection, Iterator
from typing import TYPE_CHECKING

from bot.checks.rule import Answer, Defect, OperatorRule
from bot.findings import Category, Priority
from bot.operators.layout import Role
from bot.operators.operator import Operator
from bot.report import ProbeResult

if TYPE_CHECKING:
    from bot.probe.findings.investigation import Investigation
    from bot.probe.findings.troubles import Kind
    from bot.probe.findings.witness import Witness

TILING_ROLES: tuple[Role, ...] = ("tiling", "host", "definition")


def has_tiling(operator: Operator) -> bool:
    """Spares a review the import of the interpreter, which is why that is imported inside functions here."""
    sources = (path for path in operator.files("host") if path.endswith((".cpp", ".cc")))
    return bool(operator.files("tiling")) or any("IMPL_OP_OPTILING" in operator.code.text(path) for path in sources)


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

    def check(operator: Operator) -> Iterator[Answer]:
        if not has_tiling(operator):
            return
        from bot.probe.findings.investigation import investigations
        from bot.probe.findings.witness import witnesses

        for investigation in investigations(operator):
            yield _result(investigation)
            failures = [failure for failure in investigation.failures if failure.trouble.kind == kind]
            if investigation.entry.operator is not operator:
                failures = [failure for failure in failures if failure.trouble.place.path in operator.roles]
            if failures and investigation.contradicted_test is None:
                yield from map(report, witnesses(investigation, failures))

    def compare(base: Operator, head: Operator) -> Iterator[Answer]:
        if not has_tiling(head):
            return
        from bot.probe.findings.comparison import comparisons

        for comparison in comparisons(base, head):
            found = comparison.introduced(kind)
            yield _result(comparison.head, comparison.is_broken_by_change)
            yield from map(report, found)

    return OperatorRule(
        id=id,
        category=category,
        priority=priority,
        supersedes=supersedes,
        roles=TILING_ROLES,
        check=check,
        compare=compare,
    )


def _result(investigation: "Investigation", is_proved_broken: bool = False) -> ProbeResult:
    entry, obstacle = investigation.entry, None if is_proved_broken else investigation.obstacle
    return ProbeResult(entry.operator.root, entry.op_type, obstacle is None, obstacle)
