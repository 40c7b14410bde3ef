"""Splits a change into conversations: one for each operator or folder, riskiest first."""

from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from posixpath import dirname, join

from bot.agent.excerpts import Excerpt, excerpts_of
from bot.agent.workspace import Workspace
from bot.change.model import Change
from bot.change.snapshot import Snapshot
from bot.operators.layout import Role, operator_root, role_of
from bot.report import FileResult
from bot.syntax.languages import language_of

# Models miss more as a prompt grows, whatever their context holds.
_MOST_BATCH_TOKENS = 24_000
_MOST_BATCH_FILES = 30
_FOLDERS_IN_A_SWEEP = 16
_SMALL_SHARE_OF_A_BATCH = 0.1
_CODE_BY_RISK: tuple[Role, ...] = (
    *("tiling", "kernel", "host", "infershape", "api", "aicpu", "definition", "proto", "graph", "other"),
)
_REST_BY_RISK: tuple[Role, ...] = ("config", "other", "readme", "docs", "example", "test")


@dataclass(frozen=True)
class Batch:
    folder: str
    part: int
    excerpts: tuple[Excerpt, ...]

    @property
    def name(self) -> str:
        return f"{self.folder or '.'} {self.part}"

    @cached_property
    def paths(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys(excerpt.file.path for excerpt in self.excerpts))

    @property
    def tokens(self) -> int:
        return sum(excerpt.tokens for excerpt in self.excerpts)


def batches_of(
    change: Change, files: Iterable[FileResult], suspects: Collection[str], workspace: Workspace, context_tokens: int
) -> list[Batch]:
    """`suspects` are the paths where the checks found something."""
    most_tokens = min(_MOST_BATCH_TOKENS, context_tokens // 4)
    by_folder: dict[str, list[Excerpt]] = {}
    for result in files:
        file, root = change.by_path[result.path], operator_root(change.head, result.path)
        skills = [hunk.skills for hunk in result.hunks]
        excerpts = excerpts_of(file, role_of(file.path, root), skills, workspace, most_tokens)
        by_folder.setdefault(dirname(file.path) if root is None else root, []).extend(excerpts)
    batches = [
        Batch(folder, part, tuple(excerpts))
        for folder, group in _gathered(by_folder, change, most_tokens).items()
        for part, excerpts in enumerate(_packed(sorted(group, key=_rank), most_tokens), 1)
    ]

    def risk(batch: Batch) -> tuple[bool, int, int]:
        return not any(path in suspects for path in batch.paths), _rank(batch.excerpts[0]), -batch.tokens

    return sorted(batches, key=risk)


def likely_count(change: Change, tokens: int) -> int:
    """About how many batches a change makes whose hunks hold `tokens`, without building them."""
    folders = len({operator_root(change.head, file.path) for file in change.files})
    if folders > _FOLDERS_IN_A_SWEEP:
        folders = 1 + len(change.files) // _MOST_BATCH_FILES
    return folders + tokens // _MOST_BATCH_TOKENS


def is_operator(snapshot: Snapshot, folder: str) -> bool:
    return operator_root(snapshot, join(folder, "README.md")) == folder


def _gathered(by_folder: dict[str, list[Excerpt]], change: Change, most_tokens: int) -> dict[str, list[Excerpt]]:
    """Small edits share a conversation, since each costs a prompt. An operator keeps its own, except in a sweep."""
    is_sweep = len(by_folder) > _FOLDERS_IN_A_SWEEP
    kept: dict[str, list[Excerpt]] = {}
    for folder, group in by_folder.items():
        is_small = sum(excerpt.tokens for excerpt in group) < most_tokens * _SMALL_SHARE_OF_A_BATCH
        shares = is_small and (is_sweep or not is_operator(change.head, folder)) and len(by_folder) > 1
        kept.setdefault("" if shares else folder, []).extend(group)
    return kept


def _packed(excerpts: Sequence[Excerpt], most_tokens: int) -> Iterator[list[Excerpt]]:
    batch: list[Excerpt] = []
    for excerpt in excerpts:
        if len(batch) == _MOST_BATCH_FILES or (
            batch and sum(held.tokens for held in batch) + excerpt.tokens > most_tokens
        ):
            yield batch
            batch = []
        batch.append(excerpt)
    if batch:
        yield batch


def _rank(excerpt: Excerpt) -> int:
    if excerpt.role in _CODE_BY_RISK and language_of(excerpt.file.path) in ("cpp", "python"):
        return _CODE_BY_RISK.index(excerpt.role)
    return len(_CODE_BY_RISK) + _REST_BY_RISK.index(excerpt.role if excerpt.role in _REST_BY_RISK else "other")
