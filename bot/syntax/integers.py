"""C++ integer types on the 64-bit platforms that CANN runs on."""

import re
from typing import NamedTuple

_LITERAL = re.compile(r"([-+]?)(0x[0-9a-f]{1,32}|0b[01]{1,64}|0[0-7]{0,32}|[1-9]\d{0,31})([ulz]*)")


class IntegerType(NamedTuple):
    bits: int
    is_signed: bool

    @property
    def min(self) -> int:
        return -(1 << (self.bits - 1)) if self.is_signed else 0

    @property
    def max(self) -> int:
        return (1 << (self.bits - self.is_signed)) - 1

    @property
    def name(self) -> str:
        return f"{'' if self.is_signed else 'u'}int{self.bits}_t"

    def wrap(self, value: int) -> int:
        return (value - self.min) % (1 << self.bits) + self.min


INT32, UINT32 = IntegerType(32, True), IntegerType(32, False)
INT64, UINT64 = IntegerType(64, True), IntegerType(64, False)

_KEYWORD_BITS = {"char": 8, "short": 16, "short int": 16, "int": 32} | dict.fromkeys(
    ("long", "long int", "long long", "long long int"), 64
)
INTEGER_TYPES: dict[str, IntegerType] = {
    **{kind.name: kind for bits in (8, 16, 32, 64) for kind in (IntegerType(bits, True), IntegerType(bits, False))},
    **{
        prefix + keywords: IntegerType(bits, prefix != "unsigned ")
        for prefix in ("", "signed ", "unsigned ")
        for keywords, bits in _KEYWORD_BITS.items()
    },
    **dict.fromkeys(("unsigned", "uint"), UINT32),
    **dict.fromkeys(("size_t", "uintptr_t"), UINT64),
    **dict.fromkeys(("ssize_t", "ptrdiff_t", "intptr_t"), INT64),
}


def integer_type(name: str) -> IntegerType | None:
    """The built-in integer type with this spelling. `bool` is not one."""
    return INTEGER_TYPES.get(" ".join(word for word in name.split() if word != "const").removeprefix("std::"))


def promoted(*operands: IntegerType) -> IntegerType:
    """The type in which arithmetic on these operands is done."""
    return max((INT32, *operands), key=lambda kind: (kind.bits, not kind.is_signed))


def integer_literal(spelling: str) -> int | None:
    match = _LITERAL.fullmatch(spelling.lower().replace("'", ""))
    if not match:
        return None
    return int(match[1] + match[2], 8 if re.fullmatch(r"0\d+", match[2]) else 0)


def literal_type(spelling: str) -> IntegerType | None:
    match, value = _LITERAL.fullmatch(spelling.lower().replace("'", "")), integer_literal(spelling)
    if not match or value is None:
        return None
    digits, suffix = match[2], match[3]
    allowed = [
        kind
        for kind in (INT32, UINT32, INT64, UINT64)
        if (kind.bits == 64 or not suffix.strip("u"))
        and (not kind.is_signed if "u" in suffix else kind.is_signed or digits.startswith("0"))
    ]
    return next((kind for kind in allowed if abs(value) <= kind.max), UINT64)
