"""JSON over HTTP for Gitea and GitCode, with the shapes that both took from GitHub."""

from collections.abc import Iterator, Mapping
from datetime import datetime
from itertools import count
from typing import Any, TypeVar

import httpx2
from pydantic import AliasPath, BaseModel, Field, TypeAdapter, ValidationError

from bot.forges.errors import ForgeError, failure, rejected_token, repeating
from bot.forges.forge import TIMEOUT_SECONDS, Forge
from bot.forges.hosts import Host
from bot.forges.model import Issue, MergedPullRequest, PullRequest


class Item(BaseModel):
    id: int


class Authored(BaseModel):
    author: str = Field("", validation_alias=AliasPath("user", "login"))
    body: str | None = None


class CommentItem(Item, Authored):
    created_at: datetime
    html_url: str = ""


class User(BaseModel):
    login: str


class _Issue(Authored):
    title: str
    created_at: datetime


class _Pull(Authored):
    number: int
    title: str
    state: str
    draft: bool | None = None
    head: str = Field(validation_alias=AliasPath("head", "sha"))
    target_branch: str = Field(validation_alias=AliasPath("base", "ref"))
    base: str = Field("", validation_alias=AliasPath("base", "sha"))
    merge_base: str | None = None


class _ListedPull(Item, Authored):
    number: int
    title: str
    html_url: str = ""
    merged_at: str | None = None
    merge_commit_sha: str | None = None


# Loading the certificates takes longer than most jobs do, so it is done once.
_TLS = httpx2.create_ssl_context()
_Shape = TypeVar("_Shape")
_Item = TypeVar("_Item", bound=Item)


class RestForge(Forge):
    page_size: Mapping[str, int]
    merged_filter: Mapping[str, str]

    def __init__(self, host: Host, repository: str) -> None:
        super().__init__(host, repository)
        self.root = f"/repos/{repository}"
        headers = {"Authorization": f"Bearer {host.token}"} if host.token else {}
        self._client = httpx2.Client(base_url=host.api_url, headers=headers, timeout=TIMEOUT_SECONDS, verify=_TLS)

    def close(self) -> None:
        self._client.close()

    def login(self) -> str | None:
        try:
            return self.get("/user", User).login
        except ForgeError as error:
            if error.denied:
                return None
            raise

    def pull_request(self, number: int) -> PullRequest:
        pull = self.get(f"{self.root}/pulls/{number}", _Pull)
        return PullRequest(
            number=pull.number,
            title=pull.title,
            body=pull.body or "",
            author=pull.author,
            head=pull.head,
            target_branch=pull.target_branch,
            base=pull.merge_base or pull.base,
            is_open=pull.state in ("open", "opened"),
            draft=bool(pull.draft),
        )

    def merged_pull_requests(self) -> Iterator[MergedPullRequest]:
        for pull in self.pages(f"{self.root}/pulls", _ListedPull, self.merged_filter):
            if pull.merged_at and pull.merge_commit_sha:
                yield MergedPullRequest(pull.number, pull.title, pull.body or "", pull.merge_commit_sha, pull.html_url)

    def issue(self, number: int) -> Issue:
        issue = self.get(f"{self.root}/issues/{number}", _Issue)
        return Issue(number, issue.title, issue.body or "", issue.author, issue.created_at)

    def get(self, path: str, shape: type[_Shape]) -> _Shape:
        return self._parsed(self.send("GET", path), TypeAdapter(shape))

    def pages(self, path: str, shape: type[_Item], query: Mapping[str, str] | None = None) -> Iterator[_Item]:
        """Routes differ in the paging headers that they send and some ignore `page`, so this ends at nothing new."""
        seen: set[int] = set()
        adapter: TypeAdapter[list[_Item]] = TypeAdapter(list[shape])  # type: ignore[valid-type]
        for page in count(1):
            response = self.send("GET", path, query={**(query or {}), **self.page_size, "page": page})
            items = [item for item in self._parsed(response, adapter) if item.id not in seen]
            seen.update(item.id for item in items)
            yield from items
            if not items or response.headers.get("x-total-count") == str(len(seen)):
                return

    def send(self, method: str, path: str, body: Any = None, query: Mapping[str, Any] | None = None) -> httpx2.Response:
        return repeating(self._send_once, method, path, body, query)

    def _send_once(self, method: str, path: str, body: Any, query: Mapping[str, Any] | None) -> httpx2.Response:
        creates = method == "POST"
        try:
            response = self._client.request(method, path, json=body, params=query)
        except httpx2.RequestError as error:
            raise failure(self.host.name, 0, str(error) or type(error).__name__, {}, creates) from error
        if response.is_success or (method == "DELETE" and response.status_code == 404):
            return response
        if response.status_code == 401:
            raise rejected_token(self.host)
        words = f"{_complaint(response)} ({method} {path})"
        raise failure(self.host.name, response.status_code, words, response.headers, creates)

    def _parsed(self, response: httpx2.Response, shape: TypeAdapter[_Shape]) -> _Shape:
        try:
            return shape.validate_json(response.content)
        except ValidationError as error:
            first = error.errors()[0]
            cause = f"{'.'.join(map(str, first['loc']))} {first['msg']}".strip()
            raise ForgeError(f"{response.url} did not answer like {self.host.kind}: {cause}") from error


def _complaint(response: httpx2.Response) -> str:
    try:
        answer = response.json()
        return str(answer.get("error_message") or answer["message"])[:120]
    except (ValueError, KeyError, AttributeError):
        return response.reason_phrase
