"""An unsigned difference is tested for going negative, which it never does.

Reports `n -= step` or `n = a - b` on an unsigned variable followed by a test of `n < 0` or `n <= 0`, such a
test of the difference itself, and a loop that counts an unsigned variable down while it is `>= 0`.

Leaves alone a subtraction whose operands were compared first, a count that goes down by one to zero, what is left after
whole tiles, and a redundant `n < 0` on a value that is no difference.
"""

from collections.abc import Iterator
from typing import NamedTuple

from tree_sitter import Node

from bot.checks.rule import Defect, FileRule, SourceFile
from bot.checks.tracing import grouped, origins_for, other_sites
from bot.operators.dataflow.comparisons import Comparison, all_comparisons, comparisons
from bot.operators.dataflow.origins import Origins
from bot.operators.dataflow.sites import NAMES, Site, names_in
from bot.operators.dataflow.sizes import factors
from bot.syntax.flow import assignments, conditions_at
from bot.syntax.nodes import ancestor, compact, contains, field, operator, strip_casts, strip_parens, text
from bot.text import Text, code

_ZEROS = frozenset({"0", "0u", "0ul", "0l", "0ull", "0ll"})


class _Wrap(NamedTuple):
    test: Site
    subtraction: Site
    kind: str


def check(source: SourceFile) -> Iterator[Defect]:
    origins = origins_for(source)
    file = origins.file(source.path)
    tests = (found for found in all_comparisons(file) if text(found.right).lower() in _ZEROS)
    wraps = [wrap for found in tests if (wrap := _wrap(origins, Site(file, found.left), found))]
    for group in grouped(wraps, lambda wrap: wrap.test.text):
        yield _defect(group)


def _wrap(origins: Origins, tested: Site, found: Comparison) -> _Wrap | None:
    test = ancestor(tested.node, "binary_expression")
    if found.sign in ("==", "!=") or test is None or tested.node not in map(strip_parens, test.named_children):
        return None
    subtraction = _subtraction(origins, tested, found.sign)
    integer = origins.integer(tested) if subtraction else None
    if subtraction is None or integer is None or integer.is_signed:
        return None
    return _Wrap(tested.at(test), subtraction, integer.name)


def _subtraction(origins: Origins, tested: Site, sign: str) -> Site | None:
    function = tested.function
    if function is None:
        return None
    if _is_difference(tested.node):
        return tested if _may_go_negative(origins, tested, *tested.node.named_children, sign=sign) else None
    writes = assignments(tested.file, compact(tested.node), function.node) if tested.node.type in NAMES else []
    loop = ancestor(tested.node, "for_statement", "while_statement")
    if sign == ">=" and contains(field(loop, "condition"), tested.node):
        steps = (write for write in writes if write.operator in ("--", "-=") and contains(loop, write.node))
        return next((tested.at(step.node) for step in steps), None)
    earlier = [write for write in writes if write.node.end_byte <= tested.node.start_byte]
    if not earlier or earlier[-1].value is None:
        return None
    target, kind, value, node = earlier[-1]
    value = strip_casts(value or node)
    operands = (target, value) if kind == "-=" else value.named_children if _is_difference(value) else None
    return tested.at(node) if operands and _may_go_negative(origins, tested.at(node), *operands, sign=sign) else None


def _is_difference(node: Node) -> bool:
    return node.type == "binary_expression" and operator(node) == "-"


def _may_go_negative(origins: Origins, site: Site, left: Node, right: Node, *, sign: str) -> bool:
    """`> 0` is also how code asks whether anything is left, so only `< 0` and `<= 0` show what the author feared."""
    if sign == ">" or (sign == "<=" and origins.constant(site.at(right)) == 1):
        return False
    # `end - start <= 0` on a range that is in order is a loose way to write `== 0`.
    if sign == "<=" and operator(site.node) != "-=" and not _may_overshoot(origins, site.at(strip_casts(right))):
        return False
    known = comparisons(conditions_at(site.node))
    return not any(found.sign in (">", ">=") and compact(found.left) == compact(left) for found in known)


def _may_overshoot(origins: Origins, taken: Site) -> bool:
    """A product, unless a factor is a quotient that was rounded down, as in `n - n / tile * tile`."""
    sources = (source.node for factor in factors(taken.node) for source in origins.copies(taken.at(factor)))
    dividends = (strip_casts(node.named_children[0]) for node in sources if operator(node) == "/")
    return operator(taken.node) == "*" and not any(node.type in NAMES for node in dividends)


def _defect(group: list[_Wrap]) -> Defect:
    test, subtraction, kind = group[0]
    return Defect(
        path=test.path,
        line=test.line,
        subject=" ".join(sorted(names_in(test.node))),
        title=Text(f"{code(test.text, 60)} misses an unsigned wrap", f"{code(test.text, 60)} 无法发现无符号回绕"),
        body=Text(
            f"{code(subtraction.text)} gives a {code(kind)}. Where the result should be -1 it is the type's largest "
            "value instead, so the test takes it for a large positive number and the code carries on with it.",
            f"{code(subtraction.text)} 的结果是 {code(kind)}。本应为 -1 时会变成该类型的最大值，"
            "判断会把它当作很大的正数，代码继续使用这个值。",
        ),
        advice=Text(
            "Compare the two operands before subtracting, or use a signed type.",
            "请在相减前比较两个操作数，或改用有符号类型。",
        ),
        evidence=(
            *([subtraction.evidence(Text("Wraps here", "在此回绕"))] if subtraction.line != test.line else []),
            *other_sites(test, [wrap.test for wrap in group]),
        ),
    )


RULE = FileRule(id="unsigned-wraps-below-zero", category="overflow", priority="P2", check=check)
