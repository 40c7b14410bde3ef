"""A kernel computes an offset or a length in global memory in 32 bits.

Reports a 32-bit product, or a 32-bit copy of a 64-bit offset or element count, that reaches the index of a
`GlobalTensor` or an argument of `SetGlobalBuffer`. Its tiling fields are followed back to the host and must grow with
the whole tensor; where only some can be followed, it takes three run-time factors. A product that gives only a buffer's
length is P2.

Leaves alone offsets into on-chip buffers, convolution filters and one core's slice of a tensor, a copy that gives only
a buffer's length, sizes that the host clamps or rejects, and operators whose host code holds sizes against a 32-bit
limit.
"""

import re
from collections.abc import Iterator
from typing import NamedTuple

from bot.checks.arithmetic.widths import (
    Product,
    Store,
    limit_of,
    lost_size,
    narrow_products,
    narrow_stores,
    size_origin,
    wrapping_factors,
)
from bot.checks.rule import Defect, FileRule, SourceFile
from bot.checks.tracing import grouped, other_sites, sizes_for
from bot.operators.dataflow.estimates import Size
from bot.operators.dataflow.origins import Origins
from bot.operators.dataflow.sites import Site, name_of, names_in
from bot.operators.dataflow.sizes import Sizes, factors
from bot.syntax.cpp import CppFile
from bot.syntax.includes import operator_folder
from bot.syntax.nodes import ancestors, arguments, callee, field, receiver
from bot.syntax.types import type_of
from bot.text import Text, code

_FACTORS_OF_A_VOLUME = 3
_WEIGHT = re.compile(r"kernel_?[dhw]\b|filter", re.IGNORECASE)
_OFFSET = re.compile("offset|start|index|idx", re.IGNORECASE)


class _Overflow(NamedTuple):
    loss: Product | Store
    use: Site

    @property
    def is_length(self) -> bool:
        """The second argument of `SetGlobalBuffer` describes a tensor without moving any access."""
        listed = self.use.node.parent
        return listed is not None and listed.type == "argument_list" and listed.named_children[0] != self.use.node

    @property
    def cause(self) -> tuple[str | None, bool]:
        function = self.loss.site.function
        return function.owner if function else None, self.is_length


def check(source: SourceFile) -> Iterator[Defect]:
    sizes = sizes_for(source)
    file = sizes.origins.file(source.path)
    # Only this file's expressions can be reported, so finding them need not parse the rest of the operator.
    feeding = _feeding(Origins(source.code, {}), file)

    def use_of(value: Site) -> Site | None:
        around = (feeding.get(value.at(node)) for node in (value.node, *ancestors(value.node)))
        return next(filter(None, around), None)

    products = dict.fromkeys(found for value in feeding for found in narrow_products(sizes, file, value.node))
    stores = narrow_stores(sizes, file, lambda _, value: use_of(value) is not None) if feeding else []
    losses: list[Product | Store] = [*products, *stores]
    found = [_Overflow(loss, use) for loss in losses if _overflows(sizes, loss) and (use := use_of(loss.site))]
    # One core's length, taken from a truncated total, usually comes out right again.
    found = [overflow for overflow in found if isinstance(overflow.loss, Product) or not overflow.is_length]
    if found and not sizes.minds_32_bits(source.path):
        found.sort(key=lambda overflow: overflow.loss.site.line)
        yield from (_defect(sizes, group) for group in grouped(found, lambda overflow: overflow.cause))


def _addresses(origins: Origins, file: CppFile) -> Iterator[Site]:
    sliced = _sliced_by_core(origins, file)
    for node in file.nodes("subscript_expression"):
        if name_of(node.named_children[0]) in sliced:
            continue
        tensor, index = type_of(origins.code, file, node.named_children[0]), field(node, "indices")
        if tensor and index and tensor.base_name == "GlobalTensor" and not tensor.pointers:
            yield Site(file, index)
    for call in file.calls("SetGlobalBuffer"):
        yield from (Site(file, argument) for argument in arguments(call))


def _sliced_by_core(origins: Origins, file: CppFile) -> set[str]:
    """The tensors that start at this core's part. An index into one wraps only on dozens of times the size."""
    sliced: dict[str, bool] = {}
    for call in file.calls("SetGlobalBuffer"):
        name, start = name_of(receiver(call) or call), arguments(call)[:1]
        parts = (part for node in start for part in origins.ingredients(Site(file, node), file))
        sliced[name] = sliced.get(name, True) and any(callee(part.node) == "GetBlockIdx" for part in parts)
    return {name for name, is_sliced in sliced.items() if is_sliced}


def _feeding(origins: Origins, file: CppFile) -> dict[Site, Site]:
    """The expressions of this file that go into an address, each with that address."""
    found: dict[Site, Site] = {}
    for address in _addresses(origins, file):
        found.setdefault(address, address)
        for part in origins.ingredients(address, file):
            for write in origins.writes(part):
                if write.value.file is file:
                    found.setdefault(write.value, address)
    return found


def _overflows(sizes: Sizes, loss: Product | Store) -> bool:
    if isinstance(loss, Store):
        size = lost_size(sizes, loss)
        return size is not None and size.is_exact and size.value >= 2**31 and _spans_the_tensor(loss, size)
    if _WEIGHT.search(loss.site.text):
        return False
    size = sizes.reached(loss.site)
    if size and size.reads and size.value > loss.integer.max:
        return True
    sites = (loss.site.at(node) for node in factors(loss.site.node))
    parts = [sizes.of(site) for site in sites if sizes.origins.constant(site) is None]
    from_shape = sum(part is not None and bool(part.reads) for part in parts)
    unknown = sum(part is None or not (part.reads or part.is_exact or part.value > 1) for part in parts)
    if from_shape >= 2 and size and any(_is_outermost(sizes, read) for read in size.reads):
        return True
    return len(parts) >= _FACTORS_OF_A_VOLUME and from_shape >= 1 and unknown >= 1


def _spans_the_tensor(store: Store, size: Size) -> bool:
    """An offset or the element count. The length of some axes may be small in every input that this kernel gets."""
    is_count = len(factors(store.site.node)) == 1 and any(callee(read.node) == "GetShapeSize" for read in size.reads)
    return is_count or _OFFSET.search(store.name) is not None


def _is_outermost(sizes: Sizes, read: Site) -> bool:
    """The first dimension times another spans a whole matrix, while two inner ones span only a plane."""
    return any(sizes.origins.constant(read.at(axis)) == 0 for axis in arguments(read.node))


def _defect(sizes: Sizes, group: list[_Overflow]) -> Defect:
    loss, use = group[0]
    site, kind, limit = loss.site, code(loss.integer.name), limit_of(loss.integer)
    shown = code(site.text, 60)
    if isinstance(loss, Product):
        title = Text(f"The global-memory extent {shown} is computed in 32 bits", f"GM 偏移或长度 {shown} 按 32 位计算")
        how = Text(f"No operand is wider than {kind}, so the product", f"各操作数都不宽于 {kind}，乘积")
    else:
        title = Text(f"The global-memory extent {shown} is cut to 32 bits", f"GM 偏移或长度 {shown} 被截断为 32 位")
        how = Text(f"It grows with the tensor and is kept in {kind}, so it", f"它随张量大小增长却保存在 {kind} 中，")
    used = () if use.line == site.line else (use.evidence(Text("Used in global memory here", "在此用于访问 GM")),)
    return Defect(
        path=site.path,
        line=site.line,
        subject="*".join(sorted(names_in(site.node))),
        root_cause=f"{operator_folder(site.path)}, {'lengths' if group[0].is_length else 'offsets'}",
        title=title,
        priority="P2" if group[0].is_length else None,
        body=Text(
            f"{how.en} wraps at {limit}. The host accepts tensors that large, and the kernel then addresses "
            "the wrong part of global memory.",
            f"{how.zh}达到 {limit} 时会回绕。host 侧并未拒绝这么大的张量，kernel 会访问错误的 GM 范围。",
        ),
        advice=Text(
            "Compute it in `int64_t` from the first operand on, or reject such shapes in tiling.",
            "请从第一个操作数起使用 `int64_t` 计算，或在 tiling 中拒绝这类 shape。",
        ),
        witness=wrapping_factors(sizes, loss) if isinstance(loss, Product) else None,
        evidence=(*other_sites(site, [other.loss.site for other in group]), *used, *size_origin(sizes.of(site), site)),
    )


RULE = FileRule(id="global-offset-in-32-bits", category="overflow", priority="P1", check=check, roles=["kernel"])
