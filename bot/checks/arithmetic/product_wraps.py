"""Host code multiplies dimensions in 32 bits.

Reports a product whose operands are all 32 bits wide and come from three or more dimensions, or from two and an
element size. Widening the result afterwards does not help.

Leaves alone products whose first operand is widened, one core's share of the work, predicates, arguments of `min`,
sizes bounded by the on-chip buffer or by a guard, and operators whose host code holds sizes against a 32-bit limit.
"""

import re
from collections.abc import Iterator

from bot.checks.arithmetic.widths import Product, limit_of, narrow_products, root_of, size_origin, wrapping_factors
from bot.checks.rule import Defect, FileRule, SourceFile
from bot.checks.tracing import TRACED_ROLES, other_sites, related, sizes_for
from bot.operators.dataflow.origins import Origins
from bot.operators.dataflow.sites import Site, names_in
from bot.operators.dataflow.sizes import ON_CHIP_NAME, Sizes, factors
from bot.syntax.nodes import ancestors, callee, operator, walk
from bot.text import Text, code

_PREDICATE = re.compile("(?:Is|Can|Use|Check)[A-Z]")


def check(source: SourceFile) -> Iterator[Defect]:
    sizes = sizes_for(source)
    products = narrow_products(sizes, sizes.origins.file(source.path))
    wrapping = [product for product in products if _wraps(sizes, product) and not _is_budget(product.site)]
    if not wrapping or sizes.minds_32_bits(source.path):
        return
    for group in related(wrapping, lambda product: product.site):
        yield _defect(sizes, group)


def _wraps(sizes: Sizes, product: Product) -> bool:
    size = sizes.reached(product.site)
    is_too_large = size is not None and bool(size.reads) and size.value > product.integer.max
    parts = [product.site.at(part) for part in factors(product.site.node)]
    # A factor that cannot be followed may be a count that shrinks as the others grow.
    return is_too_large and all(map(sizes.of, parts)) and not any(_is_share(sizes.origins, part) for part in parts)


def _is_budget(product: Site) -> bool:
    """It only caps a count, weighs a choice of path, or works out how much of the on-chip buffer a tile needs."""
    if function := product.function:
        is_predicate = function.return_type == "bool" and _PREDICATE.match(function.name)
        if is_predicate or ON_CHIP_NAME.search(function.name):
            return True
    return any(callee(outer) == "min" for outer in ancestors(product.node))


def _is_share(origins: Origins, factor: Site) -> bool:
    """What is left of a division by a run-time count, such as that of the cores."""
    sources = [source for source in origins.copies(factor) if origins.constant(source) is None]
    return bool(sources) and all(_divides_by_a_variable(origins, source) for source in sources)


def _divides_by_a_variable(origins: Origins, value: Site) -> bool:
    divisors = (node.named_children[-1] for node in walk(value.node) if operator(node) in ("/", "%"))
    return any(origins.constant(value.at(divisor)) is None for divisor in divisors)


def _defect(sizes: Sizes, group: list[Product]) -> Defect:
    product = group[0]
    site, kind, limit = product.site, code(product.integer.name), limit_of(product.integer)
    return Defect(
        path=site.path,
        line=site.line,
        subject="*".join(sorted(names_in(site.node))),
        root_cause=root_of(sizes.of(site)),
        title=Text(f"{code(site.text, 60)} is computed in 32 bits", f"{code(site.text, 60)} 按 32 位计算"),
        body=Text(
            f"Its operands come from the input's shape and none is wider than {kind}, "
            f"so the product overflows at {limit}, whatever type it is stored in.",
            f"各操作数来自输入 shape，且都不宽于 {kind}，因此无论结果存入何种类型，乘积达到 {limit} 时都会溢出。",
        ),
        advice=Text(
            "Cast the first operand to `int64_t`, and keep the result in 64 bits.",
            "请先将第一个操作数转换为 `int64_t`，并用 64 位类型保存结果。",
        ),
        witness=wrapping_factors(sizes, product),
        evidence=(*other_sites(site, [other.site for other in group]), *size_origin(sizes.of(site), site)),
    )


RULE = FileRule(id="product-wraps-in-32-bits", category="overflow", priority="P1", check=check, roles=TRACED_ROLES)
