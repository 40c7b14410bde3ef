"""A divisor is tested for zero only after it has been divided by.

Reports an integer division by a dimension, an element count or an attribute, whose guard against zero runs too late:
further down in the function, or in a function that is called later.

Leaves alone a divisor that is also tested anywhere else, or that changes between the division and the guard.
"""

from collections.abc import Iterator

from bot.checks.arithmetic.divisions import Division, divisions, tested_before
from bot.checks.rule import Defect, FileRule, SourceFile
from bot.checks.tracing import grouped, origins_for, other_sites
from bot.operators.dataflow.comparisons import all_comparisons, comparisons, rejections
from bot.operators.dataflow.origins import Origins
from bot.operators.dataflow.sites import NAMES, Site, name_of
from bot.operators.dataflow.supplied import supplied
from bot.syntax.cpp import CppFile
from bot.syntax.flow import implied
from bot.syntax.nodes import callee, compact
from bot.text import Text, code

_EXCLUDING_ZERO = {("!=", 0), (">", 0), (">=", 1)}


def check(source: SourceFile) -> Iterator[Defect]:
    origins = origins_for(source)
    file = origins.file(source.path)
    guards = _zero_guards(origins, file) if divisions(file) else {}
    found = [
        (division, guard)
        for division in divisions(file)
        if (guard := _late_guard(origins, division, guards.get(compact(division.divisor.node), [])))
    ]
    for group in grouped(found, lambda each: each[1].line):
        yield _defect(*group[0], [division.site for division, _ in group])


def _zero_guards(origins: Origins, file: CppFile) -> dict[str, list[Site]]:
    """By variable, its mentions in the guards that reject a zero."""
    guards: dict[str, list[Site]] = {}
    for found in (found for condition in rejections(file) for found in comparisons(implied(condition, False))):
        if found.left.type in NAMES and (found.sign, origins.constant(Site(file, found.right))) in _EXCLUDING_ZERO:
            guards.setdefault(compact(found.left), []).append(Site(file, found.left))
    return guards


def _late_guard(origins: Origins, division: Division, guards: list[Site]) -> Site | None:
    divisor = division.divisor
    late = [guard for guard in guards if origins.precedes(division.site, guard)]
    if not late or name_of(divisor.node) in tested_before(divisor) or not division.is_of_integers(origins):
        return None
    if origins.writes(late[0]) != origins.writes(divisor) or _is_tested_elsewhere(origins, divisor, late):
        return None
    return late[0] if _comes_from_input(origins, divisor) else None


def _comes_from_input(origins: Origins, divisor: Site) -> bool:
    reads = (callee(source.node) for source in origins.copies(divisor))
    return supplied(origins, divisor) is not None or not {"GetDim", "GetShapeSize"}.isdisjoint(reads)


def _is_tested_elsewhere(origins: Origins, divisor: Site, late: list[Site]) -> bool:
    spellings = {compact(step.node) for step in origins.trail(divisor)}
    tests = (
        Site(file, found.left)
        for file in map(origins.file, origins.paths(divisor.path))
        for found in all_comparisons(file)
    )
    return any(
        compact(test.node) in spellings and test not in late and not origins.precedes(divisor, test) for test in tests
    )


def _defect(division: Division, guard: Site, alike: list[Site]) -> Defect:
    site, divisor = division.site, code(division.divisor.text)
    return Defect(
        path=site.path,
        line=site.line,
        subject=division.divisor.text,
        title=Text(f"{divisor} is divided by before its zero check", f"{divisor} 在判零之前就被用作除数"),
        body=Text(
            f"The guard that rejects a zero {divisor} runs after {code(site.text)}, "
            "so the input that it is meant to turn away crashes here first.",
            f"拒绝 {divisor} 为 0 的校验在 {code(site.text)} 之后才执行，本应被拒绝的输入会先在这里崩溃。",
        ),
        advice=Text("Move the check above the division.", "请将该校验移到除法之前。"),
        witness=f"{division.divisor.text} = 0",
        evidence=(guard.evidence(Text("The check that comes too late", "执行得太晚的校验")), *other_sites(site, alike)),
    )


RULE = FileRule(id="division-before-its-check", category="div-zero", priority="P2", check=check)
