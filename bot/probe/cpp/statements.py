"""Compiles statements. A branch is compiled when it is first taken, so most error handling never is."""

import re
from collections.abc import Callable, Sequence

from tree_sitter import Node

from bot.probe.cpp.arithmetic import INT_OPERATIONS
from bot.probe.cpp.calls import is_ignored
from bot.probe.cpp.declarators import Static, bound, declared_type, initialised, initialiser
from bot.probe.cpp.machine import Site
from bot.probe.cpp.operations import decided
from bot.probe.cpp.scope import RESULT, Constant, Evaluate, Execute, Frame, Local, Scope, always
from bot.probe.cpp.symbols import CLASS_SPECIFIERS, active_members, declared_types, has_specifier, used_name
from bot.probe.cpp.types import CHAR, TRUE, Compound, IntType, temporary
from bot.probe.cpp.values import Braces, Cell, Int, Unknown, Value, traced
from bot.syntax.declarations import Variable, variables
from bot.syntax.nodes import field, text, walk

BREAK, CONTINUE, RETURN = "break", "continue", "return"
_BYTES_PER_STEP = 100
_FAILURE = re.compile(rb"FAILED|LOGE|return false")
_FIRST_WORD = re.compile(rb"\w*")

Bind = Callable[[Frame, Cell], None]


def _nothing(frame: Frame) -> None:
    return None


def _cost(node: Node) -> int:
    """One step, and more for a long statement. Nested statements are paid for when they run."""
    end = field(node, "consequence") or field(node, "body") or (node if node.type == "compound_statement" else None)
    return 1 + ((end.start_byte if end else node.end_byte) - node.start_byte) // _BYTES_PER_STEP


def _sequence(scope: Scope, nodes: Sequence[Node]) -> Execute:
    """Each statement is compiled when it is first reached, in order, so it sees the declarations before it."""
    machine, count, cost = scope.program.machine, len(nodes), sum(map(_cost, nodes))
    steps: list[Execute] = []

    def run(frame: Frame) -> str | None:
        machine.steps -= cost
        done = 0
        for step in steps:
            if leaving := step(frame):
                return leaving
            done += 1
        while done < count:
            # A recursive call may have compiled further in the meantime.
            if done == len(steps):
                steps.append(scope.statement(nodes[done]))
            if leaving := steps[done](frame):
                return leaving
            done += 1
        return None

    return run


def _block(scope: Scope, node: Node) -> Execute:
    return _sequence(scope.inner(), list(active_members(scope.file, node)))


def _deferred(scope: Scope, node: Node | None) -> Execute:
    return _sequence(scope.inner(), [node]) if node else _nothing


def _unparsed(scope: Scope, node: Node) -> Execute:
    """A statement with a syntax error is skipped: silently if it only logs."""
    word = _FIRST_WORD.match(node.text or b"")
    if word and is_ignored(scope, word[0].decode()):
        return _nothing
    at = scope.site(node)
    return lambda frame: at.assume("a statement that does not parse")


def _expression(scope: Scope, node: Node) -> Execute:
    if node.has_error:
        return _unparsed(scope, node)
    if not node.named_child_count:
        return _nothing
    expression = node.named_children[0]
    evaluate = scope.place(expression) if expression.type == "assignment_expression" else scope.value(expression)

    def run(frame: Frame) -> None:
        evaluate(frame)

    return run


def _declare_types(scope: Scope, node: Node) -> Execute:
    for symbol in declared_types(scope.file, node, scope.namespace):
        scope.names[symbol.name] = scope.program.grammar.entity(scope.inner(), [symbol])
    return _nothing


def _using(scope: Scope, node: Node) -> Execute:
    scope.used += (used_name(node),)
    return _nothing


def _declaration(scope: Scope, node: Node) -> Execute:
    if node.has_error:
        return _unparsed(scope, node)
    _declare_types(scope, node)
    steps = [_variable(scope, variable) for variable in _declared_variables(node)]
    if len(steps) == 1:
        return steps[0]

    def run(frame: Frame) -> None:
        for step in steps:
            step(frame)

    return run


def _declared_variables(declaration: Node) -> list[Variable]:
    """The grammar reads `Tiler a(x), b(y);` as prototypes, which no function body really holds."""
    found = {variable.name: variable for variable in variables(declaration)}
    for declarator in declaration.children_by_field_name("declarator"):
        if declarator.type == "function_declarator":
            name, listed = text(field(declarator, "declarator")), declarator.named_children[-1]
            if listed.named_child_count and name.isidentifier():
                found[name] = Variable(name, "", 0, False, False, (), listed, declaration)
    return list(found.values())


def _variable(scope: Scope, variable: Variable) -> Execute:
    if variable.name.startswith("[") and variable.value:
        source, unpack = scope.place(variable.value), _binder(scope, variable)
        return lambda frame: unpack(frame, source(frame))
    if has_specifier(variable.node, "static") and not variable.is_const and variable.value is None:
        scope.names[variable.name] = Static(scope.inner(), variable)
        return _nothing
    type, local = declared_type(scope, variable), Local(variable.is_const and not variable.pointers)
    if variable.value and variable.value.type == "lambda_expression":
        scope.names[variable.name] = local
    make = initialiser(scope, variable, type, variable.value)
    if local.is_const and isinstance(type, IntType) and _is_constant(scope, variable.value):
        # Array sizes and template arguments need it before any frame exists.
        scope.names[variable.name] = Constant(make({}).value)
        return _nothing
    scope.names[variable.name] = local
    if has_specifier(variable.node, "static"):
        machine, first = scope.program.machine, make

        def make(frame: Frame) -> Cell:
            cell: Cell = machine.statics.get(local) or machine.statics.setdefault(local, first(frame))
            return cell

    def run(frame: Frame) -> None:
        frame[local] = make(frame)

    return run


def _is_constant(scope: Scope, value: Node | None) -> bool:
    if value is None or any(mark in (value.text or b"") for mark in (b"(", b".", b"->", b"[", b"/", b"%")):
        return False
    meanings = (scope.meaning(node) for node in walk(value) if node.type == "identifier")
    return all(type(found) is Constant or (type(found) is Static and found.is_const) for found in meanings)


def _binder(scope: Scope, variable: Variable) -> Bind:
    """Declares the variable of a range-based loop, or the names of a structured binding."""
    at, type = scope.site(variable.node), declared_type(scope, variable)
    names = re.findall(r"\w+", variable.name)
    locals_ = [Local(variable.is_const) for _ in names]
    scope.names.update(zip(names, locals_, strict=True))

    def bind(frame: Frame, cell: Cell) -> None:
        cell = bound(type, cell, at) if variable.is_reference else initialised(type, cell.value, at)
        if not variable.name.startswith("["):
            frame[locals_[0]] = cell
            return
        parts = _elements(cell.value) or [temporary(Unknown("part of an unknown value")) for _ in names]
        frame.update(zip(locals_, parts, strict=False))

    return bind


def _elements(value: Value) -> Sequence[Cell] | None:
    if type(value) is Braces:
        return [temporary(item) for item in value.items]
    if type(value) is str:
        return [temporary(Int(CHAR.wrapped(ord(character)), CHAR)) for character in value]
    return value.elements() if isinstance(value, Compound) else None


def _condition(scope: Scope, clause: Node | None) -> Evaluate:
    """Declares into `scope` whatever the condition declares."""
    if clause is None or clause.type != "condition_clause":
        return scope.value(clause) if clause else always(TRUE)
    if clause.has_error:
        return always(Unknown("a condition that does not parse"))
    first, test = field(clause, "initializer"), clause.named_children[-1]
    steps = [scope.statement(first.named_children[0])] if first else []
    if test.type == "declaration":
        steps.append(scope.statement(test))
        local = scope.names[variables(test)[0].name]
        evaluate: Evaluate = always(local.value) if type(local) is Constant else lambda frame: frame[local].value
    else:
        evaluate = scope.value(test)

    def prepared(frame: Frame) -> Value:
        for step in steps:
            step(frame)
        return evaluate(frame)

    return prepared if steps else evaluate


def _condition_site(scope: Scope, node: Node) -> Site:
    clause = field(node, "condition") or node
    return scope.site(clause.named_children[-1] if clause.type == "condition_clause" else clause)


def _if(scope: Scope, node: Node) -> Execute:
    scope = scope.inner()
    condition, at, machine = (
        _condition(scope, field(node, "condition")),
        _condition_site(scope, node),
        scope.program.machine,
    )
    taken, alternative = field(node, "consequence"), field(node, "alternative")
    then = _deferred(scope, taken)
    otherwise = _deferred(scope, alternative.named_children[-1]) if alternative else None

    def run(frame: Frame) -> str | None:
        value = condition(frame)
        if type(value) is Int:
            holds = value.number != 0
        else:
            # A guess that stays clear of the error handling shows more of the code.
            holds = decided(value, at, guess=_fails(alternative) and not _fails(taken))
        if not holds:
            return otherwise(frame) if otherwise else None
        if machine.tracing:
            machine.branches.append(at.place)
        return then(frame)

    return run


def _fails(branch: Node | None) -> bool:
    return branch is not None and _FAILURE.search(branch.text or b"") is not None


def _loop(scope: Scope, node: Node) -> Execute:
    scope = scope.inner()
    start, update = field(node, "initializer"), field(node, "update")
    if start and start.type == "declaration":
        first: Evaluate = scope.statement(start)
    else:
        first = scope.value(start) if start else _nothing
    condition, at = _condition(scope, field(node, "condition")), _condition_site(scope, node)
    advance, body = scope.value(update) if update else _nothing, _deferred(scope, field(node, "body"))
    tests_first, machine, cost = (
        node.type != "do_statement",
        scope.program.machine,
        _cost(node if node.type != "do_statement" else node.named_children[-1]),
    )

    def run(frame: Frame) -> str | None:
        first(frame)
        if tests_first and not decided(condition(frame), at):
            return None
        while True:
            machine.spend(cost)
            leaving = body(frame)
            if leaving is BREAK or leaving is RETURN:
                return None if leaving is BREAK else leaving
            advance(frame)
            if not decided(condition(frame), at):
                return None

    return run


def _range_loop(scope: Scope, node: Node) -> Execute:
    scope, source = scope.inner(), field(node, "right") or node
    container, at = scope.value(source), scope.site(source)
    bind = _binder(scope, variables(node)[0])
    body = _deferred(scope, field(node, "body"))

    def run(frame: Frame) -> str | None:
        value = container(frame)
        cells = _elements(value)
        if cells is None:
            at.assume(getattr(value, "reason", "a range that is not modelled"))
        for cell in list(cells or ()):
            at.machine.spend(1)
            bind(frame, cell)
            leaving = body(frame)
            if leaving is BREAK or leaving is RETURN:
                return None if leaving is BREAK else leaving
        return None

    return run


def _switch(scope: Scope, node: Node) -> Execute:
    scope = scope.inner()
    subject, at = _condition(scope, field(node, "condition")), _condition_site(scope, node)
    cases = list(active_members(scope.file, field(node, "body") or node))
    labels = [scope.value(label) if (label := field(case, "value")) else None for case in cases]
    bodies = [
        _sequence(scope, [part for part in active_members(scope.file, case) if part != field(case, "value")])
        for case in cases
    ]
    default = labels.index(None) if None in labels else len(cases)

    def matches(value: Value, label: Value) -> bool:
        if type(value) is Int and type(label) is Int:
            return INT_OPERATIONS["=="](value, label, at) is TRUE
        return decided(label if type(value) is Int else value, at, guess=type(value) is not Int)

    def run(frame: Frame) -> str | None:
        value = subject(frame)
        start = next((index for index, label in enumerate(labels) if label and matches(value, label(frame))), default)
        for body in bodies[start:]:
            if leaving := body(frame):
                return None if leaving is BREAK else leaving
        return None

    return run


def _return(scope: Scope, node: Node) -> Execute:
    if not node.named_child_count:
        return lambda frame: RETURN
    if node.has_error:
        raise scope.site(node).unsupported("code that does not parse")
    at, type, name = scope.site(node), scope.returns, f"{scope.function}()"
    if scope.returns_reference:
        locate = scope.place(node.named_children[0])
        evaluate: Evaluate = lambda frame: bound(type, locate(frame), at)  # noqa: E731
    else:
        source = scope.value(node.named_children[0])
        evaluate = lambda frame: type.convert(source(frame), at)  # noqa: E731

    def run(frame: Frame) -> str:
        result = evaluate(frame)
        frame[RESULT] = traced(result, name, at) if at.machine.tracing else result
        return RETURN

    return run


STATEMENTS: dict[str, Callable[[Scope, Node], Execute]] = {
    "compound_statement": _block,
    "expression_statement": _expression,
    "declaration": _declaration,
    "if_statement": _if,
    "switch_statement": _switch,
    "for_range_loop": _range_loop,
    "return_statement": _return,
    "using_declaration": _using,
    "break_statement": lambda scope, node: always(BREAK),
    "continue_statement": lambda scope, node: always(CONTINUE),
    "try_statement": lambda scope, node: _deferred(scope, field(node, "body")),
    **dict.fromkeys(("for_statement", "while_statement", "do_statement"), _loop),
    **dict.fromkeys(("type_definition", "alias_declaration", "enum_specifier", *CLASS_SPECIFIERS), _declare_types),
    **dict.fromkeys(
        ("labeled_statement", "attributed_statement"), lambda scope, node: scope.statement(node.named_children[-1])
    ),
    **dict.fromkeys(("static_assert_declaration", "namespace_alias_definition"), lambda scope, node: _nothing),
}
