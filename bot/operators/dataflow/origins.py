"""Follows a value back through locals, members, parameters, results and tiling fields, across one operator."""

import re
from collections.abc import Iterator, Sequence
from functools import cache, cached_property

from tree_sitter import Node

from bot.operators.dataflow.sites import (
    NAMES,
    Site,
    Write,
    arguments_by_name,
    is_field,
    name_of,
    storage,
    writes_by_name,
)
from bot.operators.layout import Role
from bot.operators.operator import Operator, operator_fact
from bot.syntax import includes
from bot.syntax.codebase import Codebase
from bot.syntax.cpp import CppFile
from bot.syntax.declarations import Function, Variable
from bot.syntax.flow import LOOPS
from bot.syntax.integers import IntegerType
from bot.syntax.languages import language_of
from bot.syntax.nodes import ancestor, ancestors, arguments, callee, compact, contains, field, operator, strip_casts
from bot.syntax.scopes import local_variable
from bot.syntax.types import type_of

# Code on one side can call, and share members with, only code on the same side.
_SIDES: dict[Role, str] = {
    "tiling": "host",
    "host": "host",
    "infershape": "inference",
    "kernel": "kernel",
    "aicpu": "aicpu",
    "api": "api",
}
_NEWER_CHIPS = re.compile(r"arch3\d|/v35/|regbase|_apt\.")
_MAX_SLICE = 400
_MAX_CALLS = 2


class Origins:
    """Names are matched by spelling within the nearest class or file, which is enough for one operator's code."""

    def __init__(self, code: Codebase, roles: dict[str, Role]) -> None:
        self.code = code
        self._roles = roles
        # Each question is asked many times over. Keeping the files also keeps their nodes comparable.
        self.file = cache(code.cpp)
        self.constant = cache(self._constant)
        self.paths = cache(self._paths)
        self.files = cache(self._files)
        self.writes = cache(self._writes)
        self.trail = cache(self._trail)
        self.callers = cache(self._callers)
        self._named = cache(self._functions_named)

    def _constant(self, site: Site) -> int | None:
        return self.code.constant(site.path, site.node)

    def integer(self, site: Site) -> IntegerType | None:
        found = type_of(self.code, site.file, site.node)
        return found.integer if found else None

    def side(self, path: str) -> str | None:
        return self._sides.get(path)

    def _paths(self, path: str, side: str | None = None) -> list[str]:
        """The files of one side, by default that of `path`, which can be built for the same chips."""
        side = side or self.side(path)
        others = (other for other, its in self._sides.items() if its == side and other != path)
        own = [path] if side == self.side(path) else []
        serving = [other for other in others if includes.may_serve(other, path)]
        alike = [other for other in serving if _is_for_newer_chips(other) == _is_for_newer_chips(path)]
        return own + (serving if _is_for_newer_chips(path) else alike or serving)

    def _files(self, path: str, word: str, side: str | None = None) -> list[CppFile]:
        spellings = (word, f"set_{word}")
        paths = self.paths(path, side)
        return [self.file(other) for other in paths if not self.code.outline(other).words.isdisjoint(spellings)]

    def copies(self, site: Site) -> list[Site]:
        """The expressions whose value this one may hold unchanged, and that are not copies themselves."""
        steps = (step for step in self.trail(site) if step.node.type != "conditional_expression")
        return [step for step in steps if not self.writes(step)]

    def _trail(self, site: Site) -> list[Site]:
        """The expression and all that it may be a copy of, nearest first and without casts."""
        steps = [site.at(strip_casts(site.node))]
        seen = set(steps)
        for step in steps:
            if step.node.type == "conditional_expression":
                earlier = [step.at(arm) for arm in step.node.named_children[1:]]
            else:
                earlier = [write.value for write in self.writes(step) if write.operator == "="]
            bare = dict.fromkeys(found.at(strip_casts(found.node)) for found in earlier)
            fresh = [found for found in bare if found not in seen and len(seen) < _MAX_SLICE]
            steps += fresh
            seen.update(fresh)
        return steps

    def ingredients(self, site: Site, within: CppFile | None = None) -> list[Site]:
        """Every variable and call that the expression's value is computed from, nearest first."""
        found = dict.fromkeys(operands(site))
        pending = list(found)
        for current in pending:
            for write in self.writes(current) if len(found) < _MAX_SLICE else ():
                parts = operands(write.value) if within in (None, write.value.file) else ()
                fresh = [operand for operand in parts if operand not in found]
                found.update(dict.fromkeys(fresh))
                pending += fresh
        return pending

    def definitions(self, call: Site) -> list[Function]:
        return self._named(call.path, callee(call.node), len(arguments(call.node)))

    def _functions_named(self, path: str, name: str, count: int) -> list[Function]:
        files = self.files(path, name)
        named = [found for file in files for found in file.functions if found.name == name and _takes(found, count)]
        return [found for found in named if found.file.path == path] or named

    def _callers(self, function: Function) -> list[Site]:
        files = self.files(function.file.path, function.name)
        calls = (Site(file, call) for file in files for call in file.calls(function.name))
        return [call for call in calls if function in self.definitions(call)]

    def precedes(self, first: Site, second: Site) -> bool:
        """Whether `first` has run before `second` starts, in every function that leads to both."""
        pairs = [
            (earlier.node, later.node)
            for earlier in self._leading_to(first)
            for later in self._leading_to(second)
            if earlier.function is later.function and earlier != later
        ]
        return bool(pairs) and all(earlier.end_byte <= later.start_byte for earlier, later in pairs)

    def _leading_to(self, site: Site, calls: int = _MAX_CALLS) -> Iterator[Site]:
        yield site
        for call in self.callers(site.function) if calls and site.function else ():
            yield from self._leading_to(call, calls - 1)

    @cached_property
    def _sides(self) -> dict[str, str]:
        sources = (path for path, role in self._roles.items() if role in _SIDES and language_of(path) == "cpp")
        return {path: _SIDES[self._roles[path]] for path in sources}

    def _writes(self, site: Site) -> list[Write]:
        """What may have given a variable, or the result of one of the operator's functions, its value."""
        node = storage(site.node)
        if node.type == "call_expression" and not callee(node).startswith("get_"):
            return [write for function in self.definitions(site.at(node)) for write in _results(function)]
        name = name_of(node)
        if not name:
            return []
        local = local_variable(node) if node.type == "identifier" else None
        found = self._of_local(site, name, local) if local else self._of_member(site, name)
        return [write for write in found if not self._is_other_element(site, write)]

    def _of_local(self, site: Site, name: str, local: Variable) -> list[Write]:
        function = site.function
        if function is None:
            return []
        if local.node.type == "for_range_loop":
            return [Write(site.node, "=", site.at(sequence)) for sequence in [field(local.node, "right")] if sequence]
        later = [
            write
            for write in [*_in(function, name), *self._filled_by_callees(site.file, name, function.node)]
            if not is_field(write.target) and contains(_scope(local), write.target)
        ]
        if local in function.parameters:
            first = self._passed(function, function.parameters.index(local))
        else:
            first = [Write(local.node, "=", site.at(value)) for value in _initial_values(local.value)]
        return _reaching(site.node, first, later)

    def _passed(self, function: Function, position: int) -> list[Write]:
        given = ((call, arguments(call.node)) for call in self.callers(function))
        return [Write(call.node, "=", call.at(values[position])) for call, values in given if position < len(values)]

    def _filled_by_callees(self, file: CppFile, name: str, within: Node, calls: int = _MAX_CALLS) -> Iterator[Write]:
        """Stores through a reference or pointer parameter. The target is the caller's argument."""
        for call, position, argument in arguments_by_name(file).get(name, []):
            if not contains(within, call):
                continue
            if callee(call) == "GetCoreMemSize":
                yield Write(argument, "=", Site(file, call))
            for called in self.definitions(Site(file, call)) if calls else ():
                taken = called.parameters[position]
                if not taken.is_const and (taken.is_reference or taken.pointers or taken.extents):
                    passed_on = self._filled_by_callees(called.file, taken.name, called.node, calls - 1)
                    stores = (write for write in [*_in(called, taken.name), *passed_on] if not is_field(write.target))
                    yield from (write._replace(target=argument) for write in stores)

    def _of_member(self, site: Site, name: str) -> list[Write]:
        function, wants_field = site.function, is_field(site.node)
        nearby = [write for write in _in(function, name) if _same_variable(write.target, site.node)] if function else []
        if latest := _overwriting(site.node, nearby):
            return _reaching(site.node, [], [write for write in nearby if write.target.start_byte >= latest.start_byte])
        is_tiling_field = wants_field and self.side(site.path) == "kernel" and "tiling" in site.text.lower()
        found = [] if is_tiling_field else self._stores(site, name, None)
        if not found and wants_field and self.side(site.path) == "kernel":
            found = self._stores(site, name, "host")
        owner = function.owner if function and not wants_field else None
        own = [write for write in found if owner and (writer := write.value.function) and writer.owner == owner]
        return own or found

    def _stores(self, site: Site, name: str, side: str | None) -> list[Write]:
        found = []
        for file in self.files(site.path, name, side):
            for write in [*writes_by_name(file).get(name, []), *self._filled_by_callees(file, name, file.root)]:
                target = storage(write.target)
                is_local = target.type == "identifier" and local_variable(target) is not None
                # `tiling.rows = plan.rows` stores into another object's field of the same name.
                is_copy_of_it = side is None and _same_variable(write.value.node, site.node)
                if not is_local and not is_copy_of_it and is_field(target) == is_field(site.node):
                    found.append(write)
        return found

    def _is_other_element(self, site: Site, write: Write) -> bool:
        read, written = (field(node, "indices") for node in (strip_casts(site.node), write.target))
        if not (read and written and read.named_child_count and written.named_child_count):
            return False
        first = self.constant(site.at(read.named_children[0]))
        second = self.constant(write.value.at(written.named_children[0]))
        return first is not None and second is not None and first != second


@operator_fact
def origins_of(operator: Operator) -> Origins:
    return Origins(operator.code, operator.roles)


def _is_for_newer_chips(path: str) -> bool:
    return _NEWER_CHIPS.search(path) is not None


def operands(site: Site) -> Iterator[Site]:
    """The variables and calls in an expression. The condition of `?:` is no operand."""
    pending = [site.node]
    while pending:
        node = strip_casts(pending.pop())
        if node.type in (*NAMES, "subscript_expression", "pointer_expression", "call_expression"):
            yield site.at(node)
            pending += arguments(node) if node.type == "call_expression" else []
        elif node.type != "sizeof_expression":
            pending += node.named_children[node.type == "conditional_expression" :][::-1]


def _takes(function: Function, count: int) -> bool:
    return sum(parameter.value is None for parameter in function.parameters) <= count <= len(function.parameters)


def _results(function: Function) -> list[Write]:
    statements = function.file.nodes("return_statement", within=function.node)
    return [Write(node, "=", Site(function.file, value)) for node in statements for value in node.named_children]


def _in(function: Function, name: str) -> list[Write]:
    return [write for write in writes_by_name(function.file).get(name, []) if contains(function.node, write.target)]


def _scope(local: Variable) -> Node | None:
    return ancestor(local.node, "compound_statement", "for_statement", "function_definition", "lambda_expression")


def _initial_values(value: Node | None) -> list[Node]:
    if value is None:
        return []
    return value.named_children if value.type in ("initializer_list", "argument_list") else [value]


def _same_variable(first: Node, second: Node) -> bool:
    return compact(storage(first)).removeprefix("this->") == compact(storage(second)).removeprefix("this->")


def _overwriting(use: Node, writes: Sequence[Write]) -> Node | None:
    """The target of the last plain assignment that every path to the use passes."""
    for write in reversed(writes):
        assignment = write.target.parent
        statement = assignment and assignment.parent
        is_plain = operator(assignment) == "=" and write.target.type in NAMES
        if is_plain and statement and statement.end_byte <= use.start_byte:
            block = statement.parent
            if block and block.type in ("compound_statement", "case_statement") and contains(block, use):
                return write.target
    return None


def _reaching(use: Node, first: list[Write], later: list[Write]) -> list[Write]:
    """Of a function's writes, those before the use or in a loop with it, back to the last that always runs."""
    later = sorted(later, key=lambda write: write.target.start_byte)
    if latest := _overwriting(use, later):
        first, later = [], [write for write in later if write.target.start_byte >= latest.start_byte]
    loops = [outer for outer in ancestors(use) if outer.type in LOOPS and not (latest and contains(outer, latest))]
    until = loops[-1].end_byte if loops else use.start_byte
    return first + [write for write in later if (write.target.parent or write.target).end_byte <= until]
