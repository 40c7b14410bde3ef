"""Which inputs are the most unusual, judged by what the tiling did with them."""

from collections import Counter
from collections.abc import Iterator, Sequence
from math import fsum

from bot.probe.findings.investigation import Trial

_BITS_PER_MAGNITUDE = 3
_MAX_MAGNITUDE = 7


def heaviest(trials: Sequence[Trial]) -> list[Trial]:
    """For each key, the input that gives one core the most elements."""
    by_load = sorted(trials, key=lambda trial: trial.probe.case.size // (trial.outcome.blocks.number or 1))
    return list(reversed({_key(trial): trial for trial in by_load}.values()))


def extreme(trials: Sequence[Trial]) -> Iterator[Trial]:
    """Inputs that make each field of the tiling data largest: for each key, and then for each branch."""
    by_key: dict[object, list[int]] = {}
    by_branch: dict[object, list[int]] = {}
    for index, trial in enumerate(trials):
        by_key.setdefault(_key(trial), []).append(index)
        for branch in trial.outcome.trace.branches:
            by_branch.setdefault((_key(trial), branch), []).append(index)
    fields = [_fields(trial) for trial in trials]
    for groups in (by_key, by_branch):
        records = {holders for group in set(map(tuple, groups.values())) for holders in _record_holders(group, fields)}
        while records:
            votes = Counter(index for holders in records for index in holders)
            chosen = min(votes, key=lambda index: (-votes[index], index))
            records = {holders for holders in records if chosen not in holders}
            yield trials[chosen]


def _record_holders(group: Sequence[int], fields: Sequence[dict[str, int]]) -> Iterator[frozenset[int]]:
    for name in {name for index in group for name in fields[index]}:
        most = max(fields[index].get(name, 0) for index in group)
        yield frozenset(index for index in group if fields[index].get(name, 0) == most)


def rare(trials: Sequence[Trial]) -> Iterator[Trial]:
    """Each takes a branch, or gives a field a magnitude, that no earlier one did. The rarest first."""
    described = [(trial, _traits(trial)) for trial in trials]
    counts = Counter(trait for _, traits in described for trait in traits)
    seen: set[object] = set()
    # A plain sum rounds by the order of the set, which would break ties differently on each run.
    for trial, traits in sorted(described, key=lambda pair: -fsum(counts[trait] ** -2 for trait in pair[1])):
        if not traits <= seen:
            seen |= traits
            yield trial


def _key(trial: Trial) -> object:
    return trial.probe.case.chip.name, trial.outcome.key.number


def _fields(trial: Trial) -> dict[str, int]:
    fields: dict[str, int] = {}
    for name, number in trial.outcome.data.items():
        if "[" not in name and isinstance(number, int):
            fields[name] = number
    return fields


def _traits(trial: Trial) -> set[object]:
    key = _key(trial)
    magnitudes = ((key, name, _magnitude(number)) for name, number in _fields(trial).items())
    return {*((key, branch) for branch in trial.outcome.trace.branches), *magnitudes}


def _magnitude(number: int) -> int:
    return number if 0 <= number <= 1 else 2 + min(number.bit_length() // _BITS_PER_MAGNITUDE, _MAX_MAGNITUDE)
