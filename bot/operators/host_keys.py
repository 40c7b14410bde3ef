"""Where the host sets a tiling key, and which constants it can be made from."""

import re
from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple

from tree_sitter import Node

from bot.operators.dispatch import Dispatch
from bot.operators.kernel_entries import entry_files_for, tiling_files
from bot.operators.key_values import Choice, KeyTracer, Origin
from bot.operators.operator import Operator, operator_fact
from bot.syntax.cpp import CppFile
from bot.syntax.nodes import arguments, line, receiver, text

_KEY_MAKERS = {"GET_TPL_TILING_KEY": 0, "ASCENDC_TPL_SEL_PARAM": 1}
"""Each with the position of its first key argument."""
_REGISTERED_TYPE = re.compile(r"\bIMPL_OP_OPTILING\s*\(\s*(\w+)")


class KeySetting(NamedTuple):
    """A `SetTilingKey` call, or a `return` of the `GetTilingKey` that the framework's base class calls."""

    path: str
    line: int
    choices: list[Choice]

    @property
    def keys(self) -> set[int]:
        """The resolved values, without placeholders."""
        return {choice.value for choice in self.choices if choice.value is not None and choice.origins}

    def may_set(self, key: int) -> bool:
        return any(choice.value in (key, None) for choice in self.choices)

    def place_of(self, key: int) -> tuple[str, int]:
        """Where a key is chosen, if one constant spells it; otherwise where it is set."""
        origins = (choice.origins for choice in self.choices if choice.value == key and len(choice.origins) == 1)
        return next(((origin.file.path, origin.line) for (origin,) in origins), (self.path, self.line))


class TemplatedKey(NamedTuple):
    """A `GET_TPL_TILING_KEY` or `ASCENDC_TPL_SEL_PARAM` call."""

    path: str
    line: int
    arguments: list[list[Choice]]

    def origins_of(self, given: list[int | None]) -> set[Origin]:
        """The constants behind the arguments that are given."""
        pairs = zip(self.arguments, given, strict=True)
        return {origin for choices, value in pairs if value is not None for _, origins in choices for origin in origins}

    def is_beside(self, origin: Origin) -> bool:
        """Whether a constant is chosen in the function that makes the key."""
        function = origin.file.function_at(origin.node)
        return (
            origin.file.path == self.path and function is not None and function.line <= self.line <= function.end_line
        )

    def cases(self) -> Iterator[tuple[Origin, list[int | None]]]:
        """Each constant that is passed as it is, with all arguments as far as they are certain in that case."""
        for position, choices in enumerate(self.arguments):
            for origin in (origin for value, origins in choices for origin in origins if origin.value == value):
                known = [_only_value(others, origin) for others in self.arguments]
                yield origin, [*known[:position], origin.value, *known[position + 1 :]]


@operator_fact
def key_settings(operator: Operator) -> list[KeySetting]:
    return [
        KeySetting(file.path, line(key), _tracer(operator, file.path).key_choices(file, key))
        for file in _files(operator, ("SetTilingKey", "GetTilingKey"))
        for key in _set_keys(file)
    ]


def settings_for(operator: Operator, dispatch: Dispatch) -> list[KeySetting]:
    """Those that may launch a kernel."""
    settings = key_settings(operator)
    return [setting for setting in settings if dispatch.entry_path in entry_files_for(operator, setting.path)]


@operator_fact
def templated_keys(operator: Operator) -> list[TemplatedKey]:
    found = []
    for file in _files(operator, _KEY_MAKERS):
        tracer = _tracer(operator, file.path)
        for maker, first in _KEY_MAKERS.items():
            for call in file.calls(maker):
                traced = [tracer.choices(file, argument) for argument in arguments(call)[first:]]
                found.append(TemplatedKey(file.path, line(call), traced))
    return found


@operator_fact
def tiled_types(operator: Operator) -> set[str]:
    """The operator types whose tiling is in this folder. Those after the first have their kernels elsewhere."""
    sources = (operator.code.outline(path).code for path in tiling_files(operator))
    return {name for source in sources for name in _REGISTERED_TYPE.findall(source)}


def always_rejected(choices: list[Choice], is_rejected: Callable[[int], bool]) -> dict[Origin, list[int]]:
    """The constants that lead only to rejected keys, each with those keys. A shared summand is left out."""
    keys: dict[Origin, set[int | None]] = {}
    for choice in choices:
        for origin in choice.origins:
            keys.setdefault(origin, set()).add(choice.value)
    return {
        origin: sorted(key for key in found if key is not None)
        for origin, found in sorted(keys.items(), key=lambda item: (item[0].file.path, item[0].node.start_byte))
        if all(key is not None and is_rejected(key) for key in found)
    }


def _files(operator: Operator, words: Iterable[str]) -> Iterator[CppFile]:
    code = operator.code
    return (code.cpp(path) for path in tiling_files(operator) if not code.outline(path).words.isdisjoint(words))


def _tracer(operator: Operator, path: str) -> KeyTracer:
    kernels = entry_files_for(operator, path)
    same_generation = [other for other in tiling_files(operator) if entry_files_for(operator, other) == kernels]
    return KeyTracer(operator.code, same_generation)


def _set_keys(file: CppFile) -> Iterator[Node]:
    for call in file.calls("SetTilingKey"):
        if len(arguments(call)) == 1 and re.search(r"(?i)context|ctx", text(receiver(call))):
            yield arguments(call)[0]
    for function in file.functions:
        if function.name == "GetTilingKey" and function.owner and text(function.declarator).count("const"):
            for statement in function.nodes("return_statement"):
                yield from statement.named_children


def _only_value(choices: list[Choice], beside: Origin) -> int | None:
    """An argument's one value, or the one that the same block gives it."""
    block = _block(beside.node)
    together = [choice for choice in choices if any(_block(origin.node) == block for origin in choice.origins)]
    is_branch = block is not None and block.parent is not None and block.parent.type != "function_definition"
    values = {choice.value for choice in (together if together and is_branch else choices)}
    return values.pop() if len(values) == 1 else None


def _block(node: Node) -> Node | None:
    """The block whose statement assigns this very node."""
    assignment = node.parent
    statement = assignment.parent if assignment and assignment.type == "assignment_expression" else None
    return statement.parent if statement else None
