"""Takes identifiers out of the messages of compilers and interpreters."""

import re

_QUOTED = re.compile(r"[‘'`\"]([^‘’'`\"]+)[’'\"]")
_IDENTIFIER = re.compile(r"[A-Za-z_]\w*")
_SUGGESTION = re.compile(r"[;.] did you mean.*", re.IGNORECASE)
_COMMON_WORDS = """
    alignas and as assert auto bool break case char class const constexpr continue def default define delete do double
    else enum explicit extern False false float for from if import in include inline int is long namespace new None not
    nullptr operator or private protected public return self short signed size_t sizeof static static_assert static_cast
    std struct switch template this True true typedef typename unsigned using virtual void while with
    int8_t int16_t int32_t int64_t uint8_t uint16_t uint32_t uint64_t
"""
_COMMON = frozenset(_COMMON_WORDS.split())


def identifiers(text: str) -> list[str]:
    """In order, once each, without keywords and built-in types."""
    return [word for word in dict.fromkeys(_IDENTIFIER.findall(text)) if word not in _COMMON]


def function_name(signature: str) -> str:
    """`Split` for `void comm::Split<int>(int, long*)`."""
    before_parameters = re.sub(r"<.*>|\[abi:\w+\]", "", signature.replace("(anonymous namespace)", "").split("(")[0])
    return "".join(_IDENTIFIER.findall(before_parameters)[-1:])


def quoted_names(message: str) -> tuple[str, ...]:
    """What a message quotes: for a signature or a qualified name, only the name itself."""
    names = [function_name(quoted) for quoted in _QUOTED.findall(_SUGGESTION.sub("", message))]
    return tuple(identifiers(" ".join(names)))
