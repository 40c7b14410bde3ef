"""Compiles expressions that name a cell: variables, members, elements and what pointers point to."""

from tree_sitter import Node

from bot.probe.cpp.classes import Field
from bot.probe.cpp.declarators import Static
from bot.probe.cpp.functions import Overloads
from bot.probe.cpp.library import Call
from bot.probe.cpp.operations import element, member, pointed
from bot.probe.cpp.scope import THIS, Constant, Evaluate, Frame, Local, Locate, Meaning, Scope, always
from bot.probe.cpp.types import Array, pointer_to, temporary
from bot.probe.cpp.values import Cell, Int, Pointer, Unknown, Value
from bot.syntax.nodes import field, last_name, operator

NAMES = ("identifier", "qualified_identifier", "type_identifier", "template_function")


def _fixed_value(found: Meaning, node: Node) -> Value:
    """The value of a name that is no variable."""
    if type(found) is Constant:
        return found.value
    return found if type(found) is Overloads else Unknown(f"`{last_name(node)}` is not modelled")


def _name_value(scope: Scope, node: Node) -> Evaluate:
    found = scope.meaning(node)
    if type(found) is Local:
        return lambda frame: frame[found].value
    if type(found) is Field:
        return lambda frame: frame[THIS].cell(found).value
    if type(found) is not Static:
        return always(_fixed_value(found, node))
    if found.is_const and type(value := found.cell().value) is Int:
        return always(value)
    return lambda frame: found.cell().value


def _name_place(scope: Scope, node: Node) -> Locate:
    found = scope.meaning(node)
    if type(found) is Local:
        return lambda frame: frame[found]
    if type(found) is Field:
        return lambda frame: frame[THIS].cell(found)
    if type(found) is Static:
        # A constant outlives the run, so nothing may get the chance to write to its cell.
        return (lambda frame: temporary(found.cell().value)) if found.is_const else (lambda frame: found.cell())
    value = _fixed_value(found, node)
    return lambda frame: temporary(value)


def receiver_of(scope: Scope, access: Node) -> Evaluate:
    """The object before the `.` or `->`."""
    argument = access.named_children[0]
    if argument.type == "this":
        return lambda frame: frame[THIS]
    evaluate = scope.value(argument)
    if operator(access) == ".":
        return evaluate
    at = scope.site(access)

    def follow(frame: Frame) -> Value:
        value = evaluate(frame)
        return pointed(value, at).value if type(value) is Pointer or type(value) is Array else value

    return follow


def _member(scope: Scope, node: Node) -> Locate:
    name, at = last_name(node), scope.site(node)
    if node.named_children[0].type == "this" and scope.owner and type(found := scope.owner.lookup(name)) is Field:
        return lambda frame: frame[THIS].cell(found)
    owner = receiver_of(scope, node)
    return lambda frame: member(owner(frame), name, at)


def _subscript(scope: Scope, node: Node) -> Locate:
    container, index = scope.value(node.named_children[0]), scope.value(node.named_children[-1].named_children[-1])
    call = Call("operator[]", scope.site(node), scope)
    return lambda frame: element(container(frame), index(frame), call)


def _pointer(scope: Scope, node: Node) -> Locate:
    argument, at = node.named_children[-1], scope.site(node)
    if operator(node) == "*":
        evaluate = scope.value(argument)
        return lambda frame: pointed(evaluate(frame), at)
    address = _element_address(scope, argument) if argument.type == "subscript_expression" else None
    locate = scope.place(argument)
    return lambda frame: temporary((address and address(frame)) or _address(locate(frame)))


def _address(cell: Cell) -> Pointer:
    return Pointer(cell.value.elements() if type(cell.value) is Array else [cell])


def _element_address(scope: Scope, subscript: Node) -> Evaluate | None:
    """`&a[i]` points into `a`, and not only at one element."""
    container, index = subscript.named_children[0], subscript.named_children[-1].named_children[-1]
    if any(effect in (subscript.text or b"") for effect in (b"++", b"--", b"(")):
        return None
    whole, position = scope.value(container), scope.value(index)

    def address(frame: Frame) -> Pointer | None:
        value, offset = whole(frame), position(frame)
        if type(offset) is not Int:
            return None
        if type(value) is Pointer:
            return Pointer(value.cells, value.index + offset.number)
        return Pointer(value.elements(), offset.number) if hasattr(getattr(value, "type", None), "element") else None

    return address


def _misread_argument(scope: Scope, node: Node) -> Locate:
    """A constructor's argument that the grammar took for the type of a parameter."""
    if node.named_child_count > 1:
        raise scope.site(node).unsupported("a declaration that reads as a prototype")
    return scope.place(node.named_children[0])


def is_read_only(scope: Scope, node: Node) -> bool:
    """Whether a callee could not write to this argument, because it is a constant."""
    while node.type == "field_expression" and field(node, "argument"):
        node = node.named_children[0]
    return node.type in NAMES and bool(getattr(scope.meaning(node), "is_const", False))


VALUES = {
    **dict.fromkeys(NAMES, _name_value),
    "this": lambda scope, node: lambda frame: pointer_to(frame[THIS]),
    "parenthesized_expression": lambda scope, node: scope.value(node.named_children[-1]),
}
PLACES = {
    **dict.fromkeys(NAMES, _name_place),
    "field_expression": _member,
    "subscript_expression": _subscript,
    "pointer_expression": _pointer,
    "parameter_declaration": _misread_argument,
    "parenthesized_expression": lambda scope, node: scope.place(node.named_children[-1]),
}
