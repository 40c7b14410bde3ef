"""Runs rules and turns their answers into findings. A rule that fails costs only its own answers."""

import logging
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field

from bot.checks.rule import Answer, Defect, FileRule, OperatorRule, Rule, SourceFile, Undecided
from bot.errors import LimitError, UnreadableError
from bot.findings import Finding, Withheld
from bot.operators.layout import operator_root, role_of
from bot.operators.operator import Operator
from bot.report import ProbeResult
from bot.review.rulebook import Rulebook
from bot.review.units import Unit
from bot.syntax.codebase import Codebase
from bot.syntax.languages import language_of
from bot.text import Text

log = logging.getLogger(__name__)


@dataclass
class Outcome:
    """What some rules answered."""

    findings: list[Finding] = field(default_factory=list)
    leads: list[Withheld] = field(default_factory=list)
    probes: list[ProbeResult] = field(default_factory=list)
    failures: list[tuple[str, Text]] = field(default_factory=list)
    """Each with the file or operator that it happened on."""
    undecided: bool = False

    @property
    def found(self) -> list[Finding]:
        return self.findings + [lead.finding for lead in self.leads]

    def only(self, wanted: Callable[[Finding], bool]) -> "Outcome":
        leads = [lead for lead in self.leads if wanted(lead.finding)]
        return Outcome(list(filter(wanted, self.findings)), leads, self.probes, self.failures, self.undecided)


def combined(outcomes: Iterable[Outcome]) -> Outcome:
    whole = Outcome()
    for part in outcomes:
        whole.findings += part.findings
        whole.leads += part.leads
        whole.probes += part.probes
        whole.failures += part.failures
        whole.undecided |= part.undecided
    return whole


class Checker:
    """Runs rules on one revision."""

    def __init__(self, code: Codebase, rulebook: Rulebook) -> None:
        self.code = code
        self.rulebook = rulebook
        self._operator: Operator | None = None

    def operator(self, root: str) -> Operator:
        # Only the last one is kept, so that memory stays flat over a whole repository.
        if self._operator is None or self._operator.root != root:
            self._operator = Operator(self.code, root, self.rulebook.settings)
        return self._operator

    def file_rules(self, path: str, root: str | None) -> list[FileRule]:
        language, role = language_of(path), role_of(path, root)
        return [rule for rule in self.rulebook.rules if isinstance(rule, FileRule) and rule.reads(language, role)]

    def operator_rules(self, unit: Unit) -> list[OperatorRule]:
        roles = {role_of(path, unit.root) for path in unit.paths}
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
        return combined(outcomes)

    def attempt(self, rule: Rule, place: str, answers: Callable[[], Iterable[Answer]]) -> Outcome:
        outcome = Outcome()
        try:
            for answer in answers():
                self._record(rule, answer, outcome)
        except (LimitError, UnreadableError) as error:
            outcome.failures.append((place, refusal(place, error)))
        except Exception as error:
            log.debug("%s failed on %s", rule.id, place, exc_info=True)
            cause = f"{type(error).__name__}: {str(error)[:200]}"
            told = Text(
                f"The check `{rule.id}` failed on `{place}`: {cause}", f"检查 `{rule.id}` 在 `{place}` 上出错：{cause}"
            )
            outcome.failures.append((place, told))
        return outcome

    def _record(self, rule: Rule, answer: Answer, outcome: Outcome) -> None:
        if isinstance(answer, Undecided):
            outcome.undecided = True
        elif isinstance(answer, ProbeResult):
            outcome.probes.append(answer)
        elif answer.doubt:
            outcome.leads.append(Withheld(self._finding(rule, answer), "lead", answer.doubt))
        else:
            outcome.findings.append(self._finding(rule, answer))

    def _finding(self, rule: Rule, defect: Defect) -> Finding:
        return Finding(
            rule=rule.id,
            category=defect.category or rule.category,
            priority=defect.priority or rule.priority,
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
            evidence=tuple(defect.evidence),
            suggestion=defect.suggestion,
            regression_test=defect.regression_test,
        )


def refusal(place: str, error: LimitError | UnreadableError) -> Text:
    cause = str(error).removeprefix(f"{place}: ")
    return Text(f"`{place}` was not fully reviewed: {cause}", f"`{place}` 未能完整检视：{cause}")


def symbol_at(code: Codebase, path: str, line: int) -> str:
    try:
        symbol = code.enclosing(path, line)
    except (FileNotFoundError, LimitError, UnreadableError):
        return ""
    return symbol.name if symbol else ""
