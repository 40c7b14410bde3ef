"""Tiling divides by a share of the work, which is zero for an empty tensor.

Reports a divisor that is a quotient of the input's size, such as the rows for each core, in an operator whose host
code never tests a size or a dimension for zero. Graph mode calls tiling directly, so a test in the aclnn layer does
not help. It is P2 where the documentation rules empty tensors out.

Leaves alone operators that test for an empty input anywhere in their host code or turn a small size away, functions in
which the probe proves the fault, shares that are clamped or tested, and the host's `CeilDiv` family as the division
itself, which accepts zero.
"""

from collections.abc import Iterator
from dataclasses import replace

from tree_sitter import Node

from bot.checks.arithmetic.divisions import Division, divisions, tested_before
from bot.checks.rule import Defect, FileRule, SourceFile
from bot.checks.tracing import origins_for, other_sites
from bot.operators.dataflow.comparisons import Comparison, all_comparisons, comparisons, is_loop_condition
from bot.operators.dataflow.estimates import ALIGNING, DIVIDING
from bot.operators.dataflow.origins import Origins
from bot.operators.dataflow.sites import Site, name_of
from bot.operators.dataflow.sizes import is_shape_element
from bot.operators.operator import Operator
from bot.syntax.flow import branches_of, conditions_at, implied
from bot.syntax.nodes import ancestor, arguments, callee, compact, operator, strip_casts
from bot.text import Text, code

_READS = ("GetDim", "GetShapeSize")
_MAX_STEPS = 24

_Chain = tuple[Site, ...]


def check(source: SourceFile) -> Iterator[Defect]:
    origins = origins_for(source)
    emptiness = _Emptiness(origins)
    found = [
        (division, chain)
        for division in divisions(origins.file(source.path))
        if (chain := emptiness.chain(division.divisor))
        and any(map(_is_quotient, chain))
        and not _is_steered_by(origins, division.site, chain)
        and division.is_of_integers(origins)
    ]
    if source.operator and found and not emptiness.is_tested(source.path, found[0][1]):
        yield from _unless_proved(source.operator, _defect(*found[0], [division.site for division, _ in found]))


def _is_steered_by(origins: Origins, site: Site, chain: _Chain) -> bool:
    """Whether a comparison on the way is computed from the chain, so that an empty input may take the other branch."""
    tests = (site.at(found.left) for found in comparisons(conditions_at(site.node)))
    parts = (part for test in tests for part in origins.ingredients(test, site.file) if part.function is site.function)
    tested = tested_before(site) | {name_of(part.node) for part in parts} - {""}
    return not tested.isdisjoint(name_of(step.node) for step in chain)


def _unless_proved(owner: Operator, defect: Defect) -> Iterator[Defect]:
    """The probe says the same with a witness, if it can run the tiling. Importing it is slow, so that comes last."""
    from bot.probe.findings.contract import empty_unsupported
    from bot.probe.findings.investigation import investigations

    failures = (failure for each in investigations(owner) if each.obstacle is None for failure in each.failures)
    places = (trouble.place for probe, trouble in failures if trouble.kind == "division" and probe.boundary == "empty")
    function = owner.code.enclosing(defect.path, defect.line)
    if not any(
        place.path == defect.path and owner.code.enclosing(place.path, place.line) == function for place in places
    ):
        yield replace(defect, priority="P2") if empty_unsupported(owner) else defect


class _Emptiness:
    def __init__(self, origins: Origins) -> None:
        self._origins = origins
        self._chains: dict[Site, _Chain] = {}

    def chain(self, site: Site, steps: int = _MAX_STEPS) -> _Chain:
        """How a zero in a shape makes the expression zero, ending with the read of the shape. Empty if it may not."""
        site = site.at(strip_casts(site.node))
        if site not in self._chains and steps:
            self._chains[site] = ()
            if callee(site.node) in _READS or is_shape_element(self._origins, site):
                self._chains[site] = (site,)
            elif self._origins.constant(site) is None and (rest := self._earlier(site, steps - 1)):
                self._chains[site] = (site, *rest)
        return self._chains.get(site, ())

    def is_tested(self, path: str, chain: _Chain) -> bool:
        """Whether any host code tests this chain, or anything else that an empty input makes zero."""
        names = {name_of(step.node) for step in chain} - {""}
        for file in map(self._origins.file, self._origins.paths(path)):
            if any("empty" in word.lower() and word != "empty" for word in file.outline.words):
                return True
            for found in all_comparisons(file):
                tested = Site(file, found.left)
                limit = self._origins.constant(tested.at(found.right))
                if limit is None or is_loop_condition(found.left):
                    continue
                if _is_zero_test(found.sign, limit) and self._shows_emptiness(tested, names):
                    return True
                if limit > 0 and name_of(found.left) in names and _diverts_small_values(found):
                    return True
        return False

    def _shows_emptiness(self, tested: Site, names: set[str]) -> bool:
        function = tested.function
        if function and (DIVIDING.fullmatch(function.name) or ALIGNING.fullmatch(function.name)):
            return False
        sources = [source for source in self._origins.copies(tested) if self._origins.constant(source) is None]
        is_size = bool(self.chain(tested)) or (bool(sources) and all(map(self.chain, sources)))
        return is_size or name_of(tested.node) in names

    def _earlier(self, site: Site, steps: int) -> _Chain:
        if parts := _vanishing_parts(site.node):
            return next(filter(None, (self.chain(site.at(part), steps) for part in parts)), ())
        writes = self._origins.writes(site)
        if scaled := [write for write in writes if write.operator == "*="]:
            return self.chain(scaled[0].value, steps)
        chains = [self.chain(write.value, steps) for write in writes if self._origins.constant(write.value) != 0]
        is_plain = all(write.operator == "=" for write in writes)
        return chains[0] if is_plain and chains and all(chains) else ()


def _vanishing_parts(node: Node) -> list[Node]:
    """The operands of which one being zero makes the whole zero."""
    name = callee(node)
    if name.lower() == "min" or (node.type == "binary_expression" and operator(node) == "*"):
        return arguments(node) if name else node.named_children
    if node.type == "conditional_expression":
        return _smaller_of(node)
    if DIVIDING.fullmatch(name) or ALIGNING.fullmatch(name):
        return arguments(node)[:1]
    if node.type == "binary_expression" and operator(node) == "/":
        dividend, divisor = map(strip_casts, node.named_children)
        return [_before_rounding(dividend, divisor)]
    return []


def _smaller_of(choice: Node) -> list[Node]:
    """`a` and `b` for `a < b ? a : b`, in any spelling."""
    test, *arms = choice.named_children
    found = Comparison.of(test)
    ways = [way for way in found.both_ways() if way.sign in ("<", "<=")] if found else []
    spelled = [compact(strip_casts(arm)) for arm in arms]
    return arms if any([compact(way.left), compact(way.right)] == spelled for way in ways) else []


def _before_rounding(dividend: Node, divisor: Node) -> Node:
    """`n` for the dividend of `(n + d - 1) / d`."""
    if operator(dividend) == "-" and compact(dividend.named_children[-1]).rstrip("uUlL") == "1":
        padded = strip_casts(dividend.named_children[0])
        if operator(padded) == "+" and compact(strip_casts(padded.named_children[-1])) == compact(divisor):
            return padded.named_children[0]
    return dividend


def _is_quotient(site: Site) -> bool:
    return operator(site.node) == "/" or DIVIDING.fullmatch(callee(site.node)) is not None


def _is_zero_test(sign: str, limit: int | None) -> bool:
    return (limit == 0 and sign not in ("<", ">=")) or (limit == 1 and sign in ("<", ">="))


def _diverts_small_values(test: Comparison) -> bool:
    """`if (size < LEAST)`, whose branch rejects an empty input with the other small ones or handles it apart."""
    statement = ancestor(test.left, "if_statement")
    known = comparisons(implied(branches_of(statement)[0], False)) if statement else ()
    return any(found.left == test.left and found.sign in (">", ">=") for found in known)


def _defect(division: Division, chain: _Chain, alike: list[Site]) -> Defect:
    site, divisor, read = division.site, code(division.divisor.text, 60), chain[-1]
    share = next(filter(_is_quotient, chain))
    return Defect(
        path=site.path,
        line=site.line,
        subject=division.divisor.text,
        root_cause=f"{read.path}:{read.line}",
        title=Text(f"{divisor} is 0 for an empty tensor", f"空 tensor 时 {divisor} 为 0"),
        body=Text(
            f"When {code(read.text)} is 0, so is {code(share.text)}, and {code(site.text)} divides by zero. "
            "No host code tests for an empty input, and graph mode calls tiling without the aclnn layer.",
            f"{code(read.text)} 为 0 时 {code(share.text)} 也为 0，{code(site.text)} 会除零。"
            "host 代码没有判断空输入，而图模式不经过 aclnn 层，会直接调用 tiling。",
        ),
        advice=Text("Handle or reject an empty input before splitting the work.", "请在切分之前处理或拒绝空输入。"),
        witness=f"{read.text} = 0",
        evidence=(
            share.evidence(Text("The share becomes 0 here", "切分结果在此变为 0")),
            *other_sites(site, alike),
            read.evidence(Text("The size is read here", "在此读取大小")),
        ),
    )


RULE = FileRule(id="empty-share-as-divisor", category="div-zero", priority="P1", check=check, roles=("tiling", "host"))
