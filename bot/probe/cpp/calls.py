"""Compiles calls, `new` and lambdas."""

from collections.abc import Callable
from dataclasses import replace

from tree_sitter import Node

from bot.probe.cpp.classes import Class
from bot.probe.cpp.expressions import cast
from bot.probe.cpp.functions import Closure, Overloads, Routine, template_argument
from bot.probe.cpp.library import Call
from bot.probe.cpp.names import parts_of
from bot.probe.cpp.operations import as_cell, call_method, call_value
from bot.probe.cpp.scope import THIS, Evaluate, Frame, Local, Locate, Scope, always
from bot.probe.cpp.types import AUTO, NOTHING, ArrayType, Type, temporary
from bot.probe.cpp.values import Cell, Int, Pointer, Unknown, Value
from bot.probe.cpp.variables import NAMES, is_read_only, receiver_of
from bot.syntax.declarations import variables
from bot.syntax.nodes import NAMED_CASTS, arguments, field, last_name, template_arguments, text

Arguments = Callable[[Frame], list[Cell]]


def _arguments(scope: Scope, nodes: list[Node]) -> Arguments:
    if nodes and nodes[-1].type == "parameter_pack_expansion":
        first, pack = _arguments(scope, nodes[:-1]), scope.value(nodes[-1].named_children[0])
        return lambda frame: first(frame) + [temporary(item) for item in pack(frame).items]
    places = [scope.place(node) for node in nodes]
    if not places:
        return lambda frame: []
    return lambda frame: [locate(frame) for locate in places]


class _ReadOnly:
    """The positions of constant arguments, worked out only if a call turns out not to be modelled."""

    def __init__(self, scope: Scope, nodes: list[Node]) -> None:
        self._scope = scope
        self._nodes = nodes

    def __contains__(self, position: object) -> bool:
        return (
            isinstance(position, int)
            and position < len(self._nodes)
            and is_read_only(self._scope, self._nodes[position])
        )


def is_ignored(scope: Scope, name: str) -> bool:
    return any(test(name) for test in scope.program.library.ignored)


def _call(scope: Scope, node: Node) -> Evaluate:
    """The result is a `Cell` where the callee returns a reference."""
    function, written = node.named_children[0], arguments(node)
    name = last_name(function)
    if is_ignored(scope, name):
        return always(NOTHING)
    if (name in NAMED_CASTS or name == "dynamic_cast") and written and (target := template_arguments(node)):
        if text(target[0]).endswith("&"):
            return scope.place(written[0])
        return cast(scope, node, scope.type(target[0]), written[0])
    template = [template_argument(scope, argument) for argument in template_arguments(node)]
    call, passed = Call(name, scope.site(node), scope, template), _arguments(scope, written)
    call.read_only = _ReadOnly(scope, written)
    if function.type == "field_expression":
        return _method_call(scope, function, call, passed)
    if function.type in ("primitive_type", "sized_type_specifier"):
        type = scope.type(function)
        return lambda frame: type.construct(passed(frame), call.at)
    if function.type in NAMES and (direct := _named_call(scope, function, call, passed)):
        return direct
    callee = scope.value(function)
    return lambda frame: call_value(callee(frame), call, passed(frame))


def _method_call(scope: Scope, access: Node, call: Call, passed: Arguments) -> Evaluate:
    name = access.named_children[-1]
    if access.named_children[0].type == "this" and (direct := _own_method_call(scope, name, call, passed)):
        return direct
    receiver = receiver_of(scope, access)
    if name.type == "qualified_identifier" and type(found := scope.meaning(name)) is Overloads:
        return lambda frame: found.invoke(call, passed(frame), receiver(frame))
    if call.name in _STRING_EDITS:
        return _editing_call(scope.place(access.named_children[0]), call, passed)
    return lambda frame: call_method(receiver(frame), call, passed(frame))


_STRING_EDITS = frozenset({"append", "pop_back", "push_back", "erase", "replace", "insert", "assign", "clear"})


def _editing_call(locate: Locate, call: Call, passed: Arguments) -> Evaluate:
    """Strings are immutable here, so a method that edits one leaves its variable unknown."""

    def evaluate(frame: Frame) -> Value:
        cell = locate(frame)
        if type(cell.value) is str:
            cell.value = Unknown("an edited string")
        receiver = cell.value.target(call.at).value if type(cell.value) is Pointer else cell.value
        return call_method(receiver, call, passed(frame))

    return evaluate


def _own_method_call(scope: Scope, name: Node, call: Call, passed: Arguments) -> Evaluate | None:
    owner = scope.owner
    found = owner.lookup(call.name) if owner else None
    if owner is None or type(found) is not Overloads or name.type == "qualified_identifier":
        return None
    if not owner.is_virtual(call.name):
        return lambda frame: found.invoke(call, passed(frame), frame.get(THIS))

    def dispatch(frame: Frame) -> Value:
        this, given = frame[THIS], passed(frame)
        # A derived class may hide the name with another signature without overriding it.
        for type in this.type.lineage:
            methods = type.lookup(call.name) if isinstance(type, Class) else None
            if isinstance(methods, Overloads) and (chosen := methods.choose(call, given)):
                return chosen.invoke(call, given, this)
        return found.invoke(call, given, this)

    return dispatch


def _named_call(scope: Scope, name: Node, call: Call, passed: Arguments) -> Evaluate | None:
    """None if the name is that of a variable."""
    found = scope.meaning(name)
    if isinstance(found, Type):
        return lambda frame: found.construct(passed(frame), call.at)
    if type(found) is Overloads:
        if not any(candidate.scope.owner for candidate in found.candidates):
            return _free_call(scope, found, call, passed)
        own = _own_method_call(scope, name, call, passed) if len(parts_of(name)) == 1 else None
        return own or (lambda frame: found.invoke(call, passed(frame), frame.get(THIS)))
    if callable(found):
        return lambda frame: call.run(found, passed(frame))
    if found is not None:
        return None
    # An unknown macro can hide a `return`, and an unknown base class can change any member.
    may_do_anything = call.name.isupper() and _is_statement(call.at.node)
    may_do_anything |= scope.owner is not None and any(
        not isinstance(base, Class) and base is not scope.owner.library_base for base in scope.owner.lineage
    )

    def unknown(frame: Frame) -> Value:
        if may_do_anything:
            call.at.assume(f"`{call.name}` is not modelled")
        return call.give_up(passed(frame))

    return unknown


def _free_call(scope: Scope, found: Overloads, call: Call, passed: Arguments) -> Evaluate:
    """A function that the repository declares but does not define is left to the library's model, if it has one."""
    model = scope.program.library.functions.get(call.name)
    if model is None:
        return lambda frame: found.invoke(call, passed(frame))

    def evaluate(frame: Frame) -> Value:
        given = passed(frame)
        chosen = found.choose(call, given)
        return chosen.invoke(call, given) if chosen and chosen.definition else call.run(model, given)

    return evaluate


def _is_statement(node: Node) -> bool:
    return node.parent is not None and node.parent.type == "expression_statement"


def _call_value(scope: Scope, node: Node) -> Evaluate:
    invoke = _call(scope, node)

    def evaluate(frame: Frame) -> Value:
        result = invoke(frame)
        return result.value if type(result) is Cell else result

    return evaluate


def _call_place(scope: Scope, node: Node) -> Locate:
    invoke = _call(scope, node)
    return lambda frame: as_cell(invoke(frame))


def _new(scope: Scope, node: Node) -> Evaluate:
    type, at, written = scope.type(field(node, "type")), scope.site(node), field(node, "arguments")
    if extent := field(field(node, "declarator"), "length"):
        length, content = scope.value(extent), scope.value(written) if written and written.named_child_count else None

        def make_array(frame: Frame) -> Value:
            count = length(frame)
            if not isinstance(count, Int):
                return Unknown("an array of unknown length")
            whole = ArrayType(type, count.number)
            return (whole.convert(content(frame), at) if content else whole.default(at)).copy(at)

        return make_array
    if written and written.type == "initializer_list":
        braces = scope.value(written)
        return lambda frame: Pointer([Cell(type.convert(braces(frame), at), type)])
    passed = _arguments(scope, written.named_children if written else [])
    return lambda frame: Pointer([Cell(type.construct(passed(frame), at), type)])


def _lambda(scope: Scope, node: Node) -> Evaluate:
    at, head, captures = scope.site(node), field(node, "declarator"), node.named_children[0]
    trailing = [child for child in (head.named_children if head else []) if child.type == "trailing_return_type"]
    returns = scope.type(trailing[0].named_children[0]) if trailing else AUTO
    inner = replace(
        scope.inner(), returns=returns, returns_reference=bool(trailing) and text(trailing[0]).endswith("&")
    )
    copied = {local: _reader(local) for local in _captured_by_value(scope, captures, node)}
    for capture in captures.named_children:
        if capture.type == "lambda_capture_initializer":
            local = inner.names[text(field(capture, "left"))] = Local()
            copied[local] = scope.value(capture.named_children[-1])
    listed = field(head, "parameters")
    parameters = [found for entry in (listed.named_children if listed else []) for found in variables(entry)]
    routine = Routine(
        inner, [found for found in parameters if found.type != "void" or found.pointers], node.named_children[-1]
    )

    def capture_now(frame: Frame) -> Closure:
        copies: Frame = {local: temporary(AUTO.convert(read(frame), at)) for local, read in copied.items()}
        return Closure(routine, frame, copies)

    return capture_now


def _reader(local: Local) -> Evaluate:
    return lambda frame: frame[local].value if local in frame else NOTHING


def _captured_by_value(scope: Scope, captures: Node, body: Node) -> list[Local]:
    written = "".join(text(captures).split())[1:-1].split(",")
    code = text(body)
    names = [name for name in scope.names if name in code and f"&{name}" not in written] if "=" in written else written
    return [local for name in names if type(local := scope.names.get(name)) is Local]


VALUES = {"call_expression": _call_value, "new_expression": _new, "lambda_expression": _lambda}
PLACES = {"call_expression": _call_place}
