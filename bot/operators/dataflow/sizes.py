"""The value that an expression reaches on a large but legal input.

This is an estimate from below. What cannot be followed has no size, and neither has what the code limits.
"""

import re
from collections.abc import Iterable
from functools import cache

from tree_sitter import Node

from bot.operators.dataflow.comparisons import (
    Comparison,
    all_comparisons,
    comparisons,
    is_loop_condition,
    loop_bound,
    rejections,
)
from bot.operators.dataflow.estimates import (
    ALIGNING,
    CORES,
    DIMENSION,
    DIVIDING,
    ELEMENTS,
    UB_BYTES,
    Size,
    combined,
    largest,
    result_of,
)
from bot.operators.dataflow.origins import Origins, origins_of
from bot.operators.dataflow.sites import NAMES, Site, Write, name_of, names_in, storage
from bot.operators.operator import Operator, operator_fact
from bot.syntax.flow import LOOPS, Condition, conditions_at, implied
from bot.syntax.logs import is_log_name
from bot.syntax.nodes import (
    ancestor,
    arguments,
    callee,
    cast_parts,
    field,
    operator,
    receiver,
    strip_parens,
    text,
    walk,
)
from bot.syntax.types import type_of

_ELEMENT_BYTES = 4
_WELL_WITHIN_32_BITS = 2**29
_MAX_DEPTH = 60

COUNTS = frozenset({"GetShapeSize", "NumElements", "Numel"})
_CHIP_CALLS = {
    **dict.fromkeys(("GetCoreNumAiv", "GetCoreNum", "GetBlockNum", "GetAivCoreNum", "GetBlockIdx"), CORES),
    **dict.fromkeys(("GetCoreMemSize", "GetUbSize"), UB_BYTES),
    "GetCoreNumAic": CORES // 2,
    "GetSizeByDataType": _ELEMENT_BYTES,
    "GetUbBlockSize": 32,
}
_NARROW_LIMIT = re.compile(r"max|limit|32|\d{10}|0x\w{8}", re.IGNORECASE)
_VALIDATING = re.compile(r"check|valid|verify|capable|support", re.IGNORECASE)
# Inputs that hold one value for each channel, or a short list of parameters.
_SIDE_INPUT = re.compile(
    r"gamma|beta|bias|scale|mean|rstd|multiples|\b(?:begin|end|stride|axes|axis|offset|seed|pad|perm|size|shape)s?_?tensor",
    re.IGNORECASE,
)
ON_CHIP_NAME = re.compile(r"(?:\A|_)(?:ub|tile)|Ub(?![a-z])|UB|Tile")


class Sizes:
    def __init__(self, origins: Origins) -> None:
        self.origins = origins
        self._known: dict[Site, Size | None] = {}
        self._limited_names = cache(self._limited_in)
        self._tests_width = cache(self._has_width_test)
        self._depth = 0

    def of(self, site: Site) -> Size | None:
        """Before any narrowing of the expression's own result."""
        site = site.at(strip_parens(site.node))
        if site not in self._known and self._depth < _MAX_DEPTH:
            # A value that depends on itself has no size.
            self._known[site] = None
            self._depth += 1
            self._known[site] = self._measure(site)
            self._depth -= 1
        return self._known.get(site)

    def reached(self, site: Site) -> Size | None:
        """The size, unless the code only gets here after testing that the same input is small."""
        size = self.of(site)
        return None if size and size.reads and self._is_kept_small(site, size) else size

    def minds_32_bits(self, path: str) -> bool:
        """Whether the host holds more than a single dimension against a 32-bit limit, to reject or to dispatch it."""
        return any(map(self._tests_width, self._guarding_paths(path)))

    def _has_width_test(self, path: str) -> bool:
        file = self.origins.file(path)
        return any(self._is_width_test(Site(file, found.left), found) for found in all_comparisons(file))

    def _is_width_test(self, tested: Site, found: Comparison) -> bool:
        if found.sign not in (">", ">=", "<", "<=") or not _NARROW_LIMIT.search(text(found.right)):
            return False
        limits = (self.origins.constant(tested.at(part)) for part in walk(found.right))
        if not any(limit and 2**30 < limit <= 2**32 for limit in limits):
            return False
        size = self.of(tested)
        is_volume = size.value > DIMENSION**2 if size else tested.node.type != "subscript_expression"
        return is_volume or operator(found.right) == "/"

    def _guarding_paths(self, path: str) -> list[str]:
        """The files whose checks protect this one. A kernel has only its host's."""
        return self.origins.paths(path, "host" if self.origins.side(path) == "kernel" else None)

    def _measure(self, site: Site) -> Size | None:
        node = site.node
        if (constant := self.origins.constant(site)) is not None:
            return Size(constant)
        if parts := cast_parts(node):
            return self._stored(site, self.of(site.at(parts[1])))
        match node.type:
            case "sizeof_expression":
                return Size(_ELEMENT_BYTES)
            case "binary_expression":
                left, right = (self.of(site.at(side)) for side in (node.named_children[0], node.named_children[-1]))
                return combined(operator(node), left, right)
            case "conditional_expression":
                return largest([self.reached(site.at(arm)) for arm in node.named_children[1:]])
            case "initializer_list" | "argument_list":
                return largest([self.of(site.at(part)) for part in node.named_children])
            case "call_expression" if not callee(node).startswith("get_"):
                return self._call(site)
            case "subscript_expression" if is_shape_element(self.origins, site):
                return Size(DIMENSION, (site,))
        return self._variable(site) if storage(node).type in (*NAMES, "call_expression") else None

    def _call(self, site: Site) -> Size | None:
        name = callee(site.node)
        if name in COUNTS and _is_read_on_the_host(site):
            return None
        if name in COUNTS or name in ("GetDim", "GetDimSize"):
            is_whole = name in COUNTS and not _SIDE_INPUT.search(site.text)
            return Size(ELEMENTS if is_whole else DIMENSION, (site,))
        if name in _CHIP_CALLS:
            return Size(_CHIP_CALLS[name])
        given = arguments(site.node)
        if len(given) == 2 and (name.lower() in ("min", "max") or DIVIDING.fullmatch(name) or ALIGNING.fullmatch(name)):
            return result_of(name, self.of(site.at(given[0])), self.of(site.at(given[1])))
        # A function that many callers share would mix their arguments up.
        functions = self.origins.definitions(site)
        if any(function.parameters and len(self.origins.callers(function)) > 1 for function in functions):
            return None
        return largest([self.reached(write.value) for write in self.origins.writes(site)])

    def _variable(self, site: Site) -> Size | None:
        if bound := loop_bound(site.node):
            return self._stored(site, self.of(site.at(bound.right)))
        writes = self.origins.writes(site)
        if any(write.operator not in ("=", "*=", "+=") for write in writes):
            return None
        clamps = [write for write in writes if write.operator == "=" and _is_clamp(write)]
        free = (
            write for write in writes if write.operator == "=" and (write not in clamps or callee(write.value.node))
        )
        size = largest([self.reached(write.value) for write in free])
        for write in writes:
            if write.operator != "=":
                size = combined(write.operator[0], size, self.step(write))
        for clamp in clamps:
            size = result_of("min", size, self.of(clamp.value))
        is_limited = size and size.reads and self.is_limited(name_of(site.node), site.path, size)
        return None if is_limited else self._stored(site, size)

    def is_limited(self, name: str, path: str, size: Size) -> bool:
        """Whether a variable is named for the on-chip buffer, or a guard rejects it above a constant."""
        if size.value > UB_BYTES and ON_CHIP_NAME.search(name):
            return True
        return any(name in self._limited_names(guarding) for guarding in self._guarding_paths(path))

    def step(self, write: Write) -> Size | None:
        """The right side of an assignment. Dimensions that a loop multiplies together make a whole tensor."""
        size = self.reached(write.value)
        is_product = write.operator == "*=" or name_of(write.target) in _factor_names(write.value.node)
        if size and size.value >= DIMENSION and is_product and ancestor(write.value.node, *LOOPS):
            is_whole = any(not _SIDE_INPUT.search(read.text) for read in size.reads)
            return size._replace(value=ELEMENTS) if is_whole else size
        return size

    def _stored(self, site: Site, size: Size | None) -> Size | None:
        """A value that its type cannot hold is that store's fault. Later uses see one that fits with room to spare."""
        integer = self.origins.integer(site) if size and size.value > 255 else None
        if size and integer and size.value > integer.max:
            return size._replace(value=_WELL_WITHIN_32_BITS) if integer.bits == 32 and size.reads else None
        return size

    def _is_kept_small(self, site: Site, size: Size, callers: int = 2) -> bool:
        known = [found for found in conditions_at(site.node) if not is_loop_condition(found.node)]
        for found in comparisons([*known, *self._behind_flags(site, known)]):
            smaller = self.of(site.at(found.left)) if found.sign in ("<", "<=") else None
            if smaller and not set(smaller.reads).isdisjoint(size.reads):
                return True
        function = site.function
        calls = self.origins.callers(function) if function and callers else []
        return bool(calls) and all(self._is_kept_small(call, size, callers - 1) for call in calls)

    def _behind_flags(self, site: Site, known: list[Condition]) -> Iterable[Condition]:
        """What `if (fits)` says after `bool fits = n <= limit;`."""
        for flag in (found for found in known if found.node.type == "identifier"):
            writes = self.origins.writes(site.at(flag.node))
            if len(writes) == 1 and writes[0].value.file is site.file:
                yield from implied(writes[0].value.node, flag.holds)

    def _limited_in(self, path: str) -> set[str]:
        """The variables that a guard in this file rejects above a constant."""
        file = self.origins.file(path)
        guards = (Site(file, condition) for condition in rejections(file))
        return {name for guard in guards if not _chooses_a_path(guard) for name in self._limited_by(guard)}

    def _limited_by(self, guard: Site) -> Iterable[str]:
        for found in comparisons(implied(guard.node, False)):
            limit = self.origins.constant(guard.at(found.right)) if found.sign in ("<", "<=", "==") else None
            if limit and limit < 2**30:
                yield from _factor_names(found.left) | {name_of(found.left)} - {""}


@operator_fact
def sizes_of(operator: Operator) -> Sizes:
    return Sizes(origins_of(operator))


def is_shape_element(origins: Origins, site: Site) -> bool:
    """`shape[i]`, the other spelling of `shape.GetDim(i)`."""
    is_element = site.node.type == "subscript_expression"
    found = type_of(origins.code, site.file, site.node.named_children[0]) if is_element else None
    return found is not None and found.base_name == "Shape" and not found.pointers


def factors(node: Node) -> list[Node]:
    """`a`, `b` and `c` for `a * (b * c)`. Anything else is its own only factor."""
    found, pending = [], [node]
    while pending:
        current = strip_parens(pending.pop())
        if current.type == "binary_expression" and operator(current) == "*":
            pending += current.named_children[::-1]
        else:
            found.append(current)
    return found


def _factor_names(node: Node) -> set[str]:
    parts = factors(node)
    return {name_of(part) for part in parts} - {""} if len(parts) > 1 else set()


def _is_read_on_the_host(count: Site) -> bool:
    """A tensor whose values the host reads is a short list of axes or sizes."""
    tensor = name_of(receiver(count.node) or count.node)
    holders = (receiver(call) for call in count.file.calls("GetData"))
    return bool(tensor) and any(holder and name_of(holder) == tensor for holder in holders)


def _chooses_a_path(guard: Site) -> bool:
    """`return false` from a predicate such as `IsOneRow` sends the input elsewhere, and does not reject it."""
    function = guard.function
    is_predicate = function is not None and function.return_type == "bool" and not _VALIDATING.search(function.name)
    statement = ancestor(guard.node, "if_statement")
    return is_predicate and statement is not None and not any(is_log_name(callee(part)) for part in walk(statement))


def _is_clamp(write: Write) -> bool:
    """`if (n > limit) n = limit;` and `n = min(n, limit)`."""
    name, value = name_of(write.target), write.value.node
    guard = ancestor(value, "if_statement")
    tested = field(guard, "condition")
    is_tested = tested is not None and any(
        name_of(found.left) == name and found.sign in (">", ">=") for found in comparisons(implied(tested, True))
    )
    return bool(name) and (is_tested or (callee(value).lower() == "min" and name in names_in(value)))
