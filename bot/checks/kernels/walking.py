"""Follows the calls of one kernel function in the order in which they run."""

from abc import ABC, abstractmethod
from collections.abc import Hashable, Iterator, Mapping
from typing import Generic, TypeVar

from tree_sitter import Node

from bot.operators.layout import Role
from bot.syntax.cpp import CppFile
from bot.syntax.declarations import Function
from bot.syntax.flow import LOOPS, branches_of
from bot.syntax.nodes import ancestor, arguments, callee, compact, field, receiver, text

KERNEL_ROLES: tuple[Role, ...] = ("kernel", "other")
"""Kernel libraries that several operators share lie outside any `op_kernel` folder."""

Fact = TypeVar("Fact", bound=Hashable)
State = Mapping[str, Fact]

_JUMPS = ("return_statement", "continue_statement", "break_statement", "goto_statement")
_DEEPEST_REPEAT = 3
_DEEPEST_CALLER = 3


class Walk(ABC, Generic[Fact]):
    """Carries facts about named things through a function. Loop bodies run twice, to show what one pass leaves."""

    def __init__(self, file: CppFile) -> None:
        self.file = file
        self._repeating = 0

    @abstractmethod
    def step(self, node: Node, state: State[Fact]) -> State[Fact]:
        """The state after a call, an assignment or an initialiser. Operands are visited first."""

    @abstractmethod
    def join(self, before: Fact | None, first: Fact | None, second: Fact | None) -> Fact | None:
        """What is known of one thing where two branches that disagree on it meet."""

    def jump(self, statement: Node, state: State[Fact]) -> None:
        """Sees each `return`, `break` and `continue`."""

    def run(self, statement: Node | None, state: State[Fact]) -> State[Fact] | None:
        """None if control does not get past the statement."""
        if statement is None:
            return state
        kind = statement.type
        if kind == "if_statement":
            return self._chain(statement, state)
        if kind in LOOPS:
            return self._loop(statement, state)
        if kind == "switch_statement":
            cases = (field(statement, "body") or statement).named_children
            return self._meet(state, [state, *(self.run(case, state) for case in cases)])
        if kind.startswith(("preproc_if", "preproc_elif")):
            other = field(statement, "alternative")
            own = [child for child in statement.named_children[1:] if child != other]
            return self._meet(state, [self._sequence(own, state), self.run(other, state)])
        if kind in ("compound_statement", "case_statement", "preproc_else", "attributed_statement"):
            return self._sequence(statement.named_children, state)
        state = self._evaluate(statement, state)
        if kind in _JUMPS:
            self.jump(statement, state)
            return None
        return state

    def _sequence(self, statements: list[Node], state: State[Fact]) -> State[Fact] | None:
        for statement in statements:
            if (after := self.run(statement, state)) is None:
                return None
            state = after
        return state

    def _chain(self, first: Node, state: State[Fact]) -> State[Fact] | None:
        outcomes = []
        rest: Node | None = first
        while rest and rest.type == "if_statement":
            condition, consequence, rest = branches_of(rest)
            state = self._evaluate(condition, state)
            outcomes.append(self.run(consequence, state))
        return self._meet(state, [*outcomes, self.run(rest, state)])

    def _loop(self, loop: Node, state: State[Fact]) -> State[Fact]:
        body = field(loop, "body")
        once = self.run(body, state)
        if once is not None and once != state and loop.type != "do_statement" and self._repeating < _DEEPEST_REPEAT:
            self._repeating += 1
            self.run(body, once)
            self._repeating -= 1
        return {} if once is None else once

    def _evaluate(self, expression: Node, state: State[Fact]) -> State[Fact]:
        steps = self.file.nodes("call_expression", "assignment_expression", "init_declarator", within=expression)
        for node in sorted(steps, key=lambda step: (step.end_byte, -step.start_byte)):
            state = self.step(node, state)
        return state

    def _meet(self, before: State[Fact], outcomes: list[State[Fact] | None]) -> State[Fact] | None:
        met: State[Fact] | None = None
        for state in outcomes:
            if met is None or state is None:
                met = state if met is None else met
                continue
            pairs = ((name, met.get(name), state.get(name)) for name in {**met, **state})
            facts = ((name, a if a == b else self.join(before.get(name), a, b)) for name, a, b in pairs)
            met = {name: fact for name, fact in facts if fact is not None}
        return met


def helpers(file: CppFile, call: Node) -> Iterator[Function]:
    """The functions of the same file that a plain or `this->` call may run."""
    if text(receiver(call)) in ("", "this"):
        caller, name = file.function_at(call), callee(call)
        for function in file.functions:
            is_in_scope = function.owner is None or (caller and caller.owner == function.owner)
            if function.name == name and is_in_scope and len(function.parameters) >= len(arguments(call)):
                yield function


def repeats(file: CppFile, node: Node, depth: int = _DEEPEST_CALLER) -> bool:
    """Whether a node is in a loop, or in a function that the same file calls from one."""
    function = file.function_at(node)
    calls = file.calls(function.name) if function and depth else []
    callers = (call for call in calls if function in list(helpers(file, call)))
    return ancestor(node, *LOOPS) is not None or any(repeats(file, call, depth - 1) for call in callers)


def name_of(node: Node | None) -> str:
    """An expression as a key: `this->queue` and `queue` are one thing."""
    return compact(node).replace("this->", "")
