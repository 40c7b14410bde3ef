"""Shape inference takes an input of unknown rank for a one-dimensional tensor.

An unknown rank arrives as the shape `[-2]`, whose `GetDimNum()` is 1. Reports inference that never tests for it and
then rejects that rank, holds an axis against it, computes with it, or reads a later dimension. An unknown dimension
that is mishandled in the next few lines is part of the same finding.

Leaves alone shapes that are copied whole or dimension by dimension, code that tests for an unknown rank or shape,
operators that only an aclnn call reaches, and those whose definition or README rules dynamic ranks out.
"""

import re
from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

from bot.checks.rule import Defect, FileRule, SourceFile
from bot.checks.shapes.reads import Read, input_of, is_logged, read_by, sees_unknown_shapes, value_inputs
from bot.checks.shapes.unknown_dimension import unknown_dimensions
from bot.checks.tracing import origins_for, other_sites
from bot.operators.dataflow.comparisons import Comparison, all_comparisons, comparisons, rejections
from bot.operators.dataflow.origins import Origins, operands
from bot.operators.dataflow.sites import Site
from bot.operators.dataflow.supposing import Supposition
from bot.syntax.cpp import CppFile
from bot.syntax.flow import implied
from bot.syntax.nodes import arguments, callee, contains, operator, receiver, text
from bot.text import Text, code

_UNKNOWN_RANK = -2
_NEARBY_LINES = 25
_MARK = re.compile(r"un_?know\w*?(?:rank|dim_?num)|dynamic_?rank", re.IGNORECASE)
_SHAPE_TEST = re.compile(r"un_?know|dynamic_?(?:shape|rank)", re.IGNORECASE)


class _Use(NamedTuple):
    read: Read
    site: Site
    outcome: Text


def check(source: SourceFile) -> Iterator[Defect]:
    if not sees_unknown_shapes(source, "DynamicRankSupportFlag"):
        return
    origins = origins_for(source)
    file = origins.file(source.path)
    tested = _tested_inputs(origins, source.path)
    if tested is None or 0 in tested:
        return
    found = [*_rejected(origins, file), *_later_dimensions(origins, file), *_computed(origins, file)]
    # Weights and other side inputs nearly always have a known rank, so their author may have left them out on purpose.
    constant = value_inputs(origins, source.path)
    uses = [use for use in found if use.read.input == 0 or not (tested or use.read.input in constant)]
    reached = [use for use in uses if not _rank_one(origins, use.site, use.read).rules_out(use.site.node)]
    if reached:
        yield _with_unknown_dimension(source, _defect(reached))


def _with_unknown_dimension(source: SourceFile, rank: Defect) -> Defect:
    """Both marks are handled in one edit. The finding reaches down to the other rule's, which it then supersedes."""
    dimension = next(unknown_dimensions(source), None)
    if dimension is None or not 0 <= dimension.line - rank.line <= _NEARBY_LINES:
        return rank
    return replace(
        rank,
        end_line=dimension.line,
        body=Text(f"{rank.body.en} {dimension.body.en}", rank.body.zh + dimension.body.zh),
        advice=Text(f"{rank.advice.en} {dimension.advice.en}", rank.advice.zh + dimension.advice.zh),
        evidence=(*rank.evidence[:2], *dimension.evidence[:3], *rank.evidence[2:], *dimension.evidence[3:]),
    )


def _tested_inputs(origins: Origins, path: str) -> set[int] | None:
    """The inputs that are tested for being unknown. None if there is a test that cannot be tied to one."""
    tested: set[int] = set()
    for file in map(origins.file, origins.paths(path)):
        calls = [call for call in file.nodes("call_expression") if _SHAPE_TEST.search(callee(call))]
        for call in (call for call in calls if not callee(call).startswith("Set")):
            position = input_of(origins, Site(file, arguments(call)[0])) if len(arguments(call)) == 1 else None
            if not isinstance(position, int):
                return None
            tested.add(position)
        if any(_tests_the_mark(origins, Site(file, found.left), found) for found in all_comparisons(file)):
            return None
    return tested


def _tests_the_mark(origins: Origins, tested: Site, found: Comparison) -> bool:
    """`dim == -2` in any spelling, or a test of a dimension's sign that does not reject it."""
    limit = origins.constant(tested.at(found.right))
    if limit == _UNKNOWN_RANK or _MARK.search(text(found.right)):
        return True
    is_sign_test = limit == 0 and found.sign in ("<", "<=") and read_by(origins, tested, "GetDim") is not None
    return is_sign_test and not any(contains(guard, tested.node) for guard in rejections(tested.file))


def _rank_one(origins: Origins, site: Site, read: Read) -> Supposition:
    def is_rank(part: Site) -> bool:
        other = read_by(origins, part, "GetDimNum")
        return other is not None and other.input == read.input

    return Supposition(origins, site, is_rank, 1)


def _ranks(origins: Origins, site: Site) -> list[Read]:
    return [read for part in operands(site) if (read := read_by(origins, part, "GetDimNum"))]


def _rejected(origins: Origins, file: CppFile) -> Iterator[_Use]:
    for guard in (Site(file, condition) for condition in rejections(file)):
        shown = code(guard.text)
        for read in _ranks(origins, guard)[:1]:
            if _rank_one(origins, guard, read).value(guard.node):
                yield _Use(read, guard, Text(f"{shown} holds and inference fails", f"{shown} 成立，推导失败"))
            elif any(_bounds_a_variable(origins, guard, found) for found in comparisons(implied(guard.node, False))):
                outcome = Text(f"{shown} rejects inputs that are valid for the real rank", f"{shown} 会拒绝合法的输入")
                yield _Use(read, guard, outcome)


def _bounds_a_variable(origins: Origins, guard: Site, found: Comparison) -> bool:
    """Such as an axis, or the rank of another input."""
    is_rank = read_by(origins, guard.at(found.left), "GetDimNum") is not None
    is_variable = origins.constant(guard.at(found.right)) is None and not text(found.right).isupper()
    return is_rank and is_variable and found.sign in (">", ">=", "==")


def _later_dimensions(origins: Origins, file: CppFile) -> Iterator[_Use]:
    for call in file.calls("GetDim"):
        site, holder = Site(file, call), receiver(call)
        axis = origins.constant(site.at(arguments(call)[0])) if holder and arguments(call) else None
        read = read_by(origins, site, "GetDim") if axis and axis > 0 and not is_logged(site) else None
        if read:
            shown = code(site.text)
            yield _Use(read, site, Text(f"{shown} reads a dimension that is not there", f"{shown} 读取了不存在的维度"))


def _computed(origins: Origins, file: CppFile) -> Iterator[_Use]:
    for node in file.nodes("binary_expression", "assignment_expression"):
        site = Site(file, node)
        if operator(node) in ("+", "-", "+=") and not is_logged(site):
            reads = (read_by(origins, site.at(side), "GetDimNum") for side in node.named_children)
            if read := next(filter(None, reads), None):
                shown = code(site.text)
                outcome = Text(f"{shown} counts axes from the wrong rank", f"{shown} 按错误的维数计算")
                yield _Use(read, site, outcome)


def _defect(uses: list[_Use]) -> Defect:
    read, site, outcome = uses[0]
    shape = code(read.shape)
    origin = [read.site.evidence(Text("The rank is read here", "在此读取维数"))] if read.site.line != site.line else []
    return Defect(
        path=site.path,
        line=site.line,
        subject="unknown rank",
        title=Text(f"{shape} may have an unknown rank", f"{shape} 的维数可能未知"),
        body=Text(
            f"In graph mode an input of unknown rank has the shape [-2], which counts as one dimension. "
            f"Nothing tests {shape} for it, so {outcome.en}.",
            f"图模式下维数未知的输入 shape 为 [-2]，会被当作一维。这里没有对 {shape} 做判断，因此 {outcome.zh}。",
        ),
        advice=Text(
            "Test `Ops::Base::IsUnknownRank` first, and mark what depends on the input as unknown.",
            "请先用 `Ops::Base::IsUnknownRank` 判断，并将依赖该输入的输出设为未知。",
        ),
        witness=f"{read.shape} = [-2]",
        evidence=(*origin, *other_sites(site, [use.site for use in uses])),
    )


RULE = FileRule(
    id="unknown-rank-unhandled",
    category="dynamic-shape",
    priority="P2",
    check=check,
    roles=["infershape"],
    supersedes=("unknown-dimension-unhandled",),
)
