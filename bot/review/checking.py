"""Runs rules and turns their answers into findings. A rule that fails costs only its own answers."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field, replace
from posixpath import splitext

from bot.checks.catalogue import is_bundled
from bot.checks.rule import Answer, Covered, Defect, FileRule, Gap, OperatorRule, Rule, SourceFile, Undecided
from bot.errors import LimitError, UnreadableError
from bot.findings import Basis, Category, Finding, Priority, Withheld
from bot.operators.layout import operator_root, role_of
from bot.operators.operator import Operator
from bot.report import ProbeResult
from bot.review.rulebook import Rulebook
from bot.review.units import Unit, files_read
from bot.syntax.codebase import Codebase
from bot.syntax.languages import language_of
from bot.text import Text


@dataclass
class Outcome:
    """What some rules answered."""

    findings: list[Finding] = field(default_factory=list)
    leads: list[Withheld] = field(default_factory=list)
    probes: list[ProbeResult] = field(default_factory=list)
    failures: list[tuple[str, Text]] = field(default_factory=list)
    """Each with the file or operator that it happened on."""
    undecided: bool = False
    gaps: list[Text] = field(default_factory=list)
    """The caps that dropped work."""
    covered: set[tuple[Category, str, int]] = field(default_factory=set)
    misread: set[str] = field(default_factory=set)
    """The included headers that are garbled or too large."""

    @property
    def found(self) -> list[Finding]:
        return self.findings + [lead.finding for lead in self.leads]

    def only(self, wanted: Callable[[Finding], bool]) -> "Outcome":
        leads = [lead for lead in self.leads if wanted(lead.finding)]
        return replace(self, findings=list(filter(wanted, self.findings)), leads=leads)

    def among(self, findings: Iterable[Finding]) -> "Outcome":
        kept = set(map(id, findings))
        return self.only(lambda finding: id(finding) in kept)

    def without_overruled(self) -> "Outcome":
        """A guess becomes a lead where runs executed its line in search of that kind of defect."""
        findings, leads = [], list(self.leads)
        for finding in self.findings:
            if finding.basis == "pattern" and (finding.category, finding.path, finding.line) in self.covered:
                leads.append(Withheld(finding, "lead", "runs executed this line, and their result stands"))
            else:
                findings.append(finding)
        return replace(self, findings=findings, leads=leads, covered=set())


def combined(outcomes: Iterable[Outcome]) -> Outcome:
    whole = Outcome()
    for part in outcomes:
        whole.findings += part.findings
        whole.leads += part.leads
        whole.probes += part.probes
        whole.failures += part.failures
        whole.covered |= part.covered
        whole.misread |= part.misread
        whole.gaps += part.gaps
        whole.undecided |= part.undecided
    whole.probes = _fullest(whole.probes)
    return whole


def _fullest(probes: list[ProbeResult]) -> list[ProbeResult]:
    """Every rule that runs an entry tells of it, and those that also launch its kernel tell more."""
    launched = {_entry_of(probe) for probe in probes if probe.tells_of_kernel}
    return [probe for probe in dict.fromkeys(probes) if probe.tells_of_kernel or _entry_of(probe) not in launched]


def _entry_of(probe: ProbeResult) -> object:
    return probe.operator, probe.entry, probe.chips, probe.inputs_run


class Checker:
    """Runs rules on one revision."""

    def __init__(self, code: Codebase, rulebook: Rulebook, shares: int = 1) -> None:
        self.code = code
        self._shares = shares
        self.rulebook = rulebook
        self._operator: Operator | None = None

    def operator(self, root: str) -> Operator:
        # Only the last one is kept, so that memory stays flat over a whole repository.
        if self._operator is None or self._operator.root != root:
            self._operator = Operator(self.code, root, self.rulebook.settings, self._shares)
        return self._operator

    def file_rules(self, path: str, root: str | None) -> list[FileRule]:
        language, role = language_of(path), role_of(path, root)
        return [rule for rule in self.rulebook.rules if isinstance(rule, FileRule) and rule.reads(language, role)]

    def operator_rules(self, unit: Unit) -> list[OperatorRule]:
        # A file without a suffix, such as `OWNERS`, is no part of the code in its folder.
        roles = {role_of(path, unit.root) for path in unit.paths if splitext(path)[1]}
        return [rule for rule in self.rulebook.rules if isinstance(rule, OperatorRule) and roles & set(rule.roles)]

    def check_file(self, rule: FileRule, path: str) -> Outcome:
        root = operator_root(self.code.snapshot, path)
        file = SourceFile(self.code, path, role_of(path, root), None if root is None else self.operator(root))
        return self.attempt(rule, path, lambda: rule.check(file))

    def check_operator(self, rule: OperatorRule, root: str) -> Outcome:
        return self.attempt(rule, root, lambda: rule.check(self.operator(root)))

    def check_unit(self, unit: Unit) -> Outcome:
        """Everything that the rules say, old or new."""
        outcomes = [self.check_file(rule, path) for path in unit.paths for rule in self.file_rules(path, unit.root)]
        if unit.root is not None:
            outcomes += [self.check_operator(rule, unit.root) for rule in self.operator_rules(unit)]
        return self.concluded(unit, outcomes)

    def concluded(self, unit: Unit, outcomes: Iterable[Outcome]) -> Outcome:
        """One outcome for all that the rules said of a unit."""
        whole = combined(outcomes).without_overruled()
        # Includes are followed again only once a rule has met such a header.
        if self.code.misread:
            whole.misread = self.code.misread_headers(files_read(self.code.snapshot, unit))
        return whole

    def attempt(self, rule: Rule, place: str, answers: Callable[[], Iterable[Answer]]) -> Outcome:
        outcome, unresolved = Outcome(), set(self.code.unresolved)
        try:
            for answer in answers():
                self._record(rule, answer, outcome)
        except (LimitError, UnreadableError) as error:
            outcome.failures.append((place, refusal(place, error)))
        except Exception as error:
            import logging

            logging.getLogger(__name__).debug("%s failed on %s", rule.id, place, exc_info=True)
            cause = f"{type(error).__name__}: {str(error)[:200]}"
            told = Text(
                f"The check `{rule.id}` failed on `{place}`: {cause}", f"检查 `{rule.id}` 在 `{place}` 上出错：{cause}"
            )
            outcome.failures.append((place, told))
        outcome.gaps += map(_unresolved_gap, self._unresolved_for(place, unresolved))
        return outcome

    def _unresolved_for(self, place: str, earlier: set[str]) -> list[str]:
        """Rules share what they derive, so a limit that an earlier rule met in this operator counts for this one."""
        if not self.code.unresolved:
            return []
        homes = {place, operator_root(self.code.snapshot, place)} - {None}
        return sorted(
            path
            for path in self.code.unresolved
            if path not in earlier or homes & {path, operator_root(self.code.snapshot, path)}
        )

    def _record(self, rule: Rule, answer: Answer, outcome: Outcome) -> None:
        if isinstance(answer, Undecided):
            outcome.undecided = True
        elif isinstance(answer, Gap):
            outcome.gaps.append(answer.reason)
        elif isinstance(answer, Covered):
            outcome.covered.update((rule.category, answer.path, line) for line in answer.lines)
        elif isinstance(answer, ProbeResult):
            outcome.probes.append(answer)
        elif answer.doubt:
            outcome.leads.append(Withheld(self._finding(rule, answer), "lead", answer.doubt))
        else:
            outcome.findings.append(self._finding(rule, answer))

    def _finding(self, rule: Rule, defect: Defect) -> Finding:
        basis, priority = defect.basis or rule.basis, defect.priority or rule.priority
        return Finding(
            rule=rule.id,
            category=defect.category or rule.category,
            # A team decides for itself what its own rules may block.
            priority=earned_priority(basis, priority) if is_bundled(rule.id) else priority,
            basis=basis,
            skill=self.rulebook.skill_of_rule.get(rule.id, ""),
            path=defect.path,
            line=defect.line,
            end_line=max(defect.line, defect.end_line or 0),
            symbol=symbol_at(self.code, defect.path, defect.line),
            subject=defect.subject,
            root_cause=defect.root_cause,
            title=defect.title,
            body=defect.body,
            advice=defect.advice,
            witness=defect.witness,
            picture=defect.picture,
            evidence=tuple(defect.evidence),
            suggestion=defect.suggestion,
            regression_test=defect.regression_test,
        )


def earned_priority(basis: Basis, priority: Priority) -> Priority:
    """Only a run, a contradiction between declarations, or a path with no unresolved step may block a merge."""
    return priority if basis in ("run", "declarations", "flow") else max(priority, "P2")


def refusal(place: str, error: LimitError | UnreadableError) -> Text:
    cause = str(error).removeprefix(f"{place}: ")
    return Text(f"`{place}` was not fully reviewed: {cause}", f"`{place}` 未能完整检视：{cause}")


def _unresolved_gap(path: str) -> Text:
    return Text(
        f"Some names, types or constants in `{path}` were not resolved: the resolver reached a limit on steps or size.",
        f"`{path}` 中部分名称、类型或常量未能解析：解析器达到了步数或规模上限。",
    )


def symbol_at(code: Codebase, path: str, line: int) -> str:
    try:
        symbol = code.enclosing(path, line)
    except (FileNotFoundError, LimitError, UnreadableError):
        return ""
    return symbol.name if symbol else ""
