"""A pull request, an issue or a repository, opened by its address."""

from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from dataclasses import dataclass
from functools import partial

from bot.change.model import Change
from bot.change.repository import Repository
from bot.change.sources import between
from bot.errors import InputError
from bot.forges.clones import Clone, cached_clone
from bot.forges.conversation import upsert_comment
from bot.forges.errors import ForgeError, LookAgainError, looking_first
from bot.forges.forge import Forge
from bot.forges.hosts import Address, Host, locate
from bot.forges.model import FailedJob, Issue, MergedPullRequest, PullRequest, Topic
from bot.forges.publisher import Publication, publish
from bot.render.markdown import Page
from bot.report import Report
from bot.text import Language


@dataclass(frozen=True)
class OpenPullRequest:
    forge: Forge
    pull: PullRequest
    repository: Repository
    change: Change

    def publish(self, report: Report, partial: bool = False) -> Publication:
        """`partial` says that only some paths, skills or rules were reviewed."""
        _require_token(self.forge.host)
        return publish(self.forge, self.pull, self.change.files, report, partial)

    def failed_jobs(self) -> list[FailedJob]:
        return self.forge.failed_jobs(self.pull.head)

    def page(self, language: Language) -> Page:
        return Page(language, partial(self.forge.source_link, self.pull.head))

    def upsert_comment(self, key: str, markdown: str) -> None:
        _require_token(self.forge.host)
        upsert_comment(self.forge, self.pull.topic, key, markdown)


@dataclass(frozen=True)
class OpenIssue:
    forge: Forge
    issue: Issue

    def page(self, language: Language, commit: str) -> Page:
        return Page(language, partial(self.forge.source_link, commit))

    def upsert_comment(self, key: str, markdown: str) -> None:
        _require_token(self.forge.host)
        upsert_comment(self.forge, Topic(self.issue.number, is_pull_request=False), key, markdown)


@dataclass(frozen=True)
class OpenRepository:
    forge: Forge
    repository: Repository
    """A bare clone of every branch, with `HEAD` at the default one."""

    def merged_pull_requests(self) -> Iterator[MergedPullRequest]:
        """The most recently updated first, fetched a page at a time."""
        return self.forge.merged_pull_requests()


def connect(host: Host, repository: str) -> closing[Forge]:
    # PyGithub is slow to import, and each run talks to one forge.
    if host.kind == "github":
        from bot.forges.github import GitHub

        return closing(GitHub(host, repository))
    from bot.forges.gitcode import GitCode
    from bot.forges.gitea import Gitea

    return closing(Gitea(host, repository) if host.kind == "gitea" else GitCode(host, repository))


@contextmanager
def open_pull_request(url: str) -> Iterator[OpenPullRequest]:
    address = _locate(url, "pull request")
    with connect(address.host, address.repository) as forge, fetched(forge, address.number) as opened:
        yield opened


@contextmanager
def open_issue(url: str) -> Iterator[OpenIssue]:
    address = _locate(url, "issue")
    with connect(address.host, address.repository) as forge:
        with _naming(forge, f"issue {address.number}"):
            issue = forge.issue(address.number)
        yield OpenIssue(forge, issue)


@contextmanager
def open_repository(url: str) -> Iterator[OpenRepository]:
    """The address of one of its pull requests or issues will do too."""
    address = locate(url)
    with connect(address.host, address.repository) as forge, cloned(forge) as repository:
        yield OpenRepository(forge, repository)


@contextmanager
def cloned(forge: Forge, enough: Sequence[str] = ()) -> Iterator[Repository]:
    """Every branch as it is now, unless the cache already has the commits in `enough`."""
    with cached_clone(forge) as clone:
        if not (enough and clone.holds(enough)):
            clone.fetch_branches()
        with Repository(clone.path) as repository:
            yield repository


@contextmanager
def fetched(forge: Forge, number: int) -> Iterator[OpenPullRequest]:
    with cached_clone(forge) as clone:
        pull, target = looking_first(_fetch, forge, clone, number)
        with Repository(clone.path) as repository:
            # Once merged, the head is part of its target, and their difference is empty.
            base = pull.base if not pull.is_open and repository.find_commit(pull.base) else target
            yield OpenPullRequest(forge, pull, repository, between(repository, base, pull.head, pull.title, pull.body))


def _fetch(forge: Forge, clone: Clone, number: int) -> tuple[PullRequest, str]:
    with _naming(forge, f"pull request {number}"):
        pull = forge.pull_request(number)
    head, target = clone.fetch(forge.head_ref.format(number), f"refs/heads/{pull.target_branch}")
    if head != pull.head:
        # A forge moves the ref a moment after the push, and another push may have come between the two requests.
        raise LookAgainError(f"pull request {number} is being updated on {forge.host.name}; try again")
    return pull, target


def _locate(url: str, page: str) -> Address:
    address = locate(url)
    if address.page != page:
        raise InputError(f"the address names no {page} of {address.repository}")
    return address


@contextmanager
def _naming(forge: Forge, what: str) -> Iterator[None]:
    try:
        yield
    except ForgeError as error:
        if error.status != 404:
            raise
        cause = f"{forge.repository} has no {what} on {forge.host.name}, or {forge.host.token_variable} may not see it"
        raise ForgeError(cause, 404) from error


def _require_token(host: Host) -> None:
    if not host.authenticated:
        raise InputError(f"posting to {host.name} needs {host.token_variable}")
