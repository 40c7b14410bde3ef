"""What a rule is. Each module below `bot/checks/SUBJECT/` that defines `RULE` is one; its docstring documents it."""

from collections.abc import Callable, Collection, Iterable
from dataclasses import dataclass
from typing import NamedTuple

from bot.change.model import Change
from bot.findings import Category, Evidence, Priority
from bot.operators.layout import Role
from bot.operators.operator import Operator
from bot.report import ProbeResult
from bot.syntax.codebase import Codebase
from bot.syntax.languages import SourceLanguage
from bot.text import Text


@dataclass(frozen=True, kw_only=True)
class Defect:
    """A rule's own part of a finding. `Finding` explains the fields."""

    path: str
    line: int
    subject: str
    title: Text
    body: Text
    advice: Text
    end_line: int | None = None
    root_cause: str | None = None
    evidence: tuple[Evidence, ...] = ()
    witness: str | None = None
    suggestion: str | None = None
    regression_test: str | None = None
    priority: Priority | None = None
    """Only where it differs from the rule's."""
    category: Category | None = None
    """Only where it differs from the rule's."""
    doubt: str | None = None
    """Why this is only a lead for the model. A defect with a doubt is never posted."""


class Undecided(NamedTuple):
    """The rule could not resolve what it needs. Said of the base, it makes only defects on changed lines new."""

    reason: str


Answer = Defect | Undecided | ProbeResult


class SourceFile(NamedTuple):
    code: Codebase
    path: str
    role: Role
    operator: Operator | None


@dataclass(frozen=True, kw_only=True)
class _Rule:
    id: str
    category: Category
    priority: Priority
    supersedes: Collection[str] = ()
    """Rules whose findings on the same lines say less about the same root cause."""


@dataclass(frozen=True, kw_only=True)
class FileRule(_Rule):
    """Runs on each changed file, and on the files of its operator that include a changed header."""

    check: Callable[[SourceFile], Iterable[Answer]]
    languages: tuple[SourceLanguage, ...] = ("cpp",)
    roles: Collection[Role] | None = None
    """None means every role but tests, inside an operator or not."""

    def reads(self, language: SourceLanguage, role: Role) -> bool:
        return language in self.languages and (role != "test" if self.roles is None else role in self.roles)


@dataclass(frozen=True, kw_only=True)
class OperatorRule(_Rule):
    """Runs once on an operator when a file with one of these roles changes."""

    check: Callable[[Operator], Iterable[Answer]]
    roles: Collection[Role]
    compare: Callable[[Operator, Operator], Iterable[Answer]] | None = None
    """Given (base, head), answers what is new, in place of the usual matching of `check` on both sides."""


@dataclass(frozen=True, kw_only=True)
class ChangeRule(_Rule):
    """Runs once on a whole change, and answers only what it introduces. A scan has no change, so skips it."""

    check: Callable[[Change], Iterable[Answer]]


Rule = FileRule | OperatorRule | ChangeRule
