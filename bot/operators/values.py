"""Attribute values as code and pages write them."""

import math
import re

from bot.operators.dtypes import DTYPE_NUMBERS, dtype_named
from bot.operators.signature import Value

_NUMBER = re.compile(r"([-+]?(?:\d+\.?\d*|\.\d+)(?:e[-+]?\d+)?)(?:f|u?l{0,2})", re.IGNORECASE)
_QUOTED = re.compile(r"[\"“”'‘’]([^\"“”'‘’]*)[\"“”'‘’]")
_LIST = re.compile(r"[{\[]([^{}\[\]]*)[}\]]")
_TYPE_NAME = re.compile(r"(?:list_?)*u?(int|float|bool|str)(?:ing|\d+(?:_t)?)?")


def literal_value(text: str) -> Value | None:
    """The value of `2.0f`, `True`, `"mean"`, `{1, 1}` or `ge::DT_INT8`; None for anything else."""
    text = text.strip()
    if number := _NUMBER.fullmatch(text):
        return int(number[1]) if number[1].lstrip("+-").isdigit() else float(number[1])
    if text.lower() in ("true", "false"):
        return text.lower() == "true"
    if quoted := _QUOTED.fullmatch(text):
        return quoted[1]
    if listed := _LIST.fullmatch(text):
        items = [literal_value(item) for item in re.split(r"[,，]", listed[1]) if item.strip()]
        return None if None in items else tuple(item for item in items if item is not None)
    dtype = dtype_named(text) if "DT_" in text else None
    return DTYPE_NUMBERS[dtype] if dtype else None


def element_type(spelling: str) -> str | None:
    """`int`, `float`, `bool` or `str` for an attribute's type or its items: `INT64`, `ListInt`, `list_float`."""
    match = _TYPE_NAME.fullmatch(spelling.lower())
    return match[1] if match else None


def is_blank(value: Value) -> bool:
    """Zero, false, empty, or a list of zeros: the ways to say "not given"."""
    return all(map(is_blank, value)) if isinstance(value, tuple) else not value


def same_value(one: Value, other: Value) -> bool:
    """Floats need only agree as far as people write them out, and words may differ in case."""
    if isinstance(one, tuple) and isinstance(other, tuple):
        if 0 in (len(one), len(other)):
            return is_blank(one) and is_blank(other)
        # A list of one stands for that value in every dimension.
        if 1 in (len(one), len(other)):
            return all(same_value(left, right) for left in one for right in other)
        return len(one) == len(other) and all(map(same_value, one, other))
    if isinstance(one, str) and isinstance(other, str):
        return one.lower() == other.lower()
    if isinstance(one, int | float) and isinstance(other, int | float):
        return math.isclose(one, other, rel_tol=1e-3) if float in (type(one), type(other)) else one == other
    return False
