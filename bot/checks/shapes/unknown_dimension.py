"""Shape inference takes an unknown dimension for a length of -1.

Reports a dimension of an input that is never tested for -1 and is then used in arithmetic that gives an output's
dimension, or in a guard that -1 fails.

Leaves alone dimensions that are copied unchanged, code that tests the dimension or the whole shape for being unknown,
operators that only an aclnn call reaches, and those whose definition or README rules dynamic shapes out. An axis that
must have one fixed length, such as a box's four coordinates, is only a lead.
"""

import re
from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

from bot.checks.rule import Defect, FileRule, SourceFile
from bot.checks.shapes.reads import Read, read_by, sees_unknown_shapes, value_inputs
from bot.checks.tracing import origins_for, other_sites
from bot.operators.dataflow.comparisons import all_comparisons, comparisons, rejections
from bot.operators.dataflow.origins import Origins, operands
from bot.operators.dataflow.sites import Site
from bot.operators.dataflow.supposing import Supposition
from bot.syntax.cpp import CppFile
from bot.syntax.flow import implied
from bot.syntax.nodes import arguments, callee, contains, operator, strip_casts, text, walk
from bot.text import Text, code

_UNKNOWN = -1
_MARK = re.compile(r"un_?know(?!\w*(?:rank|dim_?num))|dynamic_?(?:dim|shape)", re.IGNORECASE)
_ARITHMETIC = frozenset("+-*/%")


class _Use(NamedTuple):
    read: Read
    site: Site
    outcome: Text


def unknown_dimensions(source: SourceFile) -> Iterator[Defect]:
    if not sees_unknown_shapes(source, "DynamicShapeSupportFlag"):
        return
    origins = origins_for(source)
    file = origins.file(source.path)
    files = [origins.file(path) for path in origins.paths(source.path)]
    if any(_is_shape_test(callee(call)) for each in files for call in each.nodes("call_expression")):
        return
    constant = value_inputs(origins, source.path)
    found = [use for use in [*_computed(origins, file), *_rejected(origins, file)] if use.read.input not in constant]
    tested = [read for each in files for read in _tested(origins, each)] if found else []
    if uses := [use for use in found if not any(_may_be_same(origins, use.read, other) for other in tested)]:
        is_fixed = all(_required_lengths(origins, use.site) for use in uses)
        yield replace(_defect(uses), doubt="an axis of fixed length is seldom left unknown" if is_fixed else None)


def _is_shape_test(name: str) -> bool:
    return _MARK.search(name) is not None and not name.startswith("Set")


def _tested(origins: Origins, file: CppFile) -> Iterator[Read]:
    """The dimensions that are compared with the mark or by their sign, other than to reject them."""
    for found in all_comparisons(file):
        site = Site(file, found.left)
        limit = origins.constant(site.at(found.right))
        is_sign_test = limit == 0 and found.sign not in ("==", "!=")
        if limit == _UNKNOWN or is_sign_test or _MARK.search(text(found.right)):
            for part in origins.ingredients(site):
                read = read_by(origins, part, "GetDim")
                if read and not (is_sign_test and _is_rejected_by_sign(origins, site, read)):
                    yield read


def _is_rejected_by_sign(origins: Origins, site: Site, read: Read) -> bool:
    guards = (guard for guard in rejections(site.file) if contains(guard, site.node))
    return any(_unknown(origins, site, read).value(guard) for guard in guards)


def _may_be_same(origins: Origins, first: Read, second: Read) -> bool:
    axes = [origins.constant(read.site.at(arguments(read.site.node)[0])) for read in (first, second)]
    return first.input == second.input and (None in axes or axes[0] == axes[1])


def _unknown(origins: Origins, site: Site, read: Read) -> Supposition:
    def is_dimension(part: Site) -> bool:
        other = read_by(origins, part, "GetDim")
        return other is not None and other.site.text == read.site.text

    return Supposition(origins, site, is_dimension, _UNKNOWN)


def _output_expressions(origins: Origins, file: CppFile) -> Iterator[Site]:
    for call in file.calls("SetDim", "AppendDim"):
        for value in (Site(file, node) for node in arguments(call)[-1:]):
            yield value
            for part in origins.ingredients(value, file):
                for write in origins.writes(part):
                    statement = write.value.node.parent
                    yield write.value.at(statement) if statement and write.operator != "=" else write.value


def _computed(origins: Origins, file: CppFile) -> Iterator[_Use]:
    for whole in dict.fromkeys(_output_expressions(origins, file)):
        steps = (node for node in walk(whole.node) if operator(node).removesuffix("=") in _ARITHMETIC)
        sides = (
            whole.at(strip_casts(side)) for node in steps if node.named_child_count == 2 for side in node.named_children
        )
        read = next(filter(None, (read_by(origins, side, "GetDim") for side in sides)), None)
        if read is None or whole.file is not file:
            continue
        supposition = _unknown(origins, whole, read)
        result = supposition.value(whole.node)
        if result != _UNKNOWN and not supposition.rules_out(whole.node):
            shown = code(whole.text)
            outcome = Text(
                f"{shown} gives {'a made-up length' if result is None else result} and the output is not left unknown",
                f"{shown} 得到{'一个无意义的长度' if result is None else f' {result}'}，输出维度没有保持未知",
            )
            yield _Use(read, whole, outcome)


def _rejected(origins: Origins, file: CppFile) -> Iterator[_Use]:
    for guard in (Site(file, condition) for condition in rejections(file)):
        for read in filter(None, (read_by(origins, part, "GetDim") for part in operands(guard))):
            supposition = _unknown(origins, guard, read)
            fails = supposition.value(guard.node) or _must_equal_another(origins, guard, read)
            if fails and not supposition.rules_out(guard.node) and 1 not in _required_lengths(origins, guard):
                shown = code(guard.text)
                yield _Use(read, guard, Text(f"{shown} holds and inference fails", f"{shown} 成立，推导失败"))
                break


def _required_lengths(origins: Origins, guard: Site) -> set[int]:
    """The constants that a guard demands equality with. 1 is a scalar given as a tensor, whose shape is fixed."""
    required = comparisons(implied(guard.node, False))
    return set(filter(None, (origins.constant(guard.at(found.right)) for found in required if found.sign == "==")))


def _must_equal_another(origins: Origins, guard: Site, read: Read) -> bool:
    """Two dimensions that are equal at run time differ here when only one of them is known."""
    equalities = (found for found in comparisons(implied(guard.node, False)) if found.sign == "==")
    pairs = ([read_by(origins, guard.at(side), "GetDim") for side in (found.left, found.right)] for found in equalities)
    return any(left == read and right is not None for left, right in pairs)


def _defect(uses: list[_Use]) -> Defect:
    read, site, outcome = uses[0]
    dimension = code(read.site.text)
    origin = [read.site.evidence(Text("Read here", "在此读取"))] if read.site.line != site.line else []
    return Defect(
        path=site.path,
        line=site.line,
        subject=f"input {read.input}",
        title=Text(f"{dimension} may be an unknown dimension", f"{dimension} 可能是未知维度"),
        body=Text(
            f"In a dynamic-shape graph {dimension} is -1 during inference. Nothing tests for that, so {outcome.en}.",
            f"动态 shape 图在推导时 {dimension} 为 -1。这里没有做判断，因此 {outcome.zh}。",
        ),
        advice=Text(
            "When the dimension is `ge::UNKNOWN_DIM`, skip its checks and leave what depends on it unknown.",
            "维度为 `ge::UNKNOWN_DIM` 时请跳过相关校验，并让依赖它的输出维度保持未知。",
        ),
        witness=f"{read.site.text} = -1",
        evidence=(*origin, *other_sites(site, [use.site for use in uses])),
    )


RULE = FileRule(
    id="unknown-dimension-unhandled",
    category="dynamic-shape",
    priority="P2",
    check=unknown_dimensions,
    roles=["infershape"],
)
