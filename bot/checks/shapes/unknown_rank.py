"""Shape inference takes an input of unknown rank for a one-dimensional tensor.

An unknown rank arrives as the shape `[-2]`, whose `GetDimNum()` is 1. Reports inference that such a shape gets through
until it is rejected for its rank, an axis is held against that rank, the rank is computed with, or a later dimension is
read. An unknown dimension that is mishandled in the next few lines is part of the same finding.
It is P3 where only side inputs, such as weights, are concerned,
and in an operator that has aclnn calls and no proto.

Leaves alone shapes that are copied whole or dimension by dimension, code that tests for an unknown rank or shape,
inference that gives fitting outputs when it is run on unknown ranks, operators that only an aclnn call reaches,
and those whose definition or README rules dynamic ranks out.
"""

from collections.abc import Iterator
from dataclasses import replace
from itertools import takewhile

from bot.checks import flows
from bot.checks.probe.running import has_tiling
from bot.checks.rule import Defect, FileRule, SourceFile
from bot.checks.shapes.inference import Misuse, compared_with, priority_of, rejections, sees_unknown_shapes, tested_for
from bot.checks.shapes.unknown_dimension import unknown_dimensions
from bot.flow.analysis import Analysis
from bot.flow.events import Arithmetic, Branch, Call
from bot.flow.facts import no_facts
from bot.flow.intervals import TRUE, exactly
from bot.flow.sites import Site
from bot.flow.witnesses import Scenario
from bot.operators.dataflow.faults import is_inner_axis, is_logged
from bot.operators.dataflow.inputs import Dimension, Rank, Tensor, tensor_of
from bot.operators.dataflow.scenarios import MOST_AXES, scenarios_of
from bot.operators.dataflow.tensors import UNKNOWN_RANK
from bot.syntax.nodes import receiver
from bot.text import Text, code

_NEARBY_LINES = 25


def check(source: SourceFile) -> Iterator[Defect]:
    if not sees_unknown_shapes(source, "DynamicRankSupportFlag"):
        return
    analysis = flows.analysis_of(source)
    scenarios = scenarios_of(analysis)
    found: list[Misuse] = []
    for sizes in scenarios.inferred_from(Rank, Dimension):
        tensor = sizes[0].detail.tensor
        # Code that handles the first input may leave out weights and other side inputs on purpose.
        scenario = scenarios.unknown_rank(sizes[0], alone=tensor.position == 0 or bool(found)).scenario
        ranks = [size for size in sizes if isinstance(size.detail, Rank)]
        guards = [guard for guard in rejections(analysis, scenario, ranks) if _spares_some_rank(analysis, guard)]
        # Whatever else is done with an input that is tested for the mark may be undone by that test.
        if tensor in map(tensor_of, tested_for(analysis, UNKNOWN_RANK)):
            untested = _untested(analysis, tensor)
            found += (guard for guard in guards if guard.is_certain and guard.site in untested)
        else:
            found += [*guards, *_used(analysis, scenario, tensor)]
    found = [use for use in found if use.site.path == source.path]
    if found and _is_cleared_by_runs(source):
        return
    # They have one root cause, and so end in one comment, also where a run reports some of them.
    for number, uses in enumerate(flows.grouped(found, lambda use: tensor_of(use.size))):
        defect = _defect(source, uses)
        yield replace(defect, subject=f"unknown rank {number}") if number else _with_unknown_dimension(source, defect)


def _untested(analysis: Analysis, tensor: Tensor) -> set[Site]:
    """The branches before the one that tests for the mark, which may go on with another shape in its place."""

    def is_before(branch: Branch) -> bool:
        return tensor not in map(tensor_of, compared_with(branch, UNKNOWN_RANK))

    return {branch.site for branch in takewhile(is_before, analysis.events(Branch))}


def _is_cleared_by_runs(source: SourceFile) -> bool:
    if source.operator is None or not has_tiling(source.operator):
        return False
    from bot.probe.findings.inference_faults import handles_unknown_ranks
    from bot.probe.findings.investigation import investigations

    run = [
        found for found in investigations(source.operator) if (own := found.entry.inference) and own.path == source.path
    ]
    is_whole_file = source.code.outline(source.path).code.count("IMPL_OP_INFERSHAPE") == 1
    return is_whole_file and any(map(handles_unknown_ranks, run))


def _spares_some_rank(analysis: Analysis, guard: Misuse) -> bool:
    """A guard that fails whatever the real rank is rejects the input for being there at all."""
    assert guard.condition
    terms, rank = analysis.terms, guard.size
    parts = guard.condition.args if guard.condition.op == "and" else (guard.condition,)
    about_rank = terms.all(part for part in parts if part.inputs & rank.inputs)
    real = (no_facts(terms).given([(rank, exactly(number))]) for number in range(2, MOST_AXES + 1))
    return any(facts and facts.of(about_rank) != TRUE for facts in real)


def _used(analysis: Analysis, scenario: Scenario, tensor: Tensor) -> Iterator[Misuse]:
    for event in analysis.in_order(Call, Arithmetic):
        shown = code(event.site.text)
        if isinstance(event, Call) and not event.callee and is_inner_axis(event.result):
            size = event.result
            outcome = Text(f"{shown} reads a dimension that is not there", f"{shown} 读取了不存在的维度")
        elif isinstance(event, Arithmetic) and event.op in ("+", "-"):
            size = event.left.uncast if isinstance(event.left.uncast.detail, Rank) else event.right.uncast
            if not isinstance(size.detail, Rank):
                continue
            outcome = Text(f"{shown} counts axes from the wrong rank", f"{shown} 按错误的维数计算")
        else:
            continue
        if tensor_of(size) == tensor and not is_logged(event.site) and scenario.reaching(event.path):
            yield Misuse(event.site, size, outcome)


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


def _defect(source: SourceFile, uses: list[Misuse]) -> Defect:
    site, size, outcome, *_ = uses[0]
    read = size.site or site
    spelt = read.at(receiver(read.node) or read.node).text
    shape = code(spelt)
    return Defect(
        path=site.path,
        line=site.line,
        subject="unknown rank",
        root_cause=f"{site.path}: unknown shapes",
        priority=priority_of(source, uses),
        title=Text(f"{shape} may have an unknown rank", f"{shape} 可能是动态 rank（-2）"),
        body=Text(
            f"In graph mode an input of unknown rank has the shape [-2], which counts as one dimension. "
            f"Nothing tests {shape} for it, so {outcome.en}.",
            f"图模式下动态 rank 输入的 shape 为 [-2]，会被当作一维。这里没有对 {shape} 做判断，因此 {outcome.zh}。",
        ),
        advice=Text(
            "Test `Ops::Base::IsUnknownRank` first, and mark what depends on the input as unknown.",
            "请先用 `Ops::Base::IsUnknownRank` 判断；若为动态 rank，将依赖该输入的输出也设为动态 rank 后返回。",
        ),
        witness=f"{spelt} = [-2]",
        evidence=(*flows.origin_of(size, site), *flows.other_sites(site, [use.site for use in uses])),
    )


RULE = FileRule(
    id="unknown-rank-unhandled",
    category="dynamic-shape",
    priority="P2",
    basis="flow",
    check=check,
    roles=["infershape"],
    supersedes=("unknown-dimension-unhandled",),
)
