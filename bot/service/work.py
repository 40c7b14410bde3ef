"""The heavy part of each job, which runs in a process of its own. It reads from the forge and never writes to it."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from typing import NamedTuple

from pydantic import TypeAdapter

from bot.agent.failures import ModelError
from bot.agent.questions import explain
from bot.agent.settings import ModelSettings
from bot.change.model import Change
from bot.change.repository import Repository
from bot.change.snapshot import is_within
from bot.diagnose.builds.explain import Log, explain_build
from bot.diagnose.builds.output import build_markdown
from bot.diagnose.issues.output import triage_markdown
from bot.diagnose.issues.triage import triage
from bot.findings import Finding
from bot.forges.commands import Command
from bot.forges.connecting import connect
from bot.forges.hosts import Host
from bot.forges.ledger import carried_over
from bot.forges.markers import Record
from bot.forges.ownership import is_named
from bot.forges.publisher import Reviewed
from bot.forges.pull_requests import OpenIssue, OpenPullRequest, cloned, fetched
from bot.gate.facts import Facts, gather
from bot.history.tasks import Task, run_task
from bot.jobs.causes import may_pass
from bot.limits import MAX_FOCUS_CHARACTERS
from bot.patterns import path_matches
from bot.render.markdown import Page, replies
from bot.review.fixing import ask_for_fix
from bot.review.options import Options
from bot.review.pipeline import review
from bot.review.rulebook import Rulebook, load_rulebook, name_matches
from bot.review.summary import language_written

_SEPARATED = re.compile(r'"([^"]+)"|`([^`]+)`|“([^”]+)”|([^\s,，、;；]+)')
_PATH_LIKE = re.compile(r"[\w.*-]*[/*][\w./*-]*|[\w-]+\.\w+", re.ASCII)
_MOST_NAMES = 100
_NO_CAP = 10**6


class Attempt(NamedTuple):
    reviewed: Reviewed
    worth_repeating: bool
    """It is incomplete for a cause that may pass."""
    focus: str = ""


@dataclass(frozen=True)
class Work:
    """A method that returns a string returns the Markdown of a reply."""

    host: Host
    repository: str
    options: Options
    model: ModelSettings | None

    def review(self, number: int, command: Command) -> Attempt | str:
        with self._opened(number) as (opened, rulebook, page):
            words = command.words if command.verb in ("review", "full") else ""
            names = ["".join(groups) for groups in _SEPARATED.findall(words)]
            skills, paths = _scope(names[:_MOST_NAMES], rulebook)
            unknown, focus = [path for path in paths if not _touches(opened.change, path)], ""
            if not all(map(_PATH_LIKE.fullmatch, unknown)):
                skills, paths, focus = (), (), words
            elif len(names) > _MOST_NAMES:
                return replies.too_many_names(page, _MOST_NAMES)
            elif unknown:
                return replies.unknown_scope(page, unknown[0])
            options = replace(self.options, skills=skills, paths=paths, focus=focus[:MAX_FOCUS_CHARACTERS])
            full = command.verb == "full"
            model = self.model.model_copy(update={"cache": False}) if self.model and full else self.model
            report = review(opened.change, options, model, None if skills else rulebook)
            if full:
                report = replace(report, settings=replace(report.settings, max_inline_comments=_NO_CAP))
            reviewed = opened.reviewed(report, partial=bool(skills or paths), steered=bool(focus and model))
            passing = any(may_pass(problem.en) for problem in report.problems) or opened.clone.discard_if_damaged()
            return Attempt(reviewed, passing and not report.complete, focus)

    def gate_facts(self, number: int) -> Facts:
        with connect(self.host, self.repository) as forge, fetched(forge, number) as opened:
            return gather(opened)

    def is_owner(self, number: int, login: str) -> bool:
        with self._opened(number) as (opened, rulebook, _):
            return any(is_named(login, module.owners) for module in opened.ownership(rulebook.settings).modules)

    def explain(self, number: int, question: str, about: Record | None) -> str:
        assert self.model
        with self._opened(number) as (opened, rulebook, page):
            finding = self._found_again(about, opened.change, rulebook) if about else None
            if about and finding is None:
                return page.prose(replies.FINDING_GONE)
            try:
                answered = explain(
                    question, opened.change, self.model, finding=finding, skills=rulebook.skills, language=page.language
                )
            except ModelError as error:
                return replies.no_answer(page, error.reason)
            return replies.answer(page, answered.answer.answer, answered.evidence)

    def fix(self, number: int, about: Record) -> str:
        assert self.model
        with self._opened(number) as (opened, rulebook, page):
            if (finding := self._found_again(about, opened.change, rulebook)) is None:
                return page.prose(replies.FINDING_GONE)
            try:
                finding = ask_for_fix(finding, opened.change, rulebook, self.model, page.language)
            except ModelError as error:
                return replies.no_answer(page, error.reason)
            return replies.at_commit(page, replies.fix(page, finding), opened.pull.head)

    def explain_build(self, number: int) -> str:
        with self._opened(number) as (opened, _, page):
            return self._build_explanation(opened, page) or page.prose(replies.NO_FAILED_JOB)

    def explain_build_if_wanted(self, number: int, commit: str) -> str | None:
        with self._opened(number) as (opened, rulebook, page):
            wanted = rulebook.settings.explain_failed_builds and opened.pull.is_open and opened.pull.head == commit
            return self._build_explanation(opened, page) if wanted else None

    def triage(self, number: int) -> str:
        with connect(self.host, self.repository) as forge, cloned(forge) as repository:
            issue = forge.issue(number)
            text = f"# {issue.title}\n\n{issue.body}"
            result = triage(repository, "HEAD", text, self.options, model=self.model, opened=issue.created)
            return triage_markdown(OpenIssue(forge, issue).page(result.language, result.commit), result)

    def batch_task(self, task: str) -> str:
        wanted = TypeAdapter(Task).validate_json(task)
        commits = (wanted.tip, wanted.change.commit)
        with connect(self.host, self.repository) as forge, cloned(forge, enough=commits) as repository:
            return run_task(repository, task, self.model)

    def _found_again(self, record: Record, change: Change, rulebook: Rulebook) -> Finding | None:
        """Findings are not stored. The checks are quick, and the model's answers are in its cache."""
        report = review(change, self.options, self.model if record.origin == "model" else None, rulebook)
        findings = carried_over(report, {record.fingerprint: record}).findings
        return next((each for each in findings if each.fingerprint == record.fingerprint), None)

    def _build_explanation(self, opened: OpenPullRequest, page: Page) -> str | None:
        logs = [Log(job.name, job.log()) for job in opened.failed_jobs()]
        if not logs:
            return None
        return replies.at_commit(
            page, build_markdown(page, explain_build(opened.change, logs, self.model, page.language)), opened.pull.head
        )

    @contextmanager
    def _opened(self, number: int) -> Iterator[tuple[OpenPullRequest, Rulebook, Page]]:
        with connect(self.host, self.repository) as forge, fetched(forge, number) as opened:
            rulebook = load_rulebook(opened.change.target, self.options)
            language = rulebook.settings.language or language_written(opened.pull.title, opened.pull.body)
            yield opened, rulebook, opened.page(language)


def local_batch_task(path: str, task: str, model: ModelSettings | None) -> str:
    with Repository(path) as repository:
        return run_task(repository, task, model)


def _scope(names: list[str], rulebook: Rulebook) -> tuple[tuple[str, ...], tuple[str, ...]]:
    """The names of skills, and the rest."""
    skills = tuple(
        name for name in names if "*" not in name and any(name_matches(each, [name]) for each in rulebook.skills)
    )
    return skills, tuple(name for name in names if name not in skills)


def _touches(change: Change, pattern: str) -> bool:
    return any(is_within(file.path, pattern) or path_matches(file.path, (pattern,)) for file in change.files)
