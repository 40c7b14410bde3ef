"""Follows every pointer through a function, path by path, and through the functions that it is passed to."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace

from tree_sitter import Node

from bot.checks.null.pointers import Flag, Path, Pointer, Site, Test, Use, joined, under
from bot.checks.null.reading import (
    is_null,
    is_number,
    is_part_of,
    is_plain,
    leads_to_failure,
    name_of,
    null_test,
    root_of,
)
from bot.syntax import nodes
from bot.syntax.codebase import Codebase, per_codebase
from bot.syntax.declarations import Function, variables
from bot.syntax.flow import LOOPS, always_exits, branches_of
from bot.syntax.logs import is_log_name
from bot.syntax.nodes import arguments, callee, operator, strip_casts, text
from bot.syntax.status import outcome_of, returns_failure, status_test
from bot.syntax.types import called_definition

_MAX_CALL_DEPTH = 6
_MAX_FUNCTION_NODES = 30_000
_MAX_USES = 6
_READS_ITS_ARGUMENTS = frozenset({"strcmp", "strncmp", "strcasecmp", "strlen", "strcpy", "strstr", "atoi", "memcpy"})
_ONLY_RECORDS = re.compile(r"L[02]_DFX\w*|DFX_IN|DFX_OUT")
_PACKS = frozenset({"tie", "make_tuple", "make_pair", "forward_as_tuple"})
_AGGREGATES = ("initializer_list", "argument_list", "compound_literal_expression")
_LEAVES = frozenset({"identifier", "number_literal", "string_literal", "qualified_identifier", "sizeof_expression"})

Split = tuple[Path | None, Path | None]
"""The paths on which a value is non-zero, and zero."""


@dataclass
class Trace:
    function: Function
    parameters: list[Pointer]
    pointers: list[Pointer]
    result: Flag = field(default_factory=lambda: Flag(None, None))
    calls: list[tuple[str, tuple[bool, ...]]] = field(default_factory=list)
    """The name of each function that it calls, and which of the arguments may be null."""
    tested_names: set[str] = field(default_factory=set)
    """Includes variables that are tested after branches have given them different values."""


class Tracer:
    """Traces the functions of one file, and remembers their callees."""

    def __init__(self, code: Codebase) -> None:
        self.code = code
        self._traces: dict[tuple[str, int], Trace | None] = {}
        self._depth = 0

    def trace(self, function: Function) -> Trace | None:
        """None past a limit on depth or size. Inside a recursion, the trace holds only what comes before the call."""
        key = (function.file.path, function.node.start_byte)
        is_in_reach = self._depth < _MAX_CALL_DEPTH and function.node.descendant_count <= _MAX_FUNCTION_NODES
        if key not in self._traces and is_in_reach:
            parameters = [Pointer(parameter.name) for parameter in function.parameters]
            trace = self._traces[key] = Trace(function, parameters, list(parameters))
            self._depth += 1
            try:
                _Walk(self, trace).run()
            except RecursionError:
                # Hundreds of chained calls or `else if`s, as in generated code: too deep to follow.
                self._traces[key] = None
            self._depth -= 1
        return self._traces.get(key)


@per_codebase
def traces(code: Codebase, path: str) -> list[Trace]:
    tracer = Tracer(code)
    return [trace for function in code.cpp(path).functions if (trace := tracer.trace(function))]


class _Walk:
    def __init__(self, tracer: Tracer, trace: Trace) -> None:
        self._tracer = tracer
        self._trace = trace
        self._function = trace.function
        self._unassigned = {pointer.name: pointer for pointer in trace.parameters}
        self._numbers = {parameter.name for parameter in trace.function.parameters if is_number(parameter)}
        self._results: list[Split] = []

    def run(self) -> None:
        self._statement(self._function.body, Path({}, {}))
        ends = (joined(*(split[side] for split in self._results)) for side in (0, 1))
        self._trace.result = Flag.of(*ends)

    def _statement(self, node: Node | None, path: Path | None) -> Path | None:
        if node is None or path is None:
            return path
        kind = node.type
        if kind == "if_statement":
            return self._if(node, path)
        if kind == "return_statement":
            self._return(node, path)
            return None
        if kind == "declaration":
            for variable in variables(node):
                self._numbers |= {variable.name} if is_number(variable) else set()
                path = self._assign(variable.name, variable.value, path)
            return path
        if kind == "expression_statement":
            return None if always_exits(node) else self._evaluate(node, path)
        if kind in ("break_statement", "continue_statement", "goto_statement", "throw_statement"):
            return None
        if kind == "do_statement" and "break" not in text(node):
            return self._statement(node.named_children[0], path)
        if kind in (*LOOPS, "switch_statement", "try_statement") or kind.startswith("preproc_"):
            return self._maybe(node, path)
        if kind not in ("compound_statement", "case_statement", "labeled_statement", "init_statement", "catch_clause"):
            return self._evaluate(node, path)
        for child in node.named_children:
            path = self._statement(child, path)
        return path

    def _return(self, node: Node, path: Path) -> None:
        for value in node.named_children:
            split = self._split(value, path)
            # A guard that returns a variable is taken to fail, so it says nothing of the successful paths.
            if not (value.type == "identifier" and all(split) and self._function.file.macro_at(node)):
                self._results.append(split)

    def _if(self, node: Node, path: Path) -> Path | None:
        condition, consequence, alternative = branches_of(node)
        for opening in node.named_children[0].named_children:
            if opening.type in ("init_statement", "declaration"):
                path = self._statement(opening, path) or path
        if condition.type == "declaration":
            condition = nodes.field(condition, "declarator") or condition
            condition = condition.named_children[-1] if condition.named_child_count else condition
        held, failed = self._split(condition, path)
        held = self._statement(consequence, under(held, node))
        failed = self._statement(alternative, under(failed, node))
        after = joined(held, failed)
        exit_branch = consequence if held is None else alternative if failed is None else None
        is_settled = exit_branch is None or returns_failure(exit_branch) or is_plain(condition)
        return replace(after, guards=after.guards - {node.id}) if after and is_settled else after

    def _maybe(self, node: Node, path: Path) -> Path | None:
        """A loop, `switch`, `try` or `#if`: each part may or may not run."""
        path = self._statement(nodes.field(node, "initializer"), path) or path
        condition, body = nodes.field(node, "condition"), nodes.field(node, "body")
        inside: Path | None = path
        if node.type == "for_range_loop":
            inside = self._evaluate(nodes.field(node, "right"), path)
            for variable in variables(node):
                inside = self._assign(variable.name, None, inside)
        elif condition and node.type in ("while_statement", "for_statement"):
            inside = self._split(condition, path)[0]
        elif node.type == "switch_statement":
            inside = path = self._evaluate(condition, path)
        if node.type.startswith("preproc_"):
            for child in node.named_children[1 if node.type != "preproc_else" else 0 :]:
                is_other_branch = child.type.startswith("preproc_el")
                inside = self._statement(child, under(path if is_other_branch else inside, node))
            return joined(path, inside)
        parts = body.named_children if body and node.type == "switch_statement" else [body]
        parts += [child for child in node.named_children if child.type == "catch_clause"]
        return joined(path, *(self._statement(part, under(inside, node)) for part in parts))

    def _split(self, node: Node, path: Path | None) -> Split:
        if path is None:
            return None, None
        node = strip_casts(node)
        sign = operator(node)
        if sign in ("!", "not"):
            return self._split(node.named_children[0], path)[::-1]
        if sign in ("&&", "||", "and", "or"):
            return self._short_circuit(node, path, sign in ("&&", "and"))
        if tested := null_test(node):
            split = self._test(tested[0], node, path)
            return split[::-1] if tested[1] else split
        if status := status_test(node):
            split = self._split(status[0], path)
            return split[::-1] if status[1] == "success" else split
        if sign in ("==", "!=") and (truth := text(node.named_children[-1])) in ("true", "false"):
            split = self._split(node.named_children[0], path)
            return split if (truth == "true") == (sign == "==") else split[::-1]
        if node.type == "true" or outcome_of(node) == "failure":
            return path, None
        if node.type == "false" or is_null(node) or outcome_of(node) == "success":
            return None, path
        if node.type == "call_expression" and callee(node) != "get":
            held, failed = self._call(node, path)
            return self._test(node, node, held) if held and held is failed and name_of(node) else (held, failed)
        return self._test(node, node, path)

    def _short_circuit(self, node: Node, path: Path, is_and: bool) -> Split:
        operands = []
        while operator(node) in (("&&", "and") if is_and else ("||", "or")):
            node, right = node.named_children[0], node.named_children[-1]
            operands.append(right)
        going: Path | None = path
        stopped: Path | None = None
        for operand in (node, *reversed(operands)):
            going, decided = self._split(operand, going)[:: 1 if is_and else -1]
            stopped = joined(stopped, decided)
            going = going if is_plain(operand) else under(going, node)
        going, stopped = (end and replace(end, guards=path.guards) for end in (going, stopped))
        return (going, stopped) if is_and else (stopped, going)

    def _test(self, tested: Node, test: Node, path: Path) -> Split:
        path = self._evaluate(tested, path)
        if tested.type == "assignment_expression":
            tested = tested.named_children[0]
        pointer = self._pointer(tested, path)
        if pointer is None:
            return path, path
        flag = path.flags.get(pointer, Flag(frozenset(), frozenset()))
        is_returned = test.parent is not None and test.parent.type == "return_statement" and test == tested
        if not is_returned or self._function.return_type == "bool":
            self._note_test(pointer, test, path)
        present, absent = path.knowing(flag.if_set), path.knowing(flag.if_clear)
        return (
            present
            and replace(
                present, safe=present.safe | {pointer: None}, flags=path.flags | {pointer: Flag(frozenset(), None)}
            ),
            absent
            and replace(absent, null=path.null | {pointer}, flags=path.flags | {pointer: Flag(None, frozenset())}),
        )

    def _note_test(self, pointer: Pointer, node: Node, path: Path, inner: Sequence[Test] = ()) -> None:
        self._trace.tested_names.add(pointer.name)
        after = path.safe.get(pointer)
        guards = path.guards.union(*(test.guards for test in inner if test.rejects_null))
        rejects_null = any(test.rejects_null for test in inner) if inner else leads_to_failure(node)
        pointer.tests.append(
            Test(self._site(node), node, guards, rejects_null, after, pointer in path.safe and not after)
        )

    def _evaluate(self, node: Node | None, path: Path) -> Path:
        if node is None or node.type in _LEAVES:
            return path
        node = strip_casts(node)
        kind, sign = node.type, operator(node)
        if kind == "call_expression":
            return joined(*self._call(node, path)) or path
        if sign in ("&&", "||", "and", "or", "!") or null_test(node):
            return joined(*self._split(node, path)) or path
        if kind == "conditional_expression":
            sides = zip(("consequence", "alternative"), self._split(node.named_children[0], path), strict=True)
            taken = ((name, under(side, node)) for name, side in sides)
            return joined(*(side and self._evaluate(nodes.field(node, name), side) for name, side in taken)) or path
        if kind == "lambda_expression":
            self._vouch_for(node, path)
            return path
        if kind == "assignment_expression" and sign == "=" and (name := name_of(node.named_children[0])):
            return self._assign(name, node.named_children[-1], self._evaluate(node.named_children[0], path))
        if kind == "pointer_expression" and sign == "&" and (name := name_of(node.named_children[0])):
            return self._assign(name, None, path)
        for child in node.named_children:
            path = self._evaluate(child, path)
        if kind == "subscript_expression" or (kind, sign) in (("field_expression", "->"), ("pointer_expression", "*")):
            return self._use(self._pointer(node.named_children[0], path), (self._site(node),), path)
        return path

    def _assign(self, name: str, value: Node | None, path: Path) -> Path:
        value = value and strip_casts(value)
        if value and value.type == "identifier" and not is_null(value) and not outcome_of(value):
            pointer = self._named(text(value), path)
            if "." in name or "->" in name:
                pointer.is_vouched_for |= pointer not in path.safe
        else:
            pointer, path = self._new_value(name, value, path)
        for stale in [other for other in self._unassigned if other != name and is_part_of(other, name)]:
            del self._unassigned[stale]
        kept = {other: held for other, held in path.values.items() if name not in other or not is_part_of(other, name)}
        return replace(path, values=kept | {name: pointer})

    def _new_value(self, name: str, value: Node | None, path: Path) -> tuple[Pointer, Path]:
        pointer = Pointer(name, value, path.guards)
        if value is None or value.type not in ("call_expression", "binary_expression", "unary_expression"):
            path = self._evaluate(value, path)
        else:
            split = self._call(value, path) if value.type == "call_expression" else self._split(value, path)
            path = joined(*split) or path
            if (same := self._pointer(value, path)) and same.tests:
                return same, path
            if split[0] is not split[1]:
                path = replace(path, flags=path.flags | {pointer: Flag.of(*split)})
        if value and _is_pack(value):
            pointer.holds = list(self._mentioned(value, path))
        self._trace.pointers.append(pointer)
        return pointer, path

    def _call(self, call: Node, path: Path) -> Split:
        name, given = callee(call), arguments(call)
        if name.isupper() and not is_log_name(name) and re.search("ASSERT|CHECK|EXPECT|REQUIRE", name):
            self._vouch_for(call, path)
            return path, path
        if _ONLY_RECORDS.fullmatch(name):
            return path, path
        for part in (call.named_children[0], *given):
            path = self._evaluate(part, path)
        if is_log_name(name) or name in _PACKS:
            return path, path
        pointers = [self._pointer(argument, path) for argument in given]
        if name in _READS_ITS_ARGUMENTS:
            for pointer in pointers[:2]:
                path = self._use(pointer, (self._site(call),), path)
            return path, path
        for pack in filter(_is_pack, given):
            self._vouch_for(pack, path)
        if target := nodes.receiver(call):
            self._unpack(name_of(target) or "", path)
        doubtful = [pointer and pointer not in path.safe and pointer.name not in self._numbers for pointer in pointers]
        self._trace.calls.append((name, tuple(map(bool, doubtful))))
        function = called_definition(self._tracer.code, self._function.file, call) if any(doubtful) else None
        inner = self._tracer.trace(function) if function else None
        if inner:
            return self._enter(call, inner, pointers, path)
        for pointer in filter(None, pointers):
            pointer.is_vouched_for |= pointer not in path.safe
        return path, path

    def _enter(self, call: Node, inner: Trace, pointers: list[Pointer | None], path: Path) -> Split:
        """Applies what a callee does with its parameters to the caller's arguments."""
        bound = {}
        for declared, parameter, pointer in zip(inner.function.parameters, inner.parameters, pointers, strict=False):
            if pointer is None:
                continue
            bound[parameter] = pointer
            for use in list(parameter.uses):
                path = self._use(pointer, (self._site(call), *use.trail), path, use)
            if parameter.tests:
                self._note_test(pointer, call, path, parameter.tests)
            if parameter.is_vouched_for or (declared.is_reference and declared.pointers and not parameter.tests):
                pointer.is_vouched_for |= pointer not in path.safe
        if inner.result == Flag(None, None):
            return path, path
        held, failed = (
            path.knowing(side if side is None else frozenset(bound[known] for known in side if known in bound))
            for side in inner.result
        )
        return held, failed

    def _use(self, pointer: Pointer | None, trail: tuple[Site, ...], path: Path, inner: Use | None = None) -> Path:
        if pointer is None or pointer in path.safe or pointer.is_vouched_for:
            return path
        guards, earlier = (inner.guards, inner.earlier) if inner else (frozenset(), ())
        use = Use(trail, path.guards | guards, (*pointer.tests, *earlier), pointer in path.null)
        if len(pointer.uses) < _MAX_USES:
            pointer.uses.append(use)
        return path if guards else replace(path, safe=path.safe | {pointer: use})

    def _pointer(self, node: Node, path: Path) -> Pointer | None:
        name = name_of(node)
        if name is None:
            return None
        self._unpack(name, path)
        pointer = self._named(name, path)
        if name.endswith(")") and pointer.origin is None:
            pointer.origin, pointer.guards = strip_casts(node), path.guards
        return pointer

    def _unpack(self, name: str, path: Path) -> None:
        """Whatever looks into a struct may check the pointers that were packed into it."""
        holder = path.values.get(root_of(name))
        for held in holder.holds if holder else ():
            held.is_vouched_for = True

    def _named(self, name: str, path: Path) -> Pointer:
        if name not in path.values and name not in self._unassigned:
            self._unassigned[name] = Pointer(name)
            self._trace.pointers.append(self._unassigned[name])
        return path.values.get(name) or self._unassigned[name]

    def _mentioned(self, node: Node, path: Path) -> Iterator[Pointer]:
        return filter(None, (self._pointer(part, path) for part in nodes.walk(node)))

    def _vouch_for(self, node: Node, path: Path) -> None:
        for pointer in self._mentioned(node, path):
            pointer.is_vouched_for = True

    def _site(self, node: Node) -> Site:
        return Site(self._function.file.path, nodes.line(node), self._function.name)


def _is_pack(node: Node) -> bool:
    return node.type in _AGGREGATES or callee(node) in _PACKS
