"""Runs the rules on a change. The base is checked only where the head gave a finding."""

from collections.abc import Iterator
from functools import cached_property

from bot.change.model import Change
from bot.checks.rule import ChangeRule, FileRule, OperatorRule
from bot.findings import Finding
from bot.operators.layout import operator_root, role_of
from bot.review.checking import Checker, Outcome, combined
from bot.review.novelty import new_findings, on_changed_line
from bot.review.rulebook import Rulebook
from bot.review.units import Unit
from bot.syntax.codebase import Codebase
from bot.syntax.languages import language_of

_HEADER_SUFFIXES = (".h", ".hpp", ".hh", ".inc")
_MOST_MOVE_SOURCES = 5


class ChangeChecker:
    def __init__(self, change: Change, head: Codebase, rulebook: Rulebook) -> None:
        self._change = change
        self._rulebook = rulebook
        self._head = Checker(head, rulebook)
        self._base = Checker(Codebase(change.base), rulebook)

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
        return combined(outcomes)

    def check_whole(self) -> Outcome:
        rules = [rule for rule in self._rulebook.rules if isinstance(rule, ChangeRule) and not self._change.partial]
        return combined(self._check_change(rule) for rule in rules)

    def _check_change(self, rule: ChangeRule) -> Outcome:
        return self._head.attempt(rule, ".", lambda: rule.check(self._change))

    def _check_file(self, rule: FileRule, path: str) -> Outcome:
        at_head = self._head.check_file(rule, path)
        if not at_head.found:
            return at_head
        old_path = self._change.old_path(path)
        at_base = (
            self._base.check_file(rule, old_path) if old_path and self._change.base.exists(old_path) else Outcome()
        )
        introduced = self._introduced(at_head, at_base)
        sources = {source for finding in introduced.found for source in self._moved_from(finding)} - {old_path}
        elsewhere = combined(self._base.check_file(rule, source) for source in sorted(sources)[:_MOST_MOVE_SOURCES])
        return self._not_among(introduced, elsewhere)

    def _check_operator(self, rule: OperatorRule, root: str, unit: Unit) -> Outcome:
        old_root = self._old_root(unit)
        if old_root is not None and (compare := rule.compare):
            sides = self._base.operator(old_root), self._head.operator(root)
            return self._head.attempt(rule, root, lambda: compare(*sides))
        found = self._head.check_operator(rule, root)
        if found.found and old_root is not None:
            found = self._introduced(found, self._base.check_operator(rule, old_root))
        sources = {source for finding in found.found for source in self._moved_from(finding)}
        other_roots = {operator_root(self._change.base, source) for source in sources} - {old_root}
        for other_root in sorted(filter(None, other_roots))[:_MOST_MOVE_SOURCES]:
            found = self._not_among(found, self._base.check_operator(rule, other_root))
        return found

    def _not_among(self, at_head: Outcome, at_base: Outcome) -> Outcome:
        return at_head.only(new_findings(self._change, at_head.found, at_base.found).__contains__)

    def _introduced(self, at_head: Outcome, at_base: Outcome) -> Outcome:
        new = self._not_among(at_head, at_base)
        if at_base.undecided or at_base.failures:
            return new.only(lambda finding: on_changed_line(self._change, finding))
        return new

    def _old_root(self, unit: Unit) -> str | None:
        """Where the operator was in the base, following renames; None if it is new."""
        old_paths = [*unit.paths, *filter(None, map(self._change.old_path, unit.paths))]
        roots = [root for path in old_paths if (root := operator_root(self._change.base, path)) is not None]
        return unit.root if unit.root in roots else max(roots, key=roots.count, default=None)

    def _includers(self, unit: Unit) -> Iterator[str]:
        """The operator's files that name a header which the change edits."""
        edited = [path for path in unit.paths if path.endswith(_HEADER_SUFFIXES) and self._change.old_path(path)]
        names = [f'{path.rpartition("/")[2]}"' for path in edited]
        if unit.root is not None and names:
            for match in self._change.head.search(names, [unit.root]):
                if language_of(match.path) == "cpp" and role_of(match.path, unit.root) not in ("test", "example"):
                    yield match.path

    def _moved_from(self, finding: Finding) -> list[str]:
        """The files that lost a line like the finding's, or the one that its own file was."""
        if not on_changed_line(self._change, finding):
            return list(filter(None, [self._change.old_path(finding.path)]))
        line = self._change.head.lines(finding.path)[finding.line - 1]
        return [path for path, removed in self._removed_lines.items() if "".join(line.split()) in removed]

    @cached_property
    def _removed_lines(self) -> dict[str, set[str]]:
        return {
            file.old_path: {
                "".join(line.text.split()) for hunk in file.hunks for line in hunk.lines if line.new is None
            }
            for file in self._change.files
            if file.old_path and self._change.base.exists(file.old_path)
        }
