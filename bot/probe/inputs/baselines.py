"""Ordinary inputs that an operator accepts. Every boundary input is one change away from one of these."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from bot.probe.case import Case, Tensor
from bot.probe.chips import Chip
from bot.probe.entries import TilingEntry
from bot.probe.inputs.invented import dtype_rows, invented_cases, ports_on, with_dtypes
from bot.probe.inputs.reshaping import inferred
from bot.probe.inputs.unit_tests import tests_of
from bot.probe.outcome import Outcome
from bot.probe.sdk.enums import DTYPE_BITS

_MAX_TRIED = 12
_MAX_FROM_TESTS = 4
_MAX_OTHER_DTYPES = 3
_PRIVATE_FORMATS = ("FRACTAL", "NC1", "NDC1")


class Baseline(NamedTuple):
    case: Case
    outcome: Outcome
    is_tested: bool
    """Whether its shapes come from a unit test."""


@dataclass
class Baselines:
    accepted: list[Baseline] = field(default_factory=list)
    refused: list[Baseline] = field(default_factory=list)


def family(dtype: str) -> tuple[bool, int]:
    """Dtypes of one kind and width nearly always share their tiling."""
    return "FLOAT" in dtype or dtype in ("BF16", "DOUBLE"), DTYPE_BITS.get(dtype, 0)


def baselines(entry: TilingEntry) -> Baselines:
    found = Baselines()
    tested = [
        test.recorded.case
        for test in tests_of(entry)
        if test.recorded.succeeds is not False and _is_ordinary(test.recorded.case)
    ]
    for chip in entry.chips:
        accepted = _distinct(_accepted(entry, _on_chip(entry, tested, chip), found, is_tested=True))
        if not accepted:
            guesses = (case for guess in invented_cases(entry, chip) if (case := inferred(entry, guess)))
            accepted = _best_understood(_accepted(entry, guesses, found, is_tested=False))
        if accepted:
            others = _other_dtypes(entry, accepted)
            accepted += _accepted(entry, others, found, accepted[0].is_tested)
        found.accepted += accepted
    return found


def _is_ordinary(case: Case) -> bool:
    """Tests also use empty and dynamic shapes, which leave no boundary to move to."""
    tensors = (*case.data_inputs, *case.outputs)
    return all(size > 0 for tensor in tensors for size in tensor.shape)


def _on_chip(entry: TilingEntry, cases: list[Case], chip: Chip) -> list[Case]:
    """The tests' cases, moved to the chip's profile and kept to its dtypes. Its own generation's, if there are any."""
    rows = dtype_rows(ports_on(entry.signature, chip)) if entry.signature else []
    allowed = {dtype for row in rows for dtype in row}
    own = [case for case in cases if case.chip.is_register_based == chip.is_register_based]
    moved = (
        replace(case, chip=chip, inputs=_plain(case.inputs), outputs=_plain(case.outputs))
        for case in own or cases
        if not allowed or case.dtype in allowed
    )
    return list(dict.fromkeys(moved))[:_MAX_TRIED]


def _plain(tensors: tuple[Tensor, ...]) -> tuple[Tensor, ...]:
    """Outside the private formats, an original shape that differs is a slip in the test."""
    return tuple(
        tensor if tensor.format.startswith(_PRIVATE_FORMATS) else tensor._replace(origin=None) for tensor in tensors
    )


def _accepted(entry: TilingEntry, cases: Iterable[Case], found: Baselines, is_tested: bool) -> Iterator[Baseline]:
    for case in cases:
        if entry.is_spent:
            return
        baseline = Baseline(case, entry.run(case), is_tested)
        if baseline.outcome.status == "ran":
            yield baseline
        else:
            found.refused.append(baseline)


def _distinct(accepted: Iterable[Baseline]) -> list[Baseline]:
    """One for each key, then one for each rank, preferring runs that guessed nothing."""
    by_key: dict[object, Baseline] = {}
    by_rank: dict[object, Baseline] = {}
    for baseline in sorted(accepted, key=lambda baseline: not baseline.outcome.is_certain):
        by_key.setdefault(baseline.outcome.key.number, baseline)
        by_rank.setdefault(tuple(len(tensor.shape) for tensor in baseline.case.inputs), baseline)
    by_case = {baseline.case: baseline for baseline in (*by_key.values(), *by_rank.values())}
    return list(by_case.values())[:_MAX_FROM_TESTS]


def _best_understood(accepted: Iterable[Baseline]) -> list[Baseline]:
    """Tiling seldom checks the rank that it relies on, but reading past it leaves unknown values in the result."""
    best: list[Baseline] = []
    for baseline in accepted:
        if baseline.outcome.is_concrete and None not in baseline.outcome.data.values():
            return [baseline]
        if not best or baseline.outcome.is_concrete > best[0].outcome.is_concrete:
            best = [baseline]
    return best


def _other_dtypes(entry: TilingEntry, accepted: list[Baseline]) -> list[Case]:
    """The first baseline in each dtype family that the definition allows and no baseline has yet."""
    if entry.signature is None:
        return []
    first = accepted[0].case
    ports = ports_on(entry.signature, first.chip)
    by_family: dict[tuple[bool, int], Case] = {}
    for row in dtype_rows(ports):
        if case := with_dtypes(first, row, ports):
            by_family.setdefault(family(case.dtype), case)
    covered = {family(baseline.case.dtype) for baseline in accepted}
    missing = [case for kind, case in by_family.items() if kind not in covered]
    is_real = family(first.dtype)[0]
    missing.sort(key=lambda case: (family(case.dtype)[0] == is_real, family(case.dtype)[1] != 32))
    return missing[:_MAX_OTHER_DTYPES]
