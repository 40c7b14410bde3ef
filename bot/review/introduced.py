"""Runs the rules on a change. The base is checked only where the head gave a finding."""

from collections.abc import Callable, Iterator, Sequence
from functools import cache, lru_cache
from posixpath import basename

from bot.change.model import Change, FileChange
from bot.checks.rule import ChangeRule, FileRule, OperatorRule
from bot.errors import LimitError, UnreadableError
from bot.findings import Finding
from bot.operators.layout import operator_root, role_of
from bot.operators.operator import Operator
from bot.review.checking import Checker, Outcome, combined
from bot.review.copies import original_of
from bot.review.novelty import Novelty
from bot.review.rulebook import Rulebook
from bot.review.selection import reason_to_skip_path
from bot.review.units import Unit
from bot.syntax.codebase import Codebase
from bot.syntax.languages import language_of

HEADER_SUFFIXES = (".h", ".hpp", ".hh", ".inc")
_DRIFT = frozenset({"dtype-drift", "attr-drift", "doc-drift"})
_NOT_SHIPPED = ("test", "example")
_REMEMBERED_OUTCOMES = 4096

CheckOfBase = Callable[[str], Outcome]
"""What one rule says of a file in the base, or of the operator that holds it."""


class ChangeChecker:
    def __init__(
        self,
        change: Change,
        head: Codebase,
        rulebook: Rulebook,
        shares: int = 1,
        files_that_lost: Callable[[str], Sequence[str]] | None = None,
    ) -> None:
        self._files_that_lost = files_that_lost or change.files_that_lost
        self._change = change
        self._rulebook = rulebook
        self._head = Checker(head, rulebook, shares)
        self._base = Checker(Codebase(change.base), rulebook, shares)
        self._novelty = Novelty(change)
        self._original_of = cache(lambda path: original_of(change, path, self._is_ignored))
        self._at_base = lru_cache(_REMEMBERED_OUTCOMES)(self._check_base)

    def check_unit(self, unit: Unit) -> Outcome:
        present = [path for path in unit.paths if self._change.head.exists(path)]
        outcomes = [
            self._check_file(rule, path)
            for path in dict.fromkeys([*present, *self._includers(unit)])
            for rule in self._head.file_rules(path, unit.root)
        ]
        # Part of an operator would look as if the rest were missing.
        if unit.root is not None and not self._change.partial:
            outcomes += [self._check_operator(rule, unit.root, unit) for rule in self._head.operator_rules(unit)]
        return self._head.concluded(unit, outcomes)

    def check_whole(self) -> Outcome:
        rules = [rule for rule in self._rulebook.rules if isinstance(rule, ChangeRule) and not self._change.partial]
        return combined(self._check_change(rule) for rule in rules)

    def _check_change(self, rule: ChangeRule) -> Outcome:
        return self._head.attempt(rule, ".", lambda: rule.check(self._change))

    def _check_file(self, rule: FileRule, path: str) -> Outcome:
        def check_base(source: str) -> Outcome:
            return self._at_base(rule.id, source) if self._was_checked(rule, source, path) else Outcome()

        found, old_path = self._head.check_file(rule, path), self._change.old_path(path)
        if found.gaps and old_path:
            # The base would meet the same cap, and take as long to get there.
            found = found.only(self._novelty.is_on_changed_line)
        if found.found and old_path:
            found = self._introduced(found, check_base(old_path))
        return self._not_brought_along(found, lambda source: Outcome() if source == old_path else check_base(source))

    def _was_checked(self, rule: FileRule, source: str, path: str) -> bool:
        """Only code that was within the rule's reach makes its defects old ones."""
        base, language = self._change.base, language_of(source)
        if not base.exists(source) or language != language_of(path) or self._is_ignored(source, path):
            return False
        # Shipped code that only changes its role, as when a file is split, brings nothing new.
        role = role_of(source, operator_root(base, source))
        return role not in _NOT_SHIPPED or rule.reads(language, role)

    def _is_ignored(self, source: str, path: str | None = None) -> bool:
        """An ignored file that includes a changed header is checked, and keeps its own old findings."""
        return source != path and reason_to_skip_path(source, self._rulebook.settings) is not None

    def _check_operator(self, rule: OperatorRule, root: str, unit: Unit) -> Outcome:
        def check_base(source: str) -> Outcome:
            other_root = operator_root(self._change.base, source)
            if other_root in (None, old_root) or self._is_ignored(source):
                return Outcome()
            return self._at_base(rule.id, other_root)

        old_root = self._old_root(unit)
        if compare := rule.compare:
            sides = self._base.operator(root if old_root is None else old_root), self._head.operator(root)
            found = self._head.attempt(rule, root, lambda: compare(*sides))
            found = found.only(self._novelty.is_on_changed_line) if found.undecided and old_root is not None else found
        else:
            found = self._head.check_operator(rule, root)
            if found.found and old_root is not None:
                found = self._introduced(found, self._at_base(rule.id, old_root))
        return self._not_brought_along(found.only(self._has_an_edited_side), check_base)

    def _check_base(self, rule_id: str, place: str) -> Outcome:
        rule = next(rule for rule in self._rulebook.rules if rule.id == rule_id)
        if isinstance(rule, OperatorRule):
            outcome = self._base.check_operator(rule, place)
            outcome.undecided |= rule.basis == "declarations" and _has_unread_declarations(self._base.operator(place))
            return outcome
        return self._base.check_file(rule, place) if isinstance(rule, FileRule) else Outcome()

    def _introduced(self, at_head: Outcome, at_base: Outcome) -> Outcome:
        new = at_head.among(self._novelty.new_findings(at_head.found, at_base.found))
        is_unknown = at_base.undecided or at_base.gaps or at_base.failures
        return new.only(self._novelty.is_on_changed_line) if is_unknown else new

    def _not_brought_along(self, found: Outcome, check_base: CheckOfBase) -> Outcome:
        """Drops what came with code that was moved or copied from another file."""
        sources = sorted({source for finding in found.found for source in self._moved_from(finding)})
        elsewhere = {id(old): old for source in sources for old in check_base(source).found}
        new = self._novelty.new_findings(found.found, list(elsewhere.values()))
        for path in {finding.path for finding in new}:
            if original := self._original_of(path):
                new = self._novelty.not_copied(new, path, check_base(original).found)
        return found.among(new)

    def _has_an_edited_side(self, finding: Finding) -> bool:
        """Two files that disagree did so before unless one was edited, whatever hid it then, such as a third."""
        if finding.category not in _DRIFT:
            return True
        code, files = self._head.code, self._change.by_path
        sides = {finding.path, *(site.path for site in finding.evidence)}
        read = (
            path for side in sides for path in (code.include_closure(side) if language_of(side) == "cpp" else [side])
        )
        return any(path in files and not _is_only_moved(files[path]) for path in read)

    def _old_root(self, unit: Unit) -> str | None:
        """Where the operator was in the base, following renames; None if it is new."""
        old_paths = [*unit.paths, *filter(None, map(self._change.old_path, unit.paths))]
        roots = [root for path in old_paths if (root := operator_root(self._change.base, path)) is not None]
        return unit.root if unit.root in roots else max(roots, key=roots.count, default=None)

    def _includers(self, unit: Unit) -> Iterator[str]:
        """The operator's files that name a header which the change edits."""
        edited = [path for path in unit.paths if path.endswith(HEADER_SUFFIXES) and self._change.old_path(path)]
        names = [f'{path.rpartition("/")[2]}"' for path in edited]
        if unit.root is not None and names:
            for match in self._change.head.search(names, [unit.root]):
                if language_of(match.path) == "cpp" and role_of(match.path, unit.root) not in _NOT_SHIPPED:
                    yield match.path

    def _moved_from(self, finding: Finding) -> set[str]:
        """The files that lost a line like the finding's, or the one that its own file was."""
        if not self._novelty.is_on_changed_line(finding):
            return set(filter(None, [self._change.old_path(finding.path)]))
        line = self._novelty.head_lines(finding.path)[finding.line - 1]
        return set(self._files_that_lost(line))


def _is_only_moved(file: FileChange) -> bool:
    """A new name is an edit, since other files refer to it."""
    return file.status == "renamed" and not file.hunks and basename(file.old_path or "") == basename(file.path)


def _has_unread_declarations(operator: Operator) -> bool:
    """Such as a definition that a macro spells out."""
    from bot.operators.definition import definitions
    from bot.operators.proto import protos

    try:
        unread_definition = operator.files("definition") and not definitions(operator)
        return bool(unread_definition or (operator.files("proto") and not protos(operator)))
    except (LimitError, UnreadableError):
        return True
