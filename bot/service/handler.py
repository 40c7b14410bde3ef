"""What the service does about each event."""

import logging
import time
from collections.abc import Callable
from contextlib import closing
from functools import partial
from typing import TypeVar

from bot.errors import InputError
from bot.forges.commands import Command
from bot.forges.conversation import Conversation, upsert_comment
from bot.forges.dismissals import named_finding
from bot.forges.errors import UnavailableError, looking_first
from bot.forges.forge import Forge
from bot.forges.hosts import locate
from bot.forges.markers import Marker, Record
from bot.forges.model import Topic
from bot.forges.publisher import FAILURE_KEY, Publication, publish
from bot.forges.pull_requests import connect
from bot.jobs.isolation import isolated
from bot.jobs.job import Job
from bot.jobs.store import Store
from bot.render.markdown import Page, replies
from bot.review.summary import language_written
from bot.service import metrics
from bot.service.events import BuildFailed, CommandGiven, Event, PullRequestChanged, event_of
from bot.service.settings import Setup
from bot.service.work import Reviewed, Work, local_batch_task

log = logging.getLogger(__name__)

_R = TypeVar("_R")


class EventHandler:
    def __init__(self, setup: Setup, store: Store) -> None:
        self._setup, self._store = setup, store

    def handle(self, job: Job) -> Job | None:
        event, started = event_of(job), time.monotonic()
        outcome: str | Event = "error"
        try:
            with self._connected(event) as forge:
                outcome = _Task(self._setup, self._store, forge).run(event)
        finally:
            word, seconds = outcome if isinstance(outcome, str) else "accepted", time.monotonic() - started
            metrics.ATTEMPTS.labels(event.kind, word).inc()
            metrics.ATTEMPT_SECONDS.labels(event.kind).observe(seconds)
            log.info(
                "job", extra={"kind": event.kind, "subject": job.subject, "outcome": word, "seconds": round(seconds, 2)}
            )
        return None if isinstance(outcome, str) else outcome.job()

    def give_up(self, job: Job, job_id: str, error: Exception) -> None:
        event = event_of(job)
        # Only our own messages are fit for a public page.
        cause = str(error) if isinstance(error, InputError) else ""
        try:
            with self._connected(event) as forge:
                if isinstance(event, PullRequestChanged):
                    pull = forge.pull_request(event.number)
                    notice = replies.failure(Page(language_written(pull.title, pull.body)), cause, job_id)
                    upsert_comment(forge, pull.topic, FAILURE_KEY, notice)
                elif isinstance(event, CommandGiven) and event.accepted:
                    _reply(forge, event, replies.failure(_origin(forge, event.topic)[1], cause, job_id))
        except InputError as second:
            log.warning("cannot say on the forge that a job failed", extra={"job": job_id, "cause": str(second)})

    def run_batch_task(self, repository: str, task: str) -> str:
        setup = self._setup
        log.info("batch task", extra={"repository": repository})
        # Unlike a payload, a task comes from someone who holds the database's password, so it may name a path.
        if "://" not in repository:
            return isolated(partial(local_batch_task, repository, task, setup.model), setup.settings.job_seconds)
        address = locate(repository)
        if address.host != setup.host_of(address.host.kind, address.repository):
            raise InputError(f"{address.host.name} is not configured here")
        work = Work(address.host, address.repository, setup.options, setup.model)
        return isolated(partial(work.batch_task, task), setup.settings.job_seconds)

    def _connected(self, event: Event) -> closing[Forge]:
        return connect(self._setup.host_of(event.forge, event.repository), event.repository)


class _Task:
    """One attempt at one event. Each branch returns a word for the logs, or the event to go on with."""

    def __init__(self, setup: Setup, store: Store, forge: Forge) -> None:
        self.settings, self.store, self.forge = setup.settings, store, forge
        self.work = Work(forge.host, forge.repository, setup.options, setup.model)

    def run(self, event: Event) -> str | Event:
        if isinstance(event, PullRequestChanged):
            return self._review_if_due(event.number)
        if isinstance(event, BuildFailed):
            return self._explain_build(event)
        if not event.accepted:
            return self._admit(event)
        _reply(self.forge, event, self._answer(event))
        return "answered"

    def _review_if_due(self, number: int) -> str:
        pull = self.forge.pull_request(number)
        if not pull.is_open or pull.unfinished:
            return "draft" if pull.is_open else "closed"
        if self.store.is_reviewed(self.forge.url, pull):
            return "unchanged"
        reviewed = self._isolated(partial(self.work.review, number, Command("review")))
        assert isinstance(reviewed, Reviewed)
        self._publish(reviewed)
        return "reviewed" if reviewed.report.complete else "incomplete"

    def _publish(self, reviewed: Reviewed) -> Publication:
        publication = publish(self.forge, reviewed.pull, reviewed.files, reviewed.report, reviewed.partial)
        if publication.outdated:
            # The push has a job of its own, but its delivery may have been lost, and a command awaits its answer.
            raise UnavailableError("the pull request was pushed to during each review")
        for warning in publication.warnings:
            log.warning(warning, extra={"repository": self.forge.url, "number": reviewed.pull.number})
        self.store.note_findings(self.forge.url, reviewed.pull.number, publication.records.values())
        if not reviewed.partial:
            self.store.note_review(self.forge.url, reviewed.pull)
        return publication

    def _admit(self, event: CommandGiven) -> str | Event:
        limit = self.settings.commands_per_hour
        given = self.store.count_command(self.forge.url, event.author, event.comment)
        if given > limit + 1:
            return "over the limit"
        author, page = _origin(self.forge, event.topic)
        verb = event.command.verb
        if given > limit:
            outcome, reply = "over the limit", replies.over_limit(page, limit)
        elif event.author != author and not self.forge.can_write(event.author):
            outcome, reply = "refused", page.prose(replies.NOT_ALLOWED)
        elif verb == "help" or (not event.on_pull_request and verb not in ("review", "full")):
            outcome, reply = "answered", replies.command_list(page)
        elif verb == "explain" and self.work.model is None:
            outcome, reply = "answered", page.prose(replies.NO_MODEL)
        elif verb == "ci" and self.forge.host.kind != "github":
            outcome, reply = "answered", page.prose(replies.NO_LOGS)
        else:
            _reply(self.forge, event, page.prose(replies.UNDER_WAY))
            return event.model_copy(update={"accepted": True})
        _reply(self.forge, event, reply)
        return outcome

    def _answer(self, event: CommandGiven) -> str:
        number, command = event.number, event.command
        if not event.on_pull_request:
            return self._isolated(partial(self.work.triage, number))
        if command.verb == "ci":
            return self._isolated(partial(self.work.explain_build, number))
        if command.verb == "explain":
            about, question = self._finding_in_question(event)
            return self._isolated(partial(self.work.explain, number, question, about))
        reviewed = self._isolated(partial(self.work.review, number, command))
        if isinstance(reviewed, str):
            return reviewed
        publication, page = self._publish(reviewed), Page(reviewed.report.language)
        if ruling := publication.rulings.get(event.comment):
            return page.prose(replies.RULINGS[ruling.outcome])
        if reviewed.partial:
            return replies.partial_review(page, command.words, publication.summary)
        return replies.reviewed(page, publication.report, publication.new)

    def _finding_in_question(self, event: CommandGiven) -> tuple[Record | None, str]:
        conversation = Conversation(self.forge, event.topic)
        comment, words = conversation.find(event.comment), event.command.words
        if comment is None:
            return None, words
        markers = [marker for key in ("summary", "finding") for _, marker in conversation.own(key)]
        records = {record.fingerprint: record for marker in markers for record in marker.records}
        record, question = named_finding(conversation, comment, words, records)
        # On the timeline, a question without an id is about the change, even if it has only one finding.
        return (record if comment.thread or question != words else None), question

    def _explain_build(self, event: BuildFailed) -> str | Event:
        if event.number is None:
            number = self.forge.pull_request_at(event.commit)
            return event.model_copy(update={"number": number}) if number else "no pull request"
        explanation = self._isolated(partial(self.work.explain_build_if_wanted, event.number, event.commit))
        if explanation is None:
            return "not wanted"
        upsert_comment(self.forge, Topic(event.number), "build", explanation)
        return "answered"

    def _isolated(self, work: Callable[[], _R]) -> _R:
        return isolated(work, self.settings.job_seconds)


def _origin(forge: Forge, topic: Topic) -> tuple[str, Page]:
    """Who opened a pull request or an issue, and a page in its language."""
    opened = forge.pull_request(topic.number) if topic.is_pull_request else forge.issue(topic.number)
    return opened.author, Page(language_written(opened.title, opened.body))


def _reply(forge: Forge, event: CommandGiven, markdown: str) -> None:
    """A command gets one reply, which is edited as the work goes on."""

    def write() -> None:
        conversation = Conversation(forge, event.topic)
        conversation.upsert(markdown, Marker(f"reply {event.comment}"), under=conversation.find(event.comment))

    looking_first(write)
