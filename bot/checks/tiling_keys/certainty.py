"""When a key that the host's text can set is also one that it does set."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace

from bot.checks.rule import Defect, OperatorRule
from bot.operators.host_keys import key_settings, templated_keys
from bot.operators.layout import Role
from bot.operators.operator import Operator

MAY_BE_UNUSED = "earlier checks may rule this value out, or it may serve another operator that shares the tiling"


def key_rule(id: str, check: Callable[[Operator], Iterable[Defect]]) -> OperatorRule:
    """Old code keeps values that nothing reaches any more, but nobody adds one to working tiling code.

    So a defect whose only doubt is `MAY_BE_UNUSED` is a lead in a scan, and a finding when a change brings it in.
    """

    def compare(base: Operator, head: Operator) -> Iterator[Defect]:
        found = list(check(head))
        old = {defect.subject for defect in check(base)} if found else set()
        for defect in found:
            if defect.subject not in old:
                is_meant = defect.doubt == MAY_BE_UNUSED and _builds_on(base, head)
                yield replace(defect, doubt=None) if is_meant else defect

    roles: tuple[Role, ...] = ("tiling", "host", "kernel")
    return OperatorRule(id=id, category="tiling-key", priority="P0", roles=roles, check=check, compare=compare)


def _builds_on(base: Operator, head: Operator) -> bool:
    """Whether the files that made keys still make them in the same way. Otherwise the tiling is new or rewritten."""

    def makers(operator: Operator) -> set[tuple[type, str]]:
        return {(type(key), key.path) for keys in (key_settings(operator), templated_keys(operator)) for key in keys}

    before, after = makers(base), makers(head)
    return bool(before) and before <= after and {kind for kind, _ in before} == {kind for kind, _ in after}
