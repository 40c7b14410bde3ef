"""Groups files into units of work, and spreads many of them over processes."""

from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from typing import NamedTuple, TypeVar

from bot.change.snapshot import Snapshot
from bot.errors import LimitError, UnreadableError
from bot.operators.layout import Role, operator_root, role_of
from bot.operators.operator import Operator
from bot.runtime import run_task
from bot.syntax.codebase import Codebase
from bot.syntax.languages import language_of

Result = TypeVar("Result")

# Fewer are done before a second process would have started, unless they make operators run.
_FILES_WORTH_FORKING = 12
_OPERATORS_WORTH_READING = 8
_OPERATORS_ON_A_FULL_BUDGET = 3
_ROLES_THAT_RUN: tuple[Role, ...] = ("definition", "tiling", "infershape", "host", "kernel")


class Unit(NamedTuple):
    """The files of one operator, or one file that belongs to none."""

    root: str | None
    paths: tuple[str, ...]


def units_of(snapshot: Snapshot, paths: Iterable[str]) -> list[Unit]:
    by_root: dict[str | None, list[str]] = {}
    for path in paths:
        by_root.setdefault(operator_root(snapshot, path), []).append(path)
    loose = by_root.pop(None, [])
    return [Unit(root, tuple(inside)) for root, inside in by_root.items()] + [Unit(None, (path,)) for path in loose]


def files_read(snapshot: Snapshot, unit: Unit) -> list[str]:
    """Its own files, and the rest of its operator but for the tests."""
    inside = () if unit.root is None else snapshot.files(unit.root)
    return [*unit.paths, *(path for path in inside if role_of(path, unit.root) != "test")]


def budget_shares(units: Iterable[Unit]) -> int:
    """It grows by doubling, so that one more operator in a later push seldom changes the others' share."""
    operators = sum(map(_may_run, units))
    return 1 << (max(operators - 1, 0) // _OPERATORS_ON_A_FULL_BUDGET).bit_length()


def map_units(work: Callable[[Unit], Result], units: Sequence[Unit], jobs: int, code: Codebase) -> list[Result]:
    def afresh(unit: Unit) -> Result:
        return run_task(lambda: work(unit))

    slow = [unit for unit in units if unit.root is not None and _may_run(unit)]
    is_little = len(slow) < 2 and sum(len(unit.paths) for unit in units) < _FILES_WORTH_FORKING
    if jobs < 2 or len(units) < 2 or is_little:
        return [afresh(unit) for unit in units]
    from bot.review.relay import relayed

    # A large operator that started last would leave the other processes idle.
    if len(slow) > jobs:
        measure = _size_with_headers if len(slow) <= _OPERATORS_WORTH_READING else _number_of_files
        slow.sort(key=lambda unit: -measure(unit, code))
    in_turn = list(dict.fromkeys([*slow, *units]))
    results = dict(zip(in_turn, relayed(afresh, in_turn, jobs), strict=True))
    return [results[unit] for unit in units]


def _may_run(unit: Unit) -> bool:
    return any(role_of(path, unit.root) in _ROLES_THAT_RUN for path in unit.paths)


def _number_of_files(unit: Unit, code: Codebase) -> int:
    return len(Operator(code, unit.root or "").files(*_ROLES_THAT_RUN))


def _size_with_headers(unit: Unit, code: Codebase) -> int:
    """A small operator may be built on the code of large ones. The workers inherit what this reads."""
    reached: set[str] = set()
    for path in Operator(code, unit.root or "").files(*_ROLES_THAT_RUN):
        if language_of(path) == "cpp":
            with suppress(LimitError, UnreadableError):
                reached.update(code.include_closure(path))
    return sum(len(code.outline(path).code) for path in reached)
