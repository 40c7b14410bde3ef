"""Runs the base and the head of a change on the same inputs, to tell what the change broke and what it repaired."""

from collections.abc import Iterator
from functools import cached_property
from typing import NamedTuple, cast

from bot.operators.operator import Operator
from bot.probe.case import Case
from bot.probe.cpp.machine import Place
from bot.probe.findings.investigation import Failure, Investigation, Trial, investigations
from bot.probe.findings.parity import are_siblings
from bot.probe.findings.troubles import Kind, Trouble
from bot.probe.findings.witness import Witness, special_branch, witness_of, witnesses
from bot.probe.inputs.baselines import Baseline
from bot.probe.inputs.boundaries import Probe


class OneSidedFix(NamedTuple):
    repaired: Trial
    """At head."""
    repair: Place
    """A changed line that the repaired input now goes through."""
    left: Witness


class Comparison:
    def __init__(self, base: Operator, head: Investigation) -> None:
        self.head = head
        self._base = base
        self._attempts: dict[object, Trial | None] = {}

    @cached_property
    def before(self) -> Investigation | None:
        entry = self.head.entry
        alike = [found for found in investigations(self._base) if found.entry.op_type == entry.op_type]
        alike = [found for found in alike if set(found.entry.chips) & set(entry.chips)]
        return min(alike, key=lambda found: found.entry.path != entry.path, default=None)

    @cached_property
    def is_broken_by_change(self) -> bool:
        """Whether a unit test faults at head although the interpreter meets all of the base's."""
        test = self.head.contradicted_test
        if test is None or self.before is None or test.replay(self.head.entry).status != "fault":
            return False
        return self.before.contradicted_test is None and self._ran_before(test.recorded.case) is not None

    def _ran_before(self, case: Case) -> Baseline | None:
        outcome = self.before.entry.run(case) if self.before else None
        return Baseline(case, outcome, True) if outcome and outcome.status == "ran" else None

    def _at_base(self, probe: Probe) -> Trial | None:
        """None if the base has no such entry or chip."""
        if probe.case not in self._attempts:
            trial = None
            if self.before and probe.case.chip in self.before.entry.chips:
                usual = probe.baseline._replace(outcome=self.before.entry.run(probe.baseline.case))
                trial = self.before.attempt(probe._replace(baseline=usual))
            self._attempts[probe.case] = trial
        return self._attempts[probe.case]

    def introduced(self, kind: Kind) -> list[Witness]:
        failures = [
            failure for failure in (*self._broken_baselines(), *self.head.failures) if failure.trouble.kind == kind
        ]
        old = {failure.trouble.place for failure in failures if self._was_at_same_line(failure)}
        fresh = [failure for failure in failures if failure.trouble.place not in old and self._is_new(failure)]
        is_trusted = self.head.contradicted_test is None or self.is_broken_by_change
        return witnesses(self.head, fresh) if is_trusted else []

    def _broken_baselines(self) -> Iterator[Failure]:
        """Ordinary inputs that the base accepted and that now fault."""
        for refused in self.head.baselines.refused:
            if refused.outcome.division and (usual := self._ran_before(refused.case)):
                trial = self.head.attempt(Probe(refused.case, "ordinary", usual._replace(is_tested=refused.is_tested)))
                yield from (Failure(trial.probe, trouble) for trouble in trial.troubles)

    def _was_at_same_line(self, failure: Failure) -> bool:
        trial, trouble = self._at_base(failure.probe), failure.trouble
        found = trial.troubles if trial else []
        return any(
            (old.kind, old.place.code, old.subject) == (trouble.kind, trouble.place.code, trouble.subject)
            for old in found
        )

    def _is_new(self, failure: Failure) -> bool:
        trial = self._at_base(failure.probe)
        if trial and any(_is_alike(old, failure.trouble) for old in trial.troubles):
            return False
        if trial and trial.outcome.is_certain and not trial.troubles and trial.probe.baseline.outcome.status == "ran":
            return True
        # The base could not be run on this input, or failed earlier and so hid this: only changed lines count.
        causes = [failure.trouble.place]
        if failure.trouble.kind in ("key", "unset", "no blocks"):
            witness = witness_of(self.head, [failure])
            causes += filter(None, [witness.guard, *(step.place for step in witness.chain)])
        return any(map(self._is_changed, causes))

    def _is_changed(self, place: Place) -> bool:
        """Whether the line is nowhere in the base's version of its file, or of the operator if the file is new."""
        head, base = self.head.entry.operator.code.snapshot, self._base.code.snapshot
        if not head.exists(place.path):
            return False
        paths = [place.path] if base.exists(place.path) else self._base.files("tiling", "host")
        written = "".join(head.lines(place.path)[place.line - 1].split())
        return not any(written in "".join(base.text(path).split()) for path in paths)

    def one_sided_fixes(self) -> list[OneSidedFix]:
        """Boundaries that the change repaired on one path, while a sibling path fails as it did before."""
        if not self.head.failures or self.before is None or self.head.contradicted_test:
            return []
        fixes = {}
        for boundary in dict.fromkeys(failure.probe.boundary for failure in self.head.failures):
            for repaired in (trial for trial in self.head.trials if trial.probe.boundary == boundary):
                if boundary not in fixes and self._is_repaired(repaired) and (fix := self._left_behind(repaired)):
                    fixes[boundary] = fix
        return list(fixes.values())

    def _is_repaired(self, trial: Trial) -> bool:
        if not trial.outcome.is_certain or trial.outcome.status == "fault":
            return False
        before = self._at_base(trial.probe)
        remaining = {trouble.kind for trouble in trial.troubles}
        return before is not None and any(trouble.kind not in remaining for trouble in before.troubles)

    def _left_behind(self, repaired: Trial) -> OneSidedFix | None:
        left = [
            failure
            for failure in self.head.failures
            if are_siblings(repaired.probe, failure.probe) and self._was_at_same_line(failure)
        ]
        if not left:
            return None
        entry = self.head.entry
        traced = entry.run(repaired.probe.case, tracing=True)
        before = self._at_base(repaired.probe)
        candidates = [special_branch(entry, repaired.probe, traced), *traced.branches]
        repair = next((place for place in candidates if place and self._is_changed(place)), None)
        repair = repair or (before.troubles[0].place if before else left[0].trouble.place)
        same_kind = [failure for failure in left if failure.trouble.kind == left[0].trouble.kind]
        return OneSidedFix(repaired, repair, witness_of(self.head, same_kind))


def _is_alike(old: Trouble, new: Trouble) -> bool:
    """Names and lines change when code is tidied, but another key is another defect."""
    return old.kind == new.kind and (new.kind != "key" or old.subject == new.subject)


def comparisons(base: Operator, head: Operator) -> list[Comparison]:
    """One for each tiling entry at head, shared by all the rules that ask."""
    key = (Comparison, base)
    if key not in head.facts:
        head.facts[key] = [Comparison(base, found) for found in investigations(head)]
    return cast(list[Comparison], head.facts[key])
