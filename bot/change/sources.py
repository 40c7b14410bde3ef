"""The ways to name a change."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace

from bot.change.comparison import changed_files
from bot.change.diff import parse_diff
from bot.change.model import Change, FileChange
from bot.change.patching import PatchMismatchError, patched_contents, reversed_change
from bot.change.repository import Repository
from bot.change.snapshot import MemorySnapshot
from bot.change.trees import GitSnapshot
from bot.errors import InputError, LimitError, UnreadableError
from bot.limits import MAX_PATCH_BYTES


def between(repository: Repository, base: str, head: str, title: str = "", description: str = "") -> Change:
    """Like a pull request from `head` into `base`. Without a title, the head's commit message describes it."""
    tip = repository.commit(head)
    if not title:
        title, _, description = repository.message(tip).partition("\n")
    change = _towards(repository, base, tip, repository.snapshot(tip))
    return replace(change, title=title, description=description.strip())


def of_commit(repository: Repository, revision: str) -> Change:
    """What one commit brought to its branch: against its first parent, or against nothing for a root commit."""
    commit = repository.commit(revision)
    if parents := repository.parents(commit):
        return between(repository, parents[0], commit)
    title = repository.message(commit).partition("\n")[0]
    return replace(_from_nothing(repository, repository.snapshot(commit)), title=title)


def uncommitted(repository: Repository, base: str | None = None, staged: bool = False) -> Change:
    """The working tree against the default branch, or what is staged against HEAD, unless `base` names another."""
    head = repository.staged() if staged else repository.working_tree()
    if base is None and repository.find_commit("HEAD") is None:
        return _from_nothing(repository, head)
    target = base or ("HEAD" if staged else repository.default_branch())
    change = _towards(repository, target, repository.commit("HEAD"), head)
    if target != "HEAD" or base or staged:
        return change
    if not _has_work_in_progress(repository, change):
        raise _no_target(repository)
    return replace(change, target_unknown=True)


def target_branch(repository: Repository, head: str) -> str:
    """What `head` is compared with unless the user says."""
    target = repository.default_branch()
    if target == "HEAD" and repository.commit(head) == repository.commit(target):
        raise _no_target(repository)
    return target


def unless_its_own_target(repository: Repository, change: Change, head: str) -> Change:
    """For a review against the default branch, which must not pass for having compared that branch with itself."""
    if not _is_its_own_target(repository, head):
        return change
    if not change.files:
        raise InputError(
            f"{repository.path} is a clone of one branch, so that branch would be compared with itself: "
            "fetch the target branch with its history, and name it with --base"
        )
    return replace(change, target_unknown=True)


def from_patch(patch: bytes, source: str, repository: Repository | None = None, base: str | None = None) -> Change:
    """A patch on top of `base`; without a repository, its hunks alone."""
    if len(patch) > MAX_PATCH_BYTES:
        raise InputError(f"{source} is larger than the limit of {MAX_PATCH_BYTES >> 20} MB")
    files = parse_diff(patch, source)
    if repository is None or not files:
        added = {file.path: _added_text(file) for file in files if file.status == "added" and file.kind == "text"}
        nothing = MemorySnapshot({})
        return Change(files=files, base=nothing, head=MemorySnapshot(added), target=nothing, partial=True)

    before, after = _patch_sides(repository, repository.snapshot(base or "HEAD"), files, source)
    # git's own view has the context that the patch may lack, and the lines where the hunks really landed.
    as_applied = {file.path: file for file in changed_files(repository, before, after)}
    files = tuple(as_applied.get(file.path, file) for file in files)
    return Change(files=files, base=before, head=after, target=before, repository=repository)


def _has_work_in_progress(repository: Repository, change: Change) -> bool:
    """In a clone, new files alone do not count: a CI job leaves its own in the checkout."""
    is_clone = bool(repository.run("remote")) or (repository.git_dir / "FETCH_HEAD").exists()
    return any(file.status != "added" or not is_clone for file in change.files)


def _is_its_own_target(repository: Repository, head: str) -> bool:
    """A pull request may come from a fork's `main`, so in CI the name of the only branch proves nothing."""
    commit = repository.find_commit(head)
    is_same = commit is not None and commit == repository.commit(repository.default_branch())
    return is_same and repository.has_one_branch() and repository.is_narrow_clone()


def _no_target(repository: Repository) -> InputError:
    return InputError(
        f"{repository.path} has no default branch to compare with, as in a clone of one branch: "
        "fetch the target branch with its history, and name it with --base"
    )


def _from_nothing(repository: Repository, head: GitSnapshot) -> Change:
    empty = repository.empty_snapshot()
    return Change(
        files=changed_files(repository, empty, head), base=empty, head=head, target=empty, repository=repository
    )


def _towards(repository: Repository, target_revision: str, tip: str, head: GitSnapshot) -> Change:
    target_commit = repository.commit(target_revision)
    target = repository.snapshot(target_commit)
    merge_base = repository.merge_base(target_commit, tip)
    base = target if merge_base == target_commit else repository.snapshot(merge_base)
    files = changed_files(repository, base, head)
    return Change(files=files, base=base, head=head, target=target, repository=repository)


def _patch_sides(
    repository: Repository, start: GitSnapshot, files: Sequence[FileChange], source: str
) -> tuple[GitSnapshot, GitSnapshot]:
    """The trees before and after a patch. One that `start` already holds is reviewed by taking it out."""
    files = [file for file in files if file.kind == "text"]
    try:
        return start, repository.edited(start, patched_contents(start, files))
    except (PatchMismatchError, LimitError, UnreadableError) as error:
        with suppress(PatchMismatchError, LimitError, UnreadableError):
            return repository.edited(start, patched_contents(start, [reversed_change(file) for file in files])), start
        raise InputError(
            f"{source} does not apply to {(start.commit or '')[:9]}: {error}; name its base with --base, "
            "or leave out --repo to review its hunks alone"
        ) from error


def _added_text(file: FileChange) -> str:
    return "".join(f"{line.text}\n" for hunk in file.hunks for line in hunk.lines)
