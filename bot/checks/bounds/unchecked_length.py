"""A loop fills a fixed array with as many elements as the caller sends.

Reports host code that writes `array[i]` for every element of a list attribute, an `aclIntArray` or an input tensor,
when the array has a fixed length and that count is not held against anything beforehand.

Leaves alone ranks, and counts that are tested or clamped anywhere on that side of the operator.
"""

from collections.abc import Iterator
from typing import NamedTuple

from bot.checks.bounds.arrays import Access, accesses, fixed_length
from bot.checks.rule import Defect, FileRule, SourceFile
from bot.checks.tracing import TRACED_ROLES, grouped, origins_for, other_sites
from bot.operators.dataflow.comparisons import all_comparisons, is_loop_condition, loop_bound
from bot.operators.dataflow.origins import Origins, operands
from bot.operators.dataflow.sites import Site, name_of
from bot.operators.dataflow.supplied import supplied
from bot.syntax.nodes import callee, field, receiver
from bot.text import Text, code


class _Overrun(NamedTuple):
    access: Access
    length: int
    source: Site


def check(source: SourceFile) -> Iterator[Defect]:
    origins = origins_for(source)
    written = filter(_is_written, accesses(origins.file(source.path)))
    found = [overrun for access in written if (overrun := _overrun(origins, access))]
    for group in grouped(found, lambda overrun: overrun.source):
        yield _defect(group)


def _is_written(access: Access) -> bool:
    outer = access.site.node.parent
    return outer is not None and outer.type == "assignment_expression" and field(outer, "left") == access.site.node


def _overrun(origins: Origins, access: Access) -> _Overrun | None:
    bound = loop_bound(access.subscript.node)
    length = fixed_length(origins, access.array) if bound else None
    if bound is None or length is None:
        return None
    limit = access.site.at(bound.right)
    counts = [source for source in origins.copies(limit) if origins.constant(source) is None]
    if not counts or not all(_is_chosen_by_caller(origins, count) for count in counts):
        return None
    return None if _is_tested(origins, limit, counts[0]) else _Overrun(access, length, counts[0])


def _is_chosen_by_caller(origins: Origins, count: Site) -> bool:
    name, holder = callee(count.node), receiver(count.node)
    if name in ("GetSize", "Size"):
        return holder is not None and supplied(origins, count.at(holder)) is not None
    return name in ("GetShapeSize", "GetDim")


def _is_tested(origins: Origins, limit: Site, count: Site) -> bool:
    """A list is reached in so many spellings that a test of any list's length counts."""
    names = {name_of(step.node) for step in origins.trail(limit)} - {""}
    getter = callee(count.node)
    for file in map(origins.file, origins.paths(limit.path)):
        tests = (found for found in all_comparisons(file) if not is_loop_condition(found.left))
        for tested in (part for found in tests for part in operands(Site(file, found.left))):
            reads = (read for read in origins.copies(tested) if callee(read.node) == getter)
            is_count = name_of(tested.node) in names or any(getter != "GetDim" or r.text == count.text for r in reads)
            if is_count and not origins.precedes(limit, tested):
                return True
    return False


def _defect(group: list[_Overrun]) -> Defect:
    access, length, count = group[0]
    site, array = access.site, code(access.array.text)
    return Defect(
        path=site.path,
        line=site.line,
        subject=access.array.text,
        title=Text(f"The caller decides how far {array} is filled", f"{array} 的写入长度由调用方决定"),
        body=Text(
            f"{array} has {length} elements, but the loop runs to {code(count.text)}, which nothing limits. "
            "A longer input overwrites whatever follows the array.",
            f"{array} 只有 {length} 个元素，而循环次数为 {code(count.text)} 且没有上限。"
            "输入更长时会覆盖数组之后的内存。",
        ),
        advice=Text(f"Reject a count above {length} before the loop.", f"请在循环之前拒绝大于 {length} 的个数。"),
        witness=f"{count.text} = {length + 1}",
        evidence=(
            count.evidence(Text("The count is read here", "在此读取个数")),
            *other_sites(site, [overrun.access.site for overrun in group]),
        ),
    )


RULE = FileRule(id="unchecked-length", category="buffer-bounds", priority="P1", check=check, roles=TRACED_ROLES)
