"""An element count is stored in 32 bits on the host.

Reports a variable, member, tiling field, loop counter, result or cast of 32 bits or fewer that takes a tensor's
element count, a product of three or more dimensions, or such a size in bytes. A product of dimensions is P2, as the
axes that it leaves out make the failing tensor larger still.

Leaves alone single dimensions, sizes that were divided among the cores, clamped or held against a small limit, values
that are only logged, helpers that serve one branch only, and operators whose host code holds sizes against a 32-bit
limit.
"""

import re
from collections.abc import Iterator

from tree_sitter import Node

from bot.checks.arithmetic.widths import Store, limit_of, lost_size, narrow_stores, root_of, size_origin
from bot.checks.rule import Defect, FileRule, SourceFile
from bot.checks.tracing import other_sites, related, sizes_for
from bot.operators.dataflow.estimates import DIVIDING, ELEMENTS, Size
from bot.operators.dataflow.sites import Site
from bot.operators.dataflow.sizes import COUNTS, Sizes, factors
from bot.syntax.flow import LOOPS
from bot.syntax.logs import is_log_name
from bot.syntax.nodes import ancestor, ancestors, callee, contains, field, operator, strip_casts, walk
from bot.text import Text, code

_LARGEST_ELEMENT = 8
_PER_CORE = re.compile("(?:per|each)_?core", re.IGNORECASE)


def check(source: SourceFile) -> Iterator[Defect]:
    sizes = sizes_for(source)
    stores = narrow_stores(sizes, sizes.origins.file(source.path), _may_be_volume)
    lost = [
        (store, size)
        for store in stores
        if (size := lost_size(sizes, store))
        and _is_volume(sizes, store, size)
        and _is_direct(store, size)
        and not sizes.is_limited(store.name, source.path, size)
        and not _serves_one_branch(sizes, store, size)
    ]
    if not lost or sizes.minds_32_bits(source.path):
        return
    for group in related(lost, lambda found: found[0].site):
        yield _defect(*group[0], [store for store, _ in group])


def _may_be_volume(name: str, value: Site) -> bool:
    """Not a literal or a share, and not in a log, a clamp or a rounding helper."""
    if _PER_CORE.search(name):
        return False
    function, node = value.function, strip_casts(value.node)
    if function is None or DIVIDING.fullmatch(function.name) or node.type == "number_literal" or _is_derived(node):
        return False
    return not any(is_log_name(outer) or outer == "min" for outer in map(callee, ancestors(node)))


def _is_derived(node: Node) -> bool:
    return operator(node) in ("+", "-", "/", "%") or DIVIDING.fullmatch(callee(node)) is not None


def _is_volume(sizes: Sizes, store: Store, size: Size) -> bool:
    """A count of elements or bytes. Sums and shares depend on one another in ways that the estimate cannot see."""
    origins = sizes.origins
    parts = (source.at(part) for source in origins.trail(store.site) for part in factors(source.node))
    return size.value >= ELEMENTS and not any(
        _is_share(sizes, source) for part in parts for source in origins.trail(part)
    )


def _is_direct(store: Store, size: Size) -> bool:
    """A product of some axes that is handed on to another function may serve only a path for small inputs."""
    if any(callee(read.node) in COUNTS for read in size.reads) or store.write.operator == "*=":
        return True
    loop = ancestor(store.site.node, *LOOPS)
    may_stop_early = loop is not None and any(node.type == "break_statement" for node in walk(loop))
    return not may_stop_early and all(read.function is store.site.function for read in size.reads)


def _serves_one_branch(sizes: Sizes, store: Store, size: Size) -> bool:
    """A helper that is handed the size in one arm of an `if` may get only the inputs that are small enough for it."""
    function = store.site.function
    if function is None or any(read.function is function for read in size.reads):
        return False
    calls = sizes.origins.callers(function)
    choices = ((ancestor(call.node, "if_statement"), call.node) for call in calls)
    return bool(calls) and all(choice and not contains(field(choice, "condition"), call) for choice, call in choices)


def _is_share(sizes: Sizes, part: Site) -> bool:
    size = sizes.of(part)
    is_count_of_cores = size is not None and not size.reads and size.value > _LARGEST_ELEMENT
    return is_count_of_cores or _is_derived(part.node)


def _defect(store: Store, size: Size, alike: list[Store]) -> Defect:
    kind, limit = code(store.integer.name), limit_of(store.integer)
    holder, value = code(store.name or store.site.text), code(store.site.text)
    wrapped = store.integer.wrap(store.integer.max + 1)
    sides = f"65536, {(store.integer.max + 1) // 65536}"
    is_count = any(callee(read.node) in COUNTS for read in size.reads)
    witness = f"shape [{sides}]" if is_count else f"the multiplied dimensions are [{sides}]"
    return Defect(
        path=store.site.path,
        line=store.site.line,
        subject=store.name or store.site.text,
        root_cause=root_of(size),
        priority=None if is_count else "P2",
        title=Text(f"{holder} holds a tensor's size in {kind}", f"{holder} 用 {kind} 保存张量大小"),
        body=Text(
            f"{value} is 64 bits wide and grows with the input's shape, and nothing limits it. "
            f"At {limit} the stored value becomes {wrapped}, so everything computed from it describes the wrong size.",
            f"{value} 是 64 位整数，随输入 shape 增长且没有上限。"
            f"达到 {limit} 时保存的值变为 {wrapped}，后续计算都会基于错误的大小。",
        ),
        advice=Text(
            "Use `int64_t` here and in the fields that take the value, or reject sizes that do not fit.",
            "请将此处及接收该值的字段改为 `int64_t`，或拒绝超出范围的输入。",
        ),
        witness=witness if size.value == ELEMENTS and store.integer.bits == 32 else None,
        evidence=(*other_sites(store.site, [other.site for other in alike]), *size_origin(size, store.site)),
    )


RULE = FileRule(
    id="size-narrowed", category="overflow", priority="P1", check=check, roles=("tiling", "host", "api", "aicpu")
)
