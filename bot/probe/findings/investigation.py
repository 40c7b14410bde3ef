"""Runs one tiling entry on all its inputs."""

from functools import cached_property
from itertools import chain, takewhile, zip_longest
from typing import NamedTuple

from bot.operators.layout import operator_root, role_of
from bot.operators.operator import Operator, operator_fact
from bot.probe.cpp.machine import Place
from bot.probe.entries import MAX_OPERATOR_STEPS, TilingEntry, tiling_entries
from bot.probe.findings.troubles import Trouble, is_paired, troubles
from bot.probe.findings.wording import where, why_uncertain
from bot.probe.inputs.baselines import Baselines, baselines
from bot.probe.inputs.boundaries import Probe, probes
from bot.probe.inputs.unit_tests import UnitTest, tests_of
from bot.probe.outcome import Outcome
from bot.text import Text

_MAX_USERS = 6


class Trial(NamedTuple):
    probe: Probe
    outcome: Outcome
    troubles: list[Trouble]


class Failure(NamedTuple):
    """One trouble, and the input that led to it."""

    probe: Probe
    trouble: Trouble


class Investigation:
    def __init__(self, entry: TilingEntry) -> None:
        self.entry = entry

    @cached_property
    def baselines(self) -> Baselines:
        return baselines(self.entry)

    @cached_property
    def trials(self) -> list[Trial]:
        trials = []
        for probe in probes(self.entry, self.baselines.accepted):
            if self.entry.is_spent and probe.boundary != "ordinary":
                break
            trials.append(self.attempt(probe))
        return trials

    def attempt(self, probe: Probe) -> Trial:
        outcome = self.entry.run(probe.case)
        found = troubles(self.entry, probe, outcome)
        return Trial(
            probe, outcome, [trouble for trouble in found if trouble.kind != "key" or self._knows_kernel(probe)]
        )

    def _knows_kernel(self, probe: Probe) -> bool:
        same_chip = (found for found in self.baselines.accepted if found.case.chip == probe.case.chip)
        return any(is_paired(self.entry, baseline.outcome) for baseline in same_chip)

    @cached_property
    def failures(self) -> list[Failure]:
        """Where a file divides by zero on a boundary, its launching no blocks there has the same cause."""
        found = [Failure(trial.probe, trouble) for trial in self.trials for trouble in trial.troubles]
        dividing = {(probe.boundary, trouble.place.path) for probe, trouble in found if trouble.kind == "division"}
        return [
            Failure(probe, trouble)
            for probe, trouble in found
            if trouble.kind != "no blocks" or (probe.boundary, trouble.place.path) not in dividing
        ]

    @cached_property
    def contradicted_test(self) -> UnitTest | None:
        """A test whose expectation the interpreter does not meet. Its model of this operator is then not trusted."""
        limit = self.entry.steps + MAX_OPERATOR_STEPS
        affordable = takewhile(lambda _: self.entry.steps < limit, tests_of(self.entry))
        return next((test for test in affordable if test.is_contradicted_by(test.replay(self.entry))), None)

    @cached_property
    def obstacle(self) -> Text | None:
        """Why nothing can be proved about this entry."""
        accepted, refused = self.baselines.accepted, self.baselines.refused
        if not any(baseline.outcome.is_certain for baseline in accepted):
            outcomes = [baseline.outcome for baseline in accepted or refused]
            return _explained(min(outcomes, key=lambda outcome: outcome.status == "rejected", default=None))
        return self.mistrust

    @property
    def mistrust(self) -> Text | None:
        if test := self.contradicted_test:
            place = where(Place(test.path, test.line, ""))
            return Text(
                f"the interpreter does not reproduce the unit test at {place}",
                f"解释执行的结果与单元测试 {place} 的预期不一致",
            )
        return None


def _explained(outcome: Outcome | None) -> Text:
    if outcome is None:
        return Text("there is no unit test or definition to take an input from", "没有可提供输入的单元测试或算子定义")
    if outcome.is_certain:
        return Text("no input was found that it accepts", "未找到它能接受的输入")
    return why_uncertain(outcome)


@operator_fact
def investigations(operator: Operator) -> list[Investigation]:
    """Tiling code that only other operators register is run through a few of them."""
    entries = tiling_entries(operator) or [entry for user in _users(operator) for entry in tiling_entries(user)]
    return [Investigation(entry) for entry in entries]


def _users(shared: Operator) -> list[Operator]:
    """Neighbours that include one of its tiling headers: one for each header first."""
    snapshot = shared.code.snapshot
    headers = [path for path in shared.files("tiling") if path.endswith(".h") and "/op_host/" in path]
    included = [path.rpartition("/")[2] for path in headers]
    matches = snapshot.search(included, [shared.root.rpartition("/")[0]]) if included and shared.root else []
    by_header: dict[str, list[str]] = {}
    for match in matches:
        root = operator_root(snapshot, match.path)
        if root and root != shared.root and role_of(match.path, root) == "tiling":
            for header in set(headers).intersection(shared.code.includes(match.path)):
                by_header.setdefault(header, []).append(root)
    in_turn = chain.from_iterable(zip_longest(*(roots for _, roots in sorted(by_header.items()))))
    roots = list(dict.fromkeys(filter(None, in_turn)))[:_MAX_USERS]
    return [Operator(shared.code, root, shared.settings) for root in roots]
