"""Compiles operators, assignments, casts and `sizeof`."""

from collections.abc import Callable

from tree_sitter import Node

from bot.probe.cpp.arithmetic import COMPARISONS, INT_OPERATIONS, common_real_type, common_type, sign_operation
from bot.probe.cpp.classes import Object
from bot.probe.cpp.library import Call
from bot.probe.cpp.machine import DivisionError, StopError
from bot.probe.cpp.operations import binary
from bot.probe.cpp.scope import Evaluate, Frame, Locate, Scope, always
from bot.probe.cpp.types import (
    BOOL,
    FALSE,
    INT,
    INT64,
    TRUE,
    UINT64,
    VOID,
    IntType,
    RealType,
    ScalarType,
    Type,
    truth,
    type_of,
)
from bot.probe.cpp.values import Cell, Int, Real, Unknown, Value
from bot.probe.cpp.variables import NAMES
from bot.syntax.nodes import cast_parts, field, operator, strip_parens, text

_SPELT_OUT = {"and": "&&", "or": "||", "not": "!", "not_eq": "!=", "bitand": "&", "bitor": "|", "xor": "^"}
_ONE = Int(1, INT)


def _symbol(node: Node) -> str:
    symbol = operator(node)
    return _SPELT_OUT.get(symbol, symbol)


def _binary(scope: Scope, node: Node) -> Evaluate:
    symbol, at, parts = _symbol(node), scope.site(node), node.named_children
    left, right = scope.value(parts[0]), scope.value(parts[-1])
    if symbol in ("&&", "||"):
        return _logical(scope, node, left, right, TRUE if symbol == "||" else FALSE)
    if symbol not in INT_OPERATIONS:
        return always(Unknown(f"the operator `{symbol}`"))
    on_integers, call = INT_OPERATIONS[symbol], Call(f"operator{symbol}", at, scope)

    def evaluate(frame: Frame) -> Value:
        first, second = left(frame), right(frame)
        if type(first) is Int and type(second) is Int:
            return on_integers(first, second, at)
        return binary(symbol, first, second, call)

    return evaluate


def _logical(scope: Scope, node: Node, left: Evaluate, right: Evaluate, decisive: Int) -> Evaluate:
    at = scope.site(node)

    def evaluate(frame: Frame) -> Value:
        first = BOOL.convert(left(frame), at)
        if first is decisive:
            return first
        if type(first) is Int:
            return BOOL.convert(right(frame), at)
        # The unknown left side may be the very guard of the right one.
        try:
            return decisive if BOOL.convert(right(frame), at) is decisive else first
        except DivisionError:
            return first

    return evaluate


def _unary(scope: Scope, node: Node) -> Evaluate:
    symbol, at, operand = _symbol(node), scope.site(node), scope.value(node.named_children[-1])
    if symbol != "!":
        return lambda frame: sign_operation(symbol, operand(frame), at)

    def negate(frame: Frame) -> Value:
        value = BOOL.convert(operand(frame), at)
        return truth(value is FALSE) if type(value) is Int else value.derived()

    return negate


def _assignment(scope: Scope, node: Node) -> Locate:
    symbol, at, parts = operator(node)[:-1], scope.site(node), node.named_children
    if parts[0].type == "conditional_expression":
        raise at.unsupported("an assignment to a conditional expression")
    target, source, name = scope.place(parts[0]), scope.value(parts[-1]), text(parts[0])
    call = Call(f"operator{symbol}", at, scope)

    def assign(frame: Frame) -> Cell:
        value = source(frame)
        cell = target(frame)
        old = cell.value
        cell.store(binary(symbol, old, value, call) if symbol else value, at, name)
        if type(old) is Object and type(cell.value) is Object:
            # Pointers to the object, `this` among them, must see the new content.
            vars(old).update(vars(cell.value))
            cell.value = old
        return cell

    return assign


def _update(scope: Scope, node: Node) -> Evaluate:
    symbol, at, argument = operator(node)[0], scope.site(node), node.named_children[0]
    target, call = scope.place(argument), Call(f"operator{symbol}", at, scope)
    is_postfix = argument.start_byte == node.start_byte

    def update(frame: Frame) -> Value:
        cell = target(frame)
        old = cell.value
        if symbol == "+" and type(old) is Int and not old.type.signed and old.number == old.type.highest:
            # A counter that stepped below zero, to repeat a turn of its loop, is stepping back.
            cell.value = Int(0, old.type)
        else:
            cell.store(binary(symbol, old, _ONE, call), at)
        return old if is_postfix else cell.value

    return update


def _conditional(scope: Scope, node: Node) -> Evaluate:
    at, (test, *branches) = scope.site(node), node.named_children
    condition = scope.value(test)
    values = [scope.value(branches[0]), scope.value(branches[-1])]
    types = [_type_without_running(scope, branches[0]), _type_without_running(scope, branches[-1])]
    has_effects = any(
        branch.type in ("assignment_expression", "update_expression") for branch in map(strip_parens, branches)
    )

    def choose(frame: Frame) -> Value:
        holds = BOOL.convert(condition(frame), at)
        if type(holds) is not Int:
            if has_effects:
                at.assume(holds.reason)
            return holds
        value = values[not holds.number](frame)
        if type(value) is not Int and type(value) is not Real:
            return value
        other = types[holds.number](frame)
        if other is None and isinstance(value.type, IntType) and value.type.bits < 64:
            # Erring on the wide side can hide an overflow, but cannot invent one.
            other = INT64
        return _balanced(value.type, other or value.type).convert(value, at)

    return choose


def _balanced(first: ScalarType, second: ScalarType) -> ScalarType:
    if first is second:
        return first
    if isinstance(first, IntType) and isinstance(second, IntType):
        return common_type(first, second)
    return common_real_type(first, second)


def _type_without_running(scope: Scope, node: Node) -> Callable[[Frame], ScalarType | None]:
    """The arithmetic type of an expression that must not be evaluated; None where that takes a call."""
    node = strip_parens(node)
    if cast := cast_parts(node):
        written = scope.type(cast[0])
        return always(written if isinstance(written, ScalarType) else None)
    if operator(node) in (*COMPARISONS, "&&", "||", "!"):
        return always(BOOL)
    if node.type in ("binary_expression", "unary_expression", "conditional_expression"):
        operands = node.named_children[:1] if operator(node) in ("<<", ">>") else node.named_children[-2:]
        parts = [_type_without_running(scope, operand) for operand in operands]

        def combined(frame: Frame) -> ScalarType | None:
            first, second = parts[0](frame), parts[-1](frame)
            both = first and second and _balanced(first, second)
            return both if node.type == "conditional_expression" or not both else _balanced(both, INT)

        return combined
    if any(effect in (node.text or b"") for effect in (b"(", b"++", b"--", b"=", b"[")):
        return always(None)
    locate = scope.place(node)

    def stored(frame: Frame) -> ScalarType | None:
        try:
            found = locate(frame).type
        except StopError:
            return None
        return found if isinstance(found, IntType | RealType) else None

    return stored


def cast(scope: Scope, node: Node, type: Type, operand: Node) -> Evaluate:
    evaluate, at = scope.value(operand), scope.site(node)
    if type is VOID:
        return evaluate
    return lambda frame: type.convert(evaluate(frame), at)


def _cast(scope: Scope, node: Node) -> Evaluate:
    return cast(scope, node, scope.type(field(node, "type")), node.named_children[-1])


def _size(type: Type) -> Value:
    layout = type.layout()
    return Int(layout[0], UINT64) if layout else Unknown(f"the size of `{type.name}`")


def _sizeof(scope: Scope, node: Node) -> Evaluate:
    operand = strip_parens(node.named_children[-1])
    if any(child.type == "..." for child in node.children):
        pack = scope.value(operand)
        return lambda frame: Int(len(pack(frame).items), UINT64)
    name = field(operand, "type") if operand.type == "type_descriptor" else operand
    found = scope.meaning(name) if name and name.type in NAMES else None
    if isinstance(found, Type) or (operand.type == "type_descriptor" and found is None):
        return always(_size(scope.type(operand)))
    locate = scope.place(name or operand)

    def measure(frame: Frame) -> Value:
        cell = locate(frame)
        return _size(cell.type if cell.type.layout() else type_of(cell.value))

    return measure


def _comma(scope: Scope, node: Node) -> Evaluate:
    first, second = (scope.value(part) for part in node.named_children)
    return lambda frame: (first(frame), second(frame))[1]


VALUES = {
    "binary_expression": _binary,
    "unary_expression": _unary,
    "update_expression": _update,
    "conditional_expression": _conditional,
    "cast_expression": _cast,
    "compound_literal_expression": _cast,
    "sizeof_expression": _sizeof,
    "comma_expression": _comma,
    "delete_expression": lambda scope, node: always(Unknown("`delete` has no value")),
}
PLACES = {"assignment_expression": _assignment}
