"""Estimated sizes, and arithmetic on them. None stands for a size that is not known."""

import re
from math import prod
from typing import NamedTuple

from bot.operators.dataflow.sites import Site

# Two dimensions of this length still fit in 32 bits: it takes three, or a whole tensor, to overflow.
DIMENSION = 2**15
ELEMENTS = 2**33
UB_BYTES = 192 * 1024
CORES = 48
_SMALLEST_TILE = 512

DIVIDING = re.compile(r"(?:Get|Safe)?(?:Ceil|Floor)_?Div\w*|Div(?:Ceil|Up)|CeilA2B|Ceil|GetCeilInt", re.IGNORECASE)
ALIGNING = re.compile(r"(?:Ceil|Floor|Up|Down)?Align(?:Up|Down|ed)?|Round(?:Up|Down)", re.IGNORECASE)


class Size(NamedTuple):
    value: int
    reads: tuple[Site, ...] = ()
    """The reads of dimensions and element counts that make it large. Empty for a size that the chip fixes."""
    is_exact: bool = True
    """False where an unknown factor or term was left out."""


def largest(sizes: list[Size | None]) -> Size | None:
    """Of a value's alternatives. Where one is a buffer's worth, a larger one is for inputs that fit in the buffer."""
    known = [size for size in sizes if size]
    if not known:
        return None
    buffered = [size for size in known if not size.reads and size.value >= _SMALLEST_TILE]
    largest = max(buffered or known, key=lambda size: size.value)
    return largest._replace(is_exact=largest.is_exact and len(known) == len(sizes))


def result_of(name: str, first: Size | None, second: Size | None) -> Size | None:
    """Of a call of `min`, `max`, or a helper that divides or aligns."""
    if name.lower() == "min":
        return min(first, second, key=lambda size: size.value) if first and second else None
    if name.lower() == "max":
        return max(filter(None, (first, second)), key=lambda size: size.value, default=None)
    return combined("/", first, second) if DIVIDING.fullmatch(name) else first


def combined(sign: str, left: Size | None, right: Size | None) -> Size | None:
    known = [size for size in (left, right) if size]
    reads = tuple(dict.fromkeys(read for size in known for read in size.reads))
    is_exact = len(known) == 2 and all(size.is_exact for size in known)
    if sign == "*" and known:
        value = prod(max(size.value, 1) for size in known)
        # However many of its dimensions are multiplied, a tensor has to fit in memory.
        is_volume = len(known) == 2 and all(size.reads for size in known)
        return Size(min(value, max(ELEMENTS, *(size.value for size in known))) if is_volume else value, reads, is_exact)
    if sign == "+" and known:
        return Size(sum(size.value for size in known), reads, is_exact)
    if left is None or right is None or not right.is_exact or right.value <= 0:
        return None
    if sign == "-" and right.value <= left.value // 2:
        return left._replace(value=left.value - right.value)
    if sign == "/":
        return left._replace(value=max(left.value // right.value, 1))
    return None
