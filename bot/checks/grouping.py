"""Rules whose defects come in batches, such as one slip repeated through a file."""

from collections.abc import Callable, Collection, Hashable, Iterable, Iterator
from dataclasses import replace

from bot.checks.rule import Defect, OperatorRule
from bot.findings import Category, Evidence, Priority
from bot.operators.layout import Role
from bot.operators.operator import Operator

# A defect, after the root cause that it shares with others.
Caused = tuple[Hashable, Defect]


def grouped_rule(
    *,
    id: str,
    category: Category,
    priority: Priority,
    roles: Collection[Role],
    find: Callable[[Operator], Iterable[Caused]],
) -> OperatorRule:
    """Reports one defect for each cause. Old ones are dropped first, by subject, so that they hide no new one."""

    def check(operator: Operator) -> Iterator[Defect]:
        return _merged(find(operator))

    def compare(base: Operator, head: Operator) -> Iterator[Defect]:
        found = list(find(head))
        old = {defect.subject for _, defect in find(base)} if found else set()
        return _merged((cause, defect) for cause, defect in found if defect.subject not in old)

    return OperatorRule(id=id, category=category, priority=priority, roles=roles, check=check, compare=compare)


def _merged(found: Iterable[Caused]) -> Iterator[Defect]:
    groups: dict[Hashable, dict[tuple[str, int], Defect]] = {}
    for cause, defect in found:
        groups.setdefault(cause, {}).setdefault((defect.path, defect.line), defect)
    for group in groups.values():
        first, *others = group.values()
        again = (Evidence(other.path, other.line, other.title) for other in others)
        yield replace(first, evidence=(*first.evidence, *again))
