"""What the rules on keys that a kernel refuses have in common: when such a key is a change's own."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace

from bot.checks.flows import gaps
from bot.checks.rule import Answer, Defect, Gap, OperatorRule, Undecided
from bot.checks.tiling_keys.selections import MAY_BE_UNUSED, budget_of
from bot.operators.dataflow.tiling import tiling_of
from bot.operators.host_keys import key_settings, templated_keys
from bot.operators.operator import Operator
from bot.text import Text, code


def key_rule(id: str, find: Callable[[Operator], Iterable[Defect]]) -> OperatorRule:
    """Old code keeps branches that nothing reaches any more, but nobody adds one to working tiling code.

    So a change that brings in a key which the kernel lacks is at fault, whether or not an input is known to reach it.
    """

    def best_of(operator: Operator) -> list[Defect]:
        best: dict[str, Defect] = {}
        for defect in sorted(find(operator), key=lambda defect: (defect.doubt is not None, defect.basis != "flow")):
            best.setdefault(defect.root_cause or defect.subject, defect)
        return list(best.values())

    def check(operator: Operator) -> Iterator[Answer]:
        yield from map(_by_proof, best_of(operator))
        yield from _gaps(operator)

    def compare(base: Operator, head: Operator) -> Iterator[Answer]:
        found = best_of(head)
        old = {defect.subject for defect in find(base)} if found else set()
        is_extended = bool(found) and _builds_on(base, head)
        yield from _gaps(head)
        if found and not is_extended:
            yield Undecided("the keys of the base are not known")
        for defect in (defect for defect in found if defect.subject not in old):
            is_open = defect.basis != "flow" and defect.doubt in (None, MAY_BE_UNUSED) and defect.priority is None
            is_meant = is_extended and is_open
            yield replace(defect, doubt=None, basis="declarations", priority="P1") if is_meant else _by_proof(defect)

    return OperatorRule(
        id=id,
        category="tiling-key",
        priority="P0",
        basis="flow",
        roles=("tiling", "host", "kernel"),
        check=check,
        compare=compare,
    )


def _by_proof(defect: Defect) -> Defect:
    """Checks that were not followed usually keep every input off a branch for which none was found."""
    return replace(defect, priority="P3") if defect.basis == "pattern" else defect


def _gaps(operator: Operator) -> Iterator[Gap]:
    settings = (*key_settings(operator), *templated_keys(operator))
    if any(setting.too_varied for setting in settings) or (settings and budget_of(settings[0].analysis).left < 0):
        name = code(operator.root)
        yield Gap(
            Text(
                f"Some branches that choose a tiling key in {name} were not checked: there are too many.",
                f"{name} 中选择 TilingKey 的分支过多，部分分支未检查。",
            )
        )


def _builds_on(base: Operator, head: Operator) -> bool:
    """Whether the files that made known keys still make them, in the same way. Otherwise the tiling is rewritten."""

    def makers(operator: Operator) -> set[tuple[int, str]]:
        settings = (*key_settings(operator), *templated_keys(operator))
        return {(len(setting.parts), setting.path) for setting in settings if setting.keys or any(setting.values)}

    before, after = makers(base), makers(head)
    is_whole = not any(gaps(tiling_of(base).analysis)) and not any(_gaps(base))
    return is_whole and bool(before) and before <= after and dict(before).keys() == dict(after).keys()
