"""Runs one tiling entry on all its inputs."""

from collections.abc import Collection, Iterable
from functools import cached_property
from typing import NamedTuple

from bot.cpp.machine import Place
from bot.operators.operator import Operator, operator_fact
from bot.probe.entries import TilingEntry, tiling_entries
from bot.probe.findings.troubles import Judge, Kind, Trouble
from bot.probe.findings.wording import where, why_refused, why_uncertain
from bot.probe.inputs.baselines import Baselines, baselines
from bot.probe.inputs.probes import Probe
from bot.probe.inputs.search import SCAN, Effort, Search
from bot.probe.inputs.unit_tests import UnitTest, replays
from bot.probe.neighbours import including
from bot.probe.outcome import Outcome, lines_of
from bot.report import SourceLine
from bot.text import Text

MAX_BORROWED_ENTRIES = 6


class Trial(NamedTuple):
    probe: Probe
    outcome: Outcome
    troubles: list[Trouble]


class Failure(NamedTuple):
    """One trouble, and the input that led to it."""

    probe: Probe
    trouble: Trouble


class Investigation:
    def __init__(
        self,
        entry: TilingEntry,
        effort: Effort = SCAN,
        targets: Collection[SourceLine] = (),
        more: Iterable[Probe] = (),
    ) -> None:
        """The search aims at `targets`. `more` are inputs to run besides its own."""
        self.entry = entry
        self.targets = targets
        self._search = Search(entry, effort, targets)
        self._more = more

    @cached_property
    def baselines(self) -> Baselines:
        return self.entry.program.once(Baselines, lambda: baselines(self.entry))

    @cached_property
    def trials(self) -> list[Trial]:
        trials = {
            probe.case: self._judged(probe, outcome) for probe, outcome in self._search.run(self.baselines.accepted)
        }
        for probe in self._more:
            if probe.case not in trials:
                trials[probe.case] = self.attempt(probe)
        return list(trials.values())

    @property
    def is_exhausted(self) -> bool:
        """Whether the budget left inputs untried."""
        return bool(self.trials) and self._search.is_exhausted

    @property
    def has_leads(self) -> bool:
        """Whether some of those were aimed at the targets."""
        return bool(self.trials) and self._search.has_leads

    @property
    def uninferred(self) -> list[Probe]:
        return self._search.uninferred if self.trials else []

    def attempt(self, probe: Probe) -> Trial:
        return self._judged(probe, self.entry.run(probe.case))

    def _judged(self, probe: Probe, outcome: Outcome) -> Trial:
        return Trial(probe, outcome, self._judge.troubles(probe, outcome))

    @cached_property
    def _judge(self) -> Judge:
        return Judge(self.entry, self.baselines.accepted)

    @cached_property
    def lines(self) -> set[SourceLine]:
        """Those that some run executed."""
        statements = (trial.outcome.trace.statements for trial in self.trials)
        return lines_of(self.entry.parsing.statements.union(*statements))

    def reaching(self, line: SourceLine) -> list[Trial]:
        """The inputs on which a line runs: legal ones first, then those that fail there, and then the plainest."""

        def order(trial: Trial) -> tuple[bool, bool, bool, bool, int]:
            probe, outcome, troubles = trial
            fails = any(trouble.place[:2] == line for trouble in troubles)
            return not probe.is_legal, not fails, not outcome.is_accepted, probe.boundary != "ordinary", probe.case.size

        return sorted((trial for trial in self.trials if line in trial.outcome.trace.lines()), key=order)

    def cleared_of(self, kind: Kind) -> set[SourceLine]:
        """The lines that ran on inputs made to cause this kind of trouble, and never had it."""
        boundary = "huge" if kind == "overflow" else "empty"
        if self.obstacle or not any(trial.probe.boundary == boundary for trial in self.trials):
            return set()
        runs = [outcome for probe, outcome, _ in self.trials if outcome.is_certain and probe.boundary == boundary]
        doubts = [trouble.place for trial in self.trials for trouble in trial.troubles]
        doubts += [wrap.place for outcome in runs for wrap in outcome.wraps]
        statements = {site for outcome in runs for site in outcome.trace.statements}
        return lines_of(statements) - {SourceLine(place.path, place.line) for place in doubts}

    @cached_property
    def all_failures(self) -> list[Failure]:
        """Where a file divides by zero on a boundary, its launching no blocks there has the same cause."""
        found = [Failure(trial.probe, trouble) for trial in self.trials for trouble in trial.troubles]
        dividing = {(probe.boundary, trouble.place.path) for probe, trouble in found if trouble.kind == "division"}
        return [
            Failure(probe, trouble)
            for probe, trouble in found
            if trouble.kind != "no blocks" or (probe.boundary, trouble.place.path) not in dividing
        ]

    @cached_property
    def failures(self) -> list[Failure]:
        """Those that count without a base to compare with."""
        return list(filter(self.counts, self.all_failures))

    def counts(self, failure: Failure) -> bool:
        probe, trouble = failure
        if trouble.kind == "crash":
            return probe.is_legal and trouble.is_plain
        # The other inputs seldom matter to a division by an empty size, but they do to a launch.
        return self.is_fair(probe) and (probe.is_legal or probe.baseline.is_legal or trouble.kind == "division")

    def is_fair(self, probe: Probe) -> bool:
        """A legal input has to work. One that is a number away from an ordinary one has at least to be refused."""
        # Emptying a later input alone may leave it at odds with the first.
        if probe.boundary == "empty" and any(first.size for first in probe.case.data_inputs[:1]):
            return probe.is_legal
        is_near = probe.baseline.is_legal or any(usual.case == probe.baseline.case for usual in self.baselines.accepted)
        return probe.is_legal or (is_near and probe.boundary in ("empty", "zero attribute", "huge attribute"))

    @cached_property
    def contradicted_tests(self) -> list[UnitTest]:
        return [test for test, outcome in replays(self.entry) if test.is_contradicted_by(outcome)]

    @cached_property
    def mistrust(self) -> Text | None:
        """A test may be out of date. If no more of them come out right than wrong, the interpreter is not trusted."""
        wrong = self.contradicted_tests
        passing = sum(bool(test.recorded.succeeds) and outcome.is_certain for test, outcome in replays(self.entry))
        if wrong and 2 * len(wrong) >= passing:
            place = where(Place(wrong[0].path, wrong[0].line, ""))
            return Text(
                f"the interpreter does not reproduce the unit test at {place}",
                f"解释执行的结果与单元测试 {place} 的预期不一致",
            )
        return None

    @cached_property
    def obstacle(self) -> Text | None:
        """Why nothing can be proved about this entry."""
        accepted, refused = self.baselines.accepted, self.baselines.refused
        if not any(trial.outcome.is_accepted for trial in self.trials):
            return _explained(next((baseline.outcome for baseline in accepted or refused), None))
        return self.mistrust


def _explained(outcome: Outcome | None) -> Text:
    if outcome is None:
        return Text("there is no unit test or definition to take an input from", "没有可提供输入的单元测试或算子定义")
    if not outcome.is_certain:
        return why_uncertain(outcome)
    cause = why_refused(outcome)
    return Text(f"no input was found that it accepts ({cause.en})", f"未找到它能接受的输入（{cause.zh}）")


def probed_entries(operator: Operator) -> list[TilingEntry]:
    return _chosen_entries(operator)[0]


def entries_left_out(operator: Operator) -> int:
    """How many more operators use the tiling code in this folder than are run through it."""
    return _chosen_entries(operator)[1]


@operator_fact
def _chosen_entries(operator: Operator) -> tuple[list[TilingEntry], int]:
    """Tiling code that serves other operators is run through a few of them. They also run it for themselves."""
    entries = tiling_entries(operator)
    own = [entry for entry in entries if entry.operator is operator]
    borrowed = [entry for entry in entries if entry.operator is not operator]
    users = [] if entries else including(operator)
    borrowed += [entry for user in users[:MAX_BORROWED_ENTRIES] for entry in tiling_entries(user)]
    # Entries that share their tiling function differ less than others.
    by_function = {entry.function_name: entry for entry in reversed(borrowed)}
    ranked = list(dict.fromkeys([*reversed(by_function.values()), *borrowed]))
    left_out = len(ranked[MAX_BORROWED_ENTRIES:]) + len(users[MAX_BORROWED_ENTRIES:])
    return [*own, *ranked[:MAX_BORROWED_ENTRIES]], left_out


@operator_fact
def investigations(operator: Operator) -> list[Investigation]:
    entries = probed_entries(operator)
    return [Investigation(entry, SCAN.shared_by(len(entries), operator.shares)) for entry in entries]
