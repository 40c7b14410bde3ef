"""A repeat count, a copy length or a copy stride is too large for its field.

Reports, in a kernel, an 8-bit repeat count that a full on-chip buffer takes past 255, a 16-bit length in bytes that it
takes past 65,535, and a 32-bit stride in bytes that spans a whole tensor or comes from a 64-bit stride. The sizes
are followed back through the tiling fields to the host.

Leaves alone values that are clamped, split into rounds or tested against a limit, and those that cannot be followed.
"""

import re
from collections.abc import Iterator

from bot.checks.arithmetic.widths import Store, limit_of, lost_size, narrow_stores, size_origin
from bot.checks.rule import Defect, FileRule, SourceFile
from bot.checks.tracing import grouped, other_sites, sizes_for
from bot.operators.dataflow.estimates import ELEMENTS, UB_BYTES, Size
from bot.operators.dataflow.sites import Site, is_field, name_of, storage
from bot.operators.dataflow.sizes import Sizes, factors
from bot.syntax.includes import operator_folder
from bot.syntax.nodes import operator, strip_casts
from bot.text import Text, code

_FIELDS = {8: re.compile("repeat(?!.*stride)", re.I), 16: re.compile("blockLen", re.I), 32: re.compile("stride", re.I)}


def check(source: SourceFile) -> Iterator[Defect]:
    sizes = sizes_for(source)
    stores = (
        store
        for store in narrow_stores(sizes, sizes.origins.file(source.path), _may_be_parameter)
        if _is_parameter(store)
    )
    lost = [(store, size) for store in stores if (size := _lost(sizes, store))]
    for group in grouped(lost, lambda found: found[0].integer.bits):
        yield _defect(*group[0], [store for store, _ in group])


def _may_be_parameter(name: str, _: Site) -> bool:
    return any(pattern.search(name) for pattern in _FIELDS.values())


def _is_parameter(store: Store) -> bool:
    return _FIELDS[store.integer.bits].search(store.name) is not None


def _lost(sizes: Sizes, store: Store) -> Size | None:
    if store.integer.bits < 32:
        size = lost_size(sizes, store)
        # What is larger than the on-chip buffer is limited somewhere that could not be followed.
        return size if size and size.is_exact and not size.reads and size.value <= UB_BYTES else None
    parts = [strip_casts(part) for part in factors(store.site.node)]
    if not any(part.type == "sizeof_expression" for part in parts):
        return None
    # A stride is the gap that a copy leaves in a row, so it is about as long as the row.
    rows = [store.site.at(part.named_children[0] if operator(part) == "-" else part) for part in parts]
    return next((size for row in rows if (size := _row_size(sizes, row)) and size.value > store.integer.max), None)


def _row_size(sizes: Sizes, row: Site) -> Size | None:
    """A 64-bit stride that the host hands over spans the inner axes of a tensor, even where it cannot be followed."""
    integer = sizes.origins.integer(row)
    is_tensor_stride = is_field(row.node) and storage(row.node) != row.node and "stride" in name_of(row.node).lower()
    if is_tensor_stride and integer and integer.bits == 64:
        return Size(ELEMENTS, (row,))
    return None if sizes.minds_32_bits(row.path) else sizes.reached(row)


def _defect(store: Store, size: Size, alike: list[Store]) -> Defect:
    name, value, kind = code(store.name), code(store.site.text), code(store.integer.name)
    limit = limit_of(store.integer)
    if size.reads:
        reach = Text(f"reaches {limit} bytes on a tensor of 4 GiB", f"在张量达到 4 GiB 时会达到 {limit} 字节")
    else:
        reach = Text(f"is about {size.value} for a 192 KiB on-chip buffer", f"在 UB 为 192 KiB 时约为 {size.value}")
    return Defect(
        path=store.site.path,
        line=store.site.line,
        subject=store.name,
        root_cause=f"{operator_folder(store.site.path)}, {store.integer.bits} bits",
        title=Text(f"{name} does not fit in {kind}", f"{name} 超出 {kind} 的范围"),
        body=Text(
            f"{value} {reach.en}, but {kind} holds less than {limit}. "
            "The upper bits are dropped, so the instruction covers the wrong elements.",
            f"{value} {reach.zh}，而 {kind} 只能表示小于 {limit} 的值。高位被丢弃后，指令处理的元素范围是错的。",
        ),
        advice=Text(
            "Compute the value in a wider type, and split the instruction into several where it does not fit.",
            "请用更宽的类型计算该值，超出范围时拆成多条指令。",
        ),
        evidence=(*other_sites(store.site, [other.site for other in alike]), *size_origin(size, store.site)),
    )


RULE = FileRule(
    id="instruction-parameter-narrowed",
    category="overflow",
    priority="P1",
    check=check,
    roles=["kernel"],
    supersedes=("global-offset-in-32-bits",),
)
