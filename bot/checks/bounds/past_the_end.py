"""An index that is known in advance lies outside its array.

Reports a constant index, or the last value of a loop with a constant bound, that is not below the length of a C array;
and a loop that indexes a container while its counter is `<=` that container's size.

Leaves alone addresses such as `&array[length]`, arrays of one element that stand for a longer tail, constant indexes
in a branch, and loops that test their index again or may end early.
"""

from collections.abc import Iterator

from bot.checks.bounds.arrays import Access, accesses, fixed_length
from bot.checks.rule import Defect, FileRule, SourceFile
from bot.checks.tracing import grouped, origins_for, other_sites
from bot.operators.dataflow.comparisons import is_loop_condition, loop_bound
from bot.operators.dataflow.origins import Origins
from bot.operators.dataflow.sites import names_in
from bot.syntax.flow import conditions_at
from bot.syntax.includes import operator_folder
from bot.syntax.nodes import ancestor, callee, compact, operator, receiver, walk
from bot.text import Text, code


def check(source: SourceFile) -> Iterator[Defect]:
    origins = origins_for(source)
    found = [
        (access, reach)
        for access in accesses(origins.file(source.path))
        if (reach := _reach(origins, access)) and _is_unconditional(access)
    ]
    for group in grouped(found, lambda each: (each[0].site.function, each[0].array.text)):
        yield _defect(*group[0], [access for access, _ in group])


def _reach(origins: Origins, access: Access) -> tuple[str, str] | None:
    """The index that is out of range, and the array's length."""
    bound = loop_bound(access.subscript.node)
    if bound and bound.sign == "<=" and callee(bound.right) in ("size", "Size", "GetDimNum"):
        size = access.site.at(bound.right).text
        return (size, size) if compact(receiver(bound.right)) == compact(access.array.node) else None
    last = origins.constant(access.site.at(bound.right) if bound else access.subscript)
    if last is None or last == 0:
        return None
    last -= bound is not None and bound.sign == "<"
    length = fixed_length(origins, access.array, calls=0)
    return (str(last), str(length)) if length and length > 1 and not 0 <= last < length else None


def _is_unconditional(access: Access) -> bool:
    outer = access.site.node.parent
    if outer and outer.type == "pointer_expression" and operator(outer) == "&":
        return False
    if not loop_bound(access.subscript.node):
        return not ancestor(access.site.node, "if_statement", "conditional_expression", "switch_statement")
    loop = ancestor(access.site.node, "for_statement")
    tests = (found.node for found in conditions_at(access.site.node) if not is_loop_condition(found.node))
    may_leave = loop is not None and any(node.type in ("break_statement", "return_statement") for node in walk(loop))
    return not may_leave and not any(access.subscript.text in names_in(test) for test in tests)


def _defect(access: Access, reach: tuple[str, str], alike: list[Access]) -> Defect:
    site, array = access.site, code(access.array.text)
    index, length = map(code, reach)
    return Defect(
        path=site.path,
        line=site.line,
        subject=access.array.text,
        root_cause=f"{operator_folder(site.path) or site.path}, {site.function and site.function.name}, {reach}",
        title=Text(f"{code(site.text, 60)} is outside the array", f"{code(site.text, 60)} 越界"),
        body=Text(
            f"{array} has {length} elements, and the index reaches {index}.",
            f"{array} 只有 {length} 个元素，而下标会取到 {index}。",
        ),
        advice=Text("Correct the index or the array's length.", "请修正下标或数组长度。"),
        evidence=other_sites(site, [other.site for other in alike]),
    )


RULE = FileRule(id="index-past-the-end", category="buffer-bounds", priority="P1", check=check)
