"""`<cmath>`, `<limits>`, `<type_traits>`, and `min` and `max`."""

import math
import sys
from collections.abc import Callable, Sequence

from bot.probe.cpp.arithmetic import common_type, promoted, sign_operation
from bot.probe.cpp.library import Call, Library, TemplateArgument, Traits, items_of, numbers, type_argument
from bot.probe.cpp.scope import Constant
from bot.probe.cpp.types import (
    AUTO,
    BUILT_IN,
    DOUBLE,
    FLOAT,
    INT,
    INT64,
    UINT32,
    UINT64,
    IntType,
    OpaqueType,
    RealType,
    Type,
    truth,
)
from bot.probe.cpp.values import Int, Real, Unknown, Value

NUMERICS = Library()

_FLOAT_MAX, _FLOAT_MIN, _FLOAT_EPSILON = (2 - 2**-23) * 2.0**127, 2.0**-126, 2.0**-23


def _whole(rounding: Callable[[float], int]) -> Callable[[float], float]:
    return lambda number: float(rounding(number)) if math.isfinite(number) else number


_MATH: dict[str, Callable[..., float]] = {
    "ceil": _whole(math.ceil),
    "floor": _whole(math.floor),
    "trunc": _whole(math.trunc),
    "round": _whole(lambda number: int(math.copysign(math.floor(abs(number) + 0.5), number))),
    "rint": _whole(round),
    "fmin": min,
    "fmax": max,
    **{function.__name__: function for function in (math.sqrt, math.cbrt, math.pow, math.exp, math.exp2, math.fabs)},
    **{function.__name__: function for function in (math.log, math.log2, math.log10, math.fmod, math.sin, math.cos)},
}


def _real_function(compute: Callable[..., float], always_float: bool) -> Callable[..., Real]:
    def model(call: Call, *values: Value) -> Real:
        type = FLOAT if always_float or all(value.type is FLOAT for value in values) else DOUBLE
        return type.rounded(compute(*(float(value.number) for value in values)))

    return model


for _name, _compute in _MATH.items():
    NUMERICS.functions[_name] = _real_function(_compute, always_float=False)
    NUMERICS.functions[f"{_name}f"] = _real_function(_compute, always_float=True)


@NUMERICS.function("isnan", "isinf", "isfinite")
def _classify(call: Call, value: Value) -> Int:
    return truth(getattr(math, call.name)(value.number))


@NUMERICS.function("abs", "labs", "llabs")
def _absolute(call: Call, value: Value) -> Value:
    return sign_operation("-" if value.number < 0 else "+", value, call.at)


@NUMERICS.function("min", "max")
def _extreme(call: Call, *given: Value) -> Value:
    values = items_of(given[0]) if len(given) == 1 else given
    if call.template:
        values = [call.template_type.convert(value, call.at) for value in values]
    if unknown := next((value for value in values if isinstance(value, Unknown)), None):
        return unknown
    return (min if call.name == "min" else max)(values, key=lambda value: value.number)


@NUMERICS.function("clamp")
def _clamp(call: Call, value: Value, lowest: Value, highest: Value) -> Value:
    return lowest if value.number < lowest.number else highest if highest.number < value.number else value


@NUMERICS.function("gcd", "__gcd", "lcm")
def _common_factor(call: Call, first: Int, second: Int) -> Value:
    number = (math.lcm if call.name == "lcm" else math.gcd)(*numbers([first, second]))
    return common_type(first.type, second.type).convert(Int(number, UINT64), call.at)


@NUMERICS.function("__builtin_clz", "__builtin_clzl", "__builtin_clzll")
def _leading_zeros(call: Call, value: Int) -> Value:
    type = UINT32 if call.name.endswith("z") else UINT64
    bits = type.wrapped(value.number).bit_length()
    return Int(type.bits - bits, INT) if bits else Unknown("the leading zeros of 0")


@NUMERICS.function("__builtin_mul_overflow", "__builtin_add_overflow", "MulOverflow", "AddOverflow")
def _checked(call: Call, first: Int, second: Int, result: Value) -> Int:
    cell = result.target(call.at) if call.name.startswith("__") else call.arguments[2]
    exact = first.number * second.number if "mul" in call.name.lower() else first.number + second.number
    type = cell.type if isinstance(cell.type, IntType) else promoted(first.type)
    cell.value = Int(type.wrapped(exact), type)
    return truth(cell.value.number != exact)


def _limits(type: Type) -> dict[str, Value]:
    if isinstance(type, IntType):
        return {"max": Int(type.highest, type), **dict.fromkeys(("min", "lowest"), Int(type.lowest, type))}
    if not isinstance(type, RealType):
        return {}
    info = sys.float_info
    largest, least, epsilon = (
        (_FLOAT_MAX, _FLOAT_MIN, _FLOAT_EPSILON) if type is FLOAT else (info.max, info.min, info.epsilon)
    )
    limits = {
        "max": largest,
        "lowest": -largest,
        "min": least,
        "epsilon": epsilon,
        "infinity": math.inf,
        "quiet_NaN": math.nan,
    }
    return {name: Real(number, type) for name, number in limits.items()}


def _numeric_limits(arguments: Sequence[TemplateArgument]) -> Traits:
    limits = _limits(type_argument(arguments))
    return Traits("numeric_limits", dict.fromkeys(limits, lambda call: limits[call.name]))


def _add_trait(name: str, holds: Callable[..., bool]) -> None:
    def answer(arguments: Sequence[TemplateArgument]) -> Constant:
        if any(argument is AUTO or isinstance(argument, OpaqueType | Unknown) for argument in arguments):
            return Constant(Unknown(f"`{name}` of an unknown type"))
        return Constant(truth(holds(*arguments)))

    NUMERICS.types[f"{name}_v"] = answer
    NUMERICS.types[name] = lambda arguments: Traits(name, {"value": answer(arguments)})


NUMERICS.types["numeric_limits"] = _numeric_limits
NUMERICS.types["enable_if"] = lambda arguments: Traits("enable_if", {"type": type_argument(arguments, 1)})
NUMERICS.types["enable_if_t"] = lambda arguments: type_argument(arguments, 1)
_add_trait("is_same", lambda first, second: first.name == second.name)
_add_trait("is_integral", lambda type: isinstance(type, IntType))
_add_trait("is_floating_point", lambda type: isinstance(type, RealType))
_add_trait("is_signed", lambda type: getattr(type, "signed", True))
_add_trait("is_unsigned", lambda type: not getattr(type, "signed", True))

_LIMIT_MACROS = {
    **{f"{sign}INT{bits}": BUILT_IN[f"{sign.lower()}int{bits}_t"] for sign in ("", "U") for bits in (8, 16, 32, 64)},
    **{"INT": INT, "UINT": UINT32, "LONG": INT64, "LLONG": INT64, "ULONG": UINT64, "ULLONG": UINT64, "SIZE": UINT64},
    **{"FLT": FLOAT, "DBL": DOUBLE},
}
NUMERICS.constants |= {
    f"{prefix}_{name.upper()}": value for prefix, type in _LIMIT_MACROS.items() for name, value in _limits(type).items()
}
NUMERICS.constants |= {"INFINITY": Real(math.inf, FLOAT), "NAN": Real(math.nan, FLOAT), "M_PI": Real(math.pi, DOUBLE)}
