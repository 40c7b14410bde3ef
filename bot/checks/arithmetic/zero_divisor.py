"""An integer is divided by a value that an ordinary input makes zero.

Reports a divisor with a concrete reason to be zero: it is a remainder, it is a dimension minus one, or it is an
attribute, a constant input or an aclnn parameter that nothing on that side of the operator ever tests. Shape inference
runs before tiling, so a test in the tiling does not count for it.

Leaves alone every divisor that is merely unguarded, floating-point division, and the host's `CeilDiv` family, which
accepts zero.
"""

from collections.abc import Iterator
from typing import NamedTuple

from bot.checks.arithmetic.divisions import Division, divisions, tested_before
from bot.checks.rule import Defect, FileRule, SourceFile
from bot.checks.tracing import grouped, other_sites, sizes_for
from bot.findings import Priority
from bot.operators.dataflow.comparisons import all_comparisons
from bot.operators.dataflow.origins import Origins
from bot.operators.dataflow.sites import Site, name_of, names_in
from bot.operators.dataflow.sizes import Sizes, factors
from bot.operators.dataflow.supplied import is_examined, supplied
from bot.syntax.flow import conditions_at
from bot.syntax.nodes import callee, compact, operator, strip_casts
from bot.text import Text, code

_SUPPLIERS = {
    "attribute": Text("an attribute", "属性"),
    "tensor": Text("a constant input", "常量输入"),
    "parameter": Text("a parameter of the API", "接口参数"),
}


class _Reason(NamedTuple):
    origin: Site
    why: Text
    witness: str
    priority: Priority = "P1"


def check(source: SourceFile) -> Iterator[Defect]:
    sizes = sizes_for(source)
    found = [
        (division, reason)
        for division in divisions(sizes.origins.file(source.path))
        if (reason := _reason(sizes, division)) and division.is_of_integers(sizes.origins)
    ]
    for group in grouped(found, lambda each: (each[1].origin.function, each[1].priority)):
        yield _defect(*group[0], [division.site for division, _ in group])


def _reason(sizes: Sizes, division: Division) -> _Reason | None:
    origins = sizes.origins
    for node in factors(division.divisor.node):
        factor = division.divisor.at(strip_casts(node))
        if factor.function is None or origins.constant(factor) is not None:
            continue
        reason = _remainder(origins, factor) or _less_one(sizes, factor) or _unvalidated(origins, factor)
        if reason and not _is_guarded(origins, factor):
            return reason
    return None


def _computed_here(origins: Origins, divisor: Site) -> Site | None:
    """The one expression in the same function that gives the divisor its value."""
    sources = [source for source in origins.copies(divisor) if origins.constant(source) is None]
    is_changed = any(write.operator != "=" for step in origins.trail(divisor) for write in origins.writes(step))
    return sources[0] if len(sources) == 1 and sources[0].function is divisor.function and not is_changed else None


def _remainder(origins: Origins, divisor: Site) -> _Reason | None:
    source = _computed_here(origins, divisor)
    if source is None or operator(source.node) != "%" or len(origins.writes(divisor)) > 1:
        return None
    dividend, modulus = (source.at(side).text for side in source.node.named_children)
    tests = (condition.node for site in (divisor, source) for condition in conditions_at(site.node))
    if any(compact(source.node) in compact(test) for test in tests):
        return None
    why = Text(
        f"It is the remainder {code(source.text)}, which is 0 whenever that division comes out even.",
        f"它是余数 {code(source.text)}，能整除时就为 0。",
    )
    return _Reason(source, why, f"{dividend} is a multiple of {modulus}")


def _less_one(sizes: Sizes, divisor: Site) -> _Reason | None:
    if operator(divisor.node) != "-" or divisor.node.type != "binary_expression":
        return None
    length, step = (divisor.at(side) for side in divisor.node.named_children)
    sources = sizes.origins.copies(length) if sizes.origins.constant(step) == 1 else []
    if not any(callee(source.node) == "GetDim" for source in sources) or sizes.of(length) is None:
        return None
    if _is_kept_above_one(sizes.origins, length):
        return None
    why = Text(
        f"{code(length.text)} is a dimension, and a dimension can be 1.", f"{code(length.text)} 是一个维度，可以为 1。"
    )
    return _Reason(divisor, why, f"{length.text} = 1")


def _is_kept_above_one(origins: Origins, length: Site) -> bool:
    """Whether the host's predicates, which pick a kernel or template, ask for more than 1 and never for exactly 1."""
    names = {name_of(step.node) for step in origins.trail(length)} - {""}
    signs = set()
    for file in map(origins.file, origins.paths(length.path, "host")):
        for found in all_comparisons(file):
            function = file.function_at(found.left) if name_of(found.left) in names else None
            if function and function.return_type == "bool" and origins.constant(Site(file, found.right)) == 1:
                signs.add(found.sign)
    return bool(signs) and "==" not in signs


def _unvalidated(origins: Origins, divisor: Site) -> _Reason | None:
    source = supplied(origins, divisor) if origins.side(divisor.path) != "kernel" else None
    if source is None or is_examined(origins, divisor, source):
        return None
    supplier = _SUPPLIERS[source.kind]
    why = Text(
        f"It comes straight from {supplier.en}, which is not validated before this point.",
        f"它直接来自{supplier.zh}，此前没有经过校验。",
    )
    return _Reason(source.read, why, f"{divisor.text} = 0", "P2")


def _is_guarded(origins: Origins, divisor: Site) -> bool:
    names = {name_of(step.node) for step in origins.trail(divisor)}
    if divisor.node.type == "binary_expression":
        names |= {name_of(divisor.node.named_children[0])}
    return not tested_before(divisor).isdisjoint(names)


def _defect(division: Division, reason: _Reason, alike: list[Site]) -> Defect:
    site, divisor = division.site, code(division.divisor.text, 60)
    is_elsewhere = (reason.origin.path, reason.origin.line) != (site.path, site.line)
    origin = [reason.origin.evidence(Text("The divisor comes from here", "除数来自这里"))] if is_elsewhere else []
    return Defect(
        path=site.path,
        line=site.line,
        subject=" ".join(sorted(names_in(division.divisor.node))),
        priority=reason.priority,
        title=Text(f"The divisor {divisor} can be 0", f"除数 {divisor} 可能为 0"),
        body=Text(
            f"{reason.why.en} {code(site.text)} then divides by zero.",
            f"{reason.why.zh}此时 {code(site.text)} 会除零。",
        ),
        advice=Text("Handle or reject that case before dividing.", "请在做除法之前处理或拒绝这种情况。"),
        witness=reason.witness,
        evidence=(*origin, *other_sites(site, alike)),
    )


RULE = FileRule(id="divisor-can-be-zero", category="div-zero", priority="P1", check=check)
