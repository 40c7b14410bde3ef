"""The `Ops::Base` helpers, and logging."""

import re

from bot.probe.cpp.arithmetic import INT_OPERATIONS, telling_history, truncated_quotient
from bot.probe.cpp.library import Call, Library, numbers
from bot.probe.cpp.types import FALSE, TRUE, IntType, truth
from bot.probe.cpp.values import Int, Unknown, Value
from bot.probe.sdk.context import NodeContext
from bot.probe.sdk.tensors import Shape

HELPERS = Library()
HELPERS.ignored.append(
    re.compile(
        r"(?!\w*_IF)(?:\w+_)?(?:LOG[DIWE]?|EVENT)(?:_\w+)?|(?:\w+_)?(?:ERR_REPORT|REPORT)(?:_[A-Z_]+)?"
    ).fullmatch
)


@HELPERS.function("CeilDiv", "FloorDiv", "CeilAlign", "FloorAlign")
def _rounded(call: Call, value: Value, unit: Value) -> Value:
    """For a unit of zero, the divisions give the dividend and the alignments give 0. They never fault."""
    if isinstance(value, Unknown) or isinstance(unit, Unknown):
        return value if isinstance(value, Unknown) else unit
    type = call.template_type if isinstance(call.template_type, IntType) else value.type
    value, unit = type.convert(value, call.at), type.convert(unit, call.at)
    dividend, divisor = numbers([value, unit])
    if divisor == 0:
        return value if call.name.endswith("Div") else Int(0, type, unit.history)
    quotient = -(-dividend // divisor) if call.name.startswith("Ceil") else truncated_quotient(dividend, divisor)
    result = Int(quotient, type, telling_history(value, unit, quotient))
    return result if call.name.endswith("Div") else type.convert(INT_OPERATIONS["*"](result, unit, call.at), call.at)


@HELPERS.function("EnsureNotScalar")
def _not_scalar(call: Call, shape: Shape) -> Shape:
    return shape if shape.rank else Shape.of([1])


@HELPERS.function("IsUnknownRank", "IsUnknownShape")
def _is_unknown(call: Call, shape: Shape) -> Int:
    dims = numbers(shape.dims)
    return truth(dims == [-2] if call.name == "IsUnknownRank" else -1 in dims)


@HELPERS.function("IsFloatEqual")
def _is_equal(call: Call, first: Value, second: Value) -> Int:
    return truth(abs(first.number - second.number) <= 2.0**-23)


@HELPERS.function("ToString", "Shape2String", "DebugTilingContext")
def _describe(call: Call, *values: Value) -> Unknown:
    return Unknown("the text of a message")


@HELPERS.function("GetConstInt", "GetConstIntToShape")
def _constant_input(call: Call, context: NodeContext, index: Int, result: Value) -> Int:
    view = context.inputs.view(index.number)
    if view is None or view.tensor.values is None:
        return FALSE
    values = [cell.value for cell in view.data(Call("GetData", call.at, call.scope)).rest()]
    call.write(2, values[0] if call.name == "GetConstInt" else Shape.of(numbers(values[: view.tensor.size])))
    return TRUE
