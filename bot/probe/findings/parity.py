"""Compares sibling paths, such as the integer and the floating-point tiling, on the same boundary."""

from typing import NamedTuple

from bot.probe.cpp.machine import Place
from bot.probe.findings.investigation import Trial
from bot.probe.findings.witness import Witness, special_branch
from bot.probe.inputs.baselines import family
from bot.probe.inputs.boundaries import Probe


class Sibling(NamedTuple):
    """A path that survives the boundary, and the test with which it does."""

    trial: Trial
    guard: Place


def are_siblings(first: Probe, second: Probe) -> bool:
    """The same boundary, reached through another dtype, template or chip."""

    def path(probe: Probe) -> object:
        return family(probe.case.dtype), probe.baseline.outcome.key.number, probe.case.chip

    return first.boundary == second.boundary and path(first) != path(second)


def surviving_sibling(witness: Witness) -> Sibling | None:
    """A sibling that has a branch of its own for the input on which the witness's path fails."""
    entry, probe = witness.entry, witness.probe
    if probe.boundary not in ("empty", "scalar"):
        return None
    survivors = [
        trial
        for trial in witness.investigation.trials
        if are_siblings(probe, trial.probe)
        and trial.outcome.status == "ran"
        and trial.outcome.is_certain
        and _zeros(trial.probe) == _zeros(probe)
        and all(trouble.kind not in (witness.trouble.kind, "no blocks") for trouble in trial.troubles)
    ]
    for trial in survivors[:3]:
        guard = special_branch(entry, trial.probe, entry.run(trial.probe.case, tracing=True))
        if guard and guard not in witness.outcome.branches:
            return Sibling(trial, guard)
    return None


def _zeros(probe: Probe) -> list[list[bool]]:
    return [[size == 0 for size in tensor.shape] for tensor in probe.case.inputs]
