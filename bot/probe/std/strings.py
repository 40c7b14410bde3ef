"""Strings and streams. Tiling code compares strings, and otherwise only builds messages from them."""

from collections.abc import Callable

from bot.probe.cpp.library import Call, Library, Native, NativeType, method
from bot.probe.cpp.types import DOUBLE, INT, INT64, STRING, UINT64, truth
from bot.probe.cpp.values import Int, Value

STRINGS = Library()
STRINGS.add_type(STRING, "string", "string_view")
STRINGS.constants |= {"string::npos": Int(UINT64.highest, UINT64), "endl": "\n"}


def _order(first: str, second: str) -> Int:
    return Int((first > second) - (first < second), INT)


def _substring(string: str, call: Call, start: Int, length: Int | None = None) -> str:
    return string[start.number :][: length.number if length else None]


def _find(string: str, call: Call, wanted: Value, start: Int | None = None) -> Int:
    position = string.find(chr(wanted.number) if type(wanted) is Int else wanted, start.number if start else 0)
    return Int(UINT64.wrapped(position), UINT64)


_METHODS: dict[str, Callable[..., Value]] = {
    **dict.fromkeys(("c_str", "data", "GetString"), lambda string, call: string),
    **dict.fromkeys(("size", "length"), lambda string, call: Int(len(string.encode()), UINT64)),
    "empty": lambda string, call: truth(not string),
    "compare": lambda string, call, other: _order(string, other),
    "substr": _substring,
    "find": _find,
}
STRINGS.plain_methods |= {(str, name): model for name, model in _METHODS.items()}
STRINGS.functions |= {
    "to_string": lambda call, value: str(value.number) if type(value) is Int else f"{value.number:f}",
    "strcmp": lambda call, first, second: _order(first, second),
    "strncmp": lambda call, first, second, length: _order(first[: length.number], second[: length.number]),
    "strcasecmp": lambda call, first, second: _order(first.lower(), second.lower()),
    "strlen": lambda call, string: Int(len(string.encode()), UINT64),
    **dict.fromkeys(("stoi", "atoi"), lambda call, digits: INT.convert(Int(int(digits), INT64), call.at)),
    **dict.fromkeys(("stol", "stoll"), lambda call, digits: Int(INT64.wrapped(int(digits)), INT64)),
    **dict.fromkeys(("stoul", "stoull"), lambda call, digits: Int(UINT64.wrapped(int(digits)), UINT64)),
    "stod": lambda call, digits: DOUBLE.rounded(float(digits)),
}


class _Stream(Native):
    """Keeps nothing of what is written: the text only ever goes to a log."""

    @method("operator<<")
    def write(self, call: Call, value: Value) -> "_Stream":
        return self

    @method("str")
    def content(self, call: Call, *replacement: Value) -> str:
        return "…"


STRINGS.add_type(NativeType("ostream", _Stream, lambda at: _Stream()), "ostringstream", "stringstream", "ostream")
STRINGS.constants |= dict.fromkeys(("cout", "cerr"), _Stream())
