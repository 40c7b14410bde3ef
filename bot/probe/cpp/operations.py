"""Operators on values of any kind: numbers, pointers, strings, and objects that overload them."""

from bot.probe.cpp.arithmetic import COMPARISONS, INT_OPERATIONS, real_operation
from bot.probe.cpp.classes import Object
from bot.probe.cpp.functions import Overloads
from bot.probe.cpp.library import Call, Native
from bot.probe.cpp.machine import Site
from bot.probe.cpp.types import BOOL, CHAR, INT64, Array, Compound, Reinterpreted, temporary, truth
from bot.probe.cpp.values import Cell, Int, Pointer, Real, Unknown, Value


def unwrapped(result: Value) -> Value:
    """The value of a call, which gives a cell if it returns a reference."""
    return result.value if type(result) is Cell else result


def as_cell(result: Value) -> Cell:
    return result if type(result) is Cell else temporary(result)


def decided(value: Value, at: Site, guess: bool = False) -> bool:
    """Whether a condition holds. An unknown one is guessed, and the run is then no proof of anything."""
    if type(value) is not Int:
        value = BOOL.convert(value, at)
        if type(value) is not Int:
            at.assume(value.reason)
            return guess
    return value.number != 0


def call_method(receiver: Value, call: Call, arguments: list[Cell]) -> Value:
    """Calls `call.name` on any value."""
    if isinstance(receiver, Native):
        model = receiver.methods.get(call.name)
        return call.run(model, arguments, receiver) if model else receiver.call_other(call, arguments)
    if type(receiver) is Object:
        found = receiver.type.lookup(call.name)
        if type(found) is Overloads:
            return found.invoke(call, arguments, receiver)
        if cell := receiver.member(call.name, call.at):
            return call_value(cell.value, call, arguments)
        if base := receiver.type.library_base:
            return base.call(receiver, call, arguments)
        call.at.assume(f"`{call.name}` is not modelled")
    elif model := call.scope.program.library.plain_methods.get((type(receiver), call.name)):
        return call.run(model, arguments, receiver)
    return call.give_up(arguments, receiver if isinstance(receiver, Unknown) else None)


def call_value(function: Value, call: Call, arguments: list[Cell]) -> Value:
    """Calls a lambda, a function pointer or a function object."""
    if type(function) is Pointer:
        function = function.target(call.at).value
    if hasattr(function, "invoke"):
        return function.invoke(call, arguments)
    if isinstance(function, Compound):
        return call_method(function, Call("operator()", call.at, call.scope), arguments)
    return call.give_up(arguments)


def binary(symbol: str, left: Value, right: Value, call: Call) -> Value:
    """`call` is named after the operator, such as `operator+`."""
    at = call.at
    if type(left) is Int and type(right) is Int:
        return INT_OPERATIONS[symbol](left, right, at)
    if isinstance(left, Int | Real) and isinstance(right, Int | Real):
        return real_operation(symbol, left, right)
    if _overloads(left, call.name):
        return unwrapped(call_method(left, call, [temporary(right)]))
    if isinstance(left, Unknown):
        return left.derived()
    if isinstance(right, Unknown):
        return right.derived()
    left, right = (value.copy(at) if type(value) is Array else value for value in (left, right))
    if type(left) is Pointer or type(right) is Pointer:
        return _pointer_operation(symbol, left, right)
    if type(left) is str or type(right) is str:
        return _string_operation(symbol, left, right, at)
    if symbol == "!=" and _overloads(left, "operator=="):
        equal = binary("==", left, right, Call("operator==", at, call.scope))
        return truth(not equal.number) if type(equal) is Int else equal
    return Unknown(f"`{symbol}` on these values is not modelled")


def _overloads(value: Value, name: str) -> bool:
    if isinstance(value, Native):
        return name in value.methods
    return type(value) is Object and value.type.lookup(name) is not None


def _pointer_operation(symbol: str, left: Value, right: Value) -> Value:
    if type(left) is Pointer and type(right) is Int and symbol in "+-":
        return Pointer(left.cells, left.index + (right.number if symbol == "+" else -right.number))
    if type(left) is Pointer and type(right) is Pointer and left.cells is right.cells:
        if symbol == "-":
            return Int(left.index - right.index, INT64)
        if symbol in COMPARISONS:
            return truth(COMPARISONS[symbol](left.index, right.index))
    if symbol in ("==", "!="):
        return truth((_addressed(left) is _addressed(right)) == (symbol == "=="))
    return Unknown(f"`{symbol}` on an address")


def _addressed(value: Value) -> object:
    if type(value) is Pointer:
        return next(iter(value.rest()), value.cells)
    return None if type(value) is Int and value.number == 0 else value


def _string_operation(symbol: str, left: Value, right: Value, at: Site) -> Value:
    left, right = (chr(part.number & 0xFF) if type(part) is Int else part for part in (left, right))
    if type(left) is not str or type(right) is not str:
        return Unknown("a string")
    if symbol in COMPARISONS:
        return truth(COMPARISONS[symbol](left, right))
    at.machine.allocate((len(left) + len(right)) // 64)
    return left + right


def pointed(value: Value, at: Site) -> Cell:
    """`*value`, which is also what `value->` starts from."""
    if type(value) is Pointer:
        return value.target(at)
    if type(value) is Array:
        return Pointer(value.elements()).target(at)
    if isinstance(value, Unknown) or (isinstance(value, Compound) and type(value) is not Reinterpreted):
        return temporary(value)
    return temporary(Unknown("memory that is read as another type"))


def element(container: Value, index: Value, call: Call) -> Cell:
    """`container[index]`, where `call` is named `operator[]`."""
    if isinstance(container, Native | Object):
        return as_cell(call_method(container, call, [temporary(index)]))
    if isinstance(container, Unknown):
        return temporary(container)
    if type(index) is not Int:
        call.at.assume(getattr(index, "reason", "an index that is no integer"))
        return temporary(Unknown("an element at an unknown index"))
    if type(container) is Array:
        container = Pointer(container.elements())
    if type(container) is Pointer:
        return container.target(call.at, index.number)
    if type(container) is str and 0 <= index.number <= len(container):
        return temporary(Int(CHAR.wrapped(ord((container + "\0")[index.number])), CHAR))
    return temporary(Unknown("memory that is read as another type"))


def member(owner: Value, name: str, at: Site) -> Cell:
    found = owner.member(name, at) if isinstance(owner, Compound) else None
    return found or temporary(owner if isinstance(owner, Unknown) else Unknown(f"`{name}` is not modelled"))
