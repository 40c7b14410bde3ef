"""Which tiling struct the host registers or fills, and which the kernel reads."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from bot.operators.dispatch import KEY_VARIABLE, Dispatch
from bot.operators.host_keys import tiled_types
from bot.operators.kernel_entries import defined_types, line_at, tiling_files
from bot.operators.operator import Operator, operator_fact
from bot.syntax.codebase import Codebase, per_codebase
from bot.syntax.declarations import Class
from bot.syntax.nodes import arguments, compact, line

_NAME = r"(?:\w*::)*(\w+)"
_HOST_REGISTRATION = re.compile(rf"\bREGISTER_TILING_DATA_CLASS\s*\(\s*([\w#]+?)(?:_(\d+))?\s*,\s*{_NAME}")
_KERNEL_REGISTRATION = re.compile(rf'\bREGISTER_TILING_FOR_TILINGKEY\s*\(\s*"([^"]*)"\s*,\s*{_NAME}')
_KEY_CONDITION = re.compile(rf"\s*{KEY_VARIABLE}\s*==\s*(\d+)[UL]*\s*")
_KERNEL_DEFAULT = re.compile(rf"\bREGISTER_TILING_DEFAULT\s*\(\s*{_NAME}")
_FILLED = re.compile(rf"\bGetTilingData\s*<\s*{_NAME}\s*>")
_READERS = ("GET_TILING_DATA_WITH_STRUCT", "GET_TILING_DATA_PTR_WITH_STRUCT")
_NAMED_IN_KERNEL = re.compile(
    rf"\b(?:GET_TILING_DATA_\w+|REGISTER_TILING_DEFAULT|ASCENDC_TPL_TILING_STRUCT_SEL)\s*\(\s*{_NAME}"
)
_DEEPEST_STRUCT = 8


class StructUse(NamedTuple):
    name: str
    path: str
    line: int


class Registry(NamedTuple):
    """The struct that sizes the tiling buffer for each key."""

    default: StructUse | None
    by_key: dict[int, StructUse]


class Member(NamedTuple):
    name: str
    type: str


class Layout(NamedTuple):
    """A struct's members in order, with those of nested structs and bases in place."""

    struct: Class
    members: list[Member]

    def first_difference(self, read: "Layout") -> tuple[Member | None, Member] | None:
        """The member that is written where another is read. Reading only the start of a struct is no difference."""
        for position, member in enumerate(read.members):
            written = self.members[position] if position < len(self.members) else None
            if written != member:
                return written, member
        return None


def registry_for(operator: Operator, dispatch: Dispatch) -> Registry | None:
    """A kernel registers plain structs itself. None where the keys of registrations are not literal."""
    code, path = operator.code, dispatch.entry_path
    defaults = [
        use for use, _ in _matches(code, code.include_closure(path), "REGISTER_TILING_DEFAULT", _KERNEL_DEFAULT)
    ]
    on_host = _host_registry(operator)
    if not defaults:
        return on_host
    # One entry file may serve an older generation too, whose structs the host registers.
    by_key = dict(on_host.by_key) if on_host else {}
    for use, match in _matches(code, [path], "REGISTER_TILING_FOR_TILINGKEY", _KERNEL_REGISTRATION):
        conditions = [_KEY_CONDITION.fullmatch(part) for part in match[1].split("||")]
        if not all(conditions):
            return None
        by_key.update({int(condition[1]): use for condition in conditions if condition})
    return Registry(defaults[0], by_key) if len({use.name for use in defaults}) == 1 else None


def struct_read_for(dispatch: Dispatch, key: int) -> StructUse | None:
    """The one struct that the branches of a key name."""
    uses = [
        StructUse(compact(arguments(call)[0]).rpartition("::")[2], branch.path, line(call))
        for branch in dispatch.branches(key)
        for call in dispatch.code.cpp(branch.path).calls(*_READERS)
        if arguments(call) and branch.start <= line(call) <= branch.end
    ]
    return uses[0] if len({use.name for use in uses}) == 1 else None


def structs_named_in(dispatch: Dispatch) -> list[StructUse]:
    """Every struct that a kernel registers or reads."""
    code, paths = dispatch.code, dispatch.code.include_closure(dispatch.entry_path)
    patterns = (_NAMED_IN_KERNEL, _KERNEL_REGISTRATION)
    return [use for pattern in patterns for use, _ in _matches(code, paths, "_TILING_", pattern)]


def structs_filled_in(code: Codebase, path: str) -> list[StructUse]:
    """The plain structs that a host file lays over the tiling buffer."""
    return [use for use, _ in _matches(code, [path], "GetTilingData", _FILLED)]


def layout_of(operator: Operator, use: StructUse) -> Layout | None:
    """The build generates a kernel's struct from the host's `BEGIN_TILING_DATA_DEF`, so that is looked for too."""
    code = operator.code
    hosts = (path for path in tiling_files(operator) if use.name in code.outline(path).words)
    found = next(filter(None, (code.class_named(path, use.name) for path in (use.path, *hosts))), None)
    return Layout(found, _members(code, found, _DEEPEST_STRUCT)) if found else None


@per_codebase
def _members(code: Codebase, struct: Class, depth: int) -> list[Member]:
    def nested(type_name: str) -> list[Member]:
        inner = code.class_named(struct.file.path, type_name) if depth and not type_name.endswith("_t") else None
        return _members(code, inner, depth - 1) if inner else []

    members = [member for base in struct.bases for member in nested(base)]
    for variable in struct.fields:
        if not variable.is_const:
            extents = "".join(f"[{size and code.constant(struct.file.path, size)}]" for size in variable.extents)
            spelling = variable.type.rpartition("::")[2] + extents
            members += (not extents and nested(variable.type)) or [Member(variable.name, spelling)]
    return members


@operator_fact
def _host_registry(operator: Operator) -> Registry | None:
    code, types = operator.code, {found.name for found in defined_types(operator)} or tiled_types(operator)
    paths = dict.fromkeys(header for path in tiling_files(operator) for header in code.include_closure(path))
    found = list(_matches(code, list(paths), "REGISTER_TILING_DATA_CLASS", _HOST_REGISTRATION))
    if len(types) != 1 or any("#" in match[1] for _, match in found):
        return None
    own = [(match[2], use) for use, match in found if match[1] in types]
    defaults = [use for key, use in own if not key]
    if len({use.name for use in defaults}) > 1:
        return None
    return Registry(next(iter(defaults), None), {int(key): use for key, use in own if key})


def _matches(
    code: Codebase, paths: list[str], word: str, pattern: re.Pattern[str]
) -> Iterator[tuple[StructUse, re.Match[str]]]:
    """The struct's name is the last group of each pattern."""
    for path in paths:
        source = code.outline(path).code
        if word in source:
            for match in pattern.finditer(source):
                yield StructUse(match[pattern.groups], path, line_at(source, match.start())), match
