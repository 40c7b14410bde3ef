"""A git repository that is only ever read. Trees that a review has to build go to a scratch folder."""

import os
import shutil
import tempfile
from collections.abc import Mapping
from datetime import UTC, datetime
from functools import partial
from pathlib import Path
from typing import Self

from bot.change.git import GitError, ObjectReader, git_version, is_git_dir, run_git
from bot.change.model import Merge
from bot.change.snapshot import Snapshot
from bot.change.trees import GitSnapshot
from bot.errors import InputError, LimitError, UnreadableError
from bot.scratch import Scratch
from bot.text import decode

_USUAL_DEFAULT_BRANCHES = ("origin/HEAD", "origin/main", "origin/master", "main", "master")
_FIRST_GIT_WITH_MERGE_TREE = (2, 38)
_DEEPEN = "this clone is shallow: run `git fetch --unshallow`, or check out with `fetch-depth: 0`"


class Repository:
    def __init__(self, path: Path | str) -> None:
        self.path = Path(path).absolute()
        if not self.path.is_dir():
            raise InputError(f"{path} is not a folder")
        questions = ("--is-inside-work-tree", "--is-shallow-repository", "--absolute-git-dir", "--show-prefix")
        try:
            answers = os.fsdecode(run_git(self.path, ("rev-parse", *questions), {})).split("\n")
        except GitError as error:
            cause = "is not a git repository" if "not a git repository" in str(error) else f"cannot be read: {error}"
            raise InputError(f"{path} {cause}") from error
        # A bare repository inside a checkout could claim a working tree, to have git run its filters.
        self.has_working_tree = answers[0] == "true" and not is_git_dir(self.path)
        self.shallow = answers[1] == "true"
        self.git_dir = Path(answers[2])
        self.prefix = answers[3]
        """Where `path` lies below the root of the working tree."""
        self.root = self.path.resolve().joinpath(*[".."] * self.prefix.count("/")).resolve()
        # Run inside the git directory and without an index, git sees no `.gitattributes` that could hide a file.
        self._environment = {
            "GIT_DIR": str(self.git_dir),
            "GIT_INDEX_FILE": str(self.git_dir / "opcritic-no-index"),
            "GIT_LITERAL_PATHSPECS": "1",
        }
        self._readers: dict[bool, ObjectReader] = {}
        self._scratch: Scratch | None = None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self._stop_readers()
        if self._scratch:
            self._scratch.close()

    def run(self, *arguments: str, stdin: bytes = b"", environment: Mapping[str, str] | None = None) -> bytes:
        """git's output. Paths are literal and relative to the root. Raises GitError."""
        arguments = ("-c", f"core.attributesFile={os.devnull}", *arguments)
        return run_git(self.git_dir, arguments, {**self._environment, **(environment or {})}, stdin)

    def object_size(self, object_id: str) -> int | None:
        found = self._reader(with_contents=False).find(object_id)
        return found.size if found else None

    def read_object(self, object_id: str, most_bytes: int | None = None) -> bytes:
        if most_bytes and (self.object_size(object_id) or 0) > most_bytes:
            raise LimitError(f"larger than the limit of {most_bytes >> 20} MB")
        found = self._reader(with_contents=True).find(object_id)
        if found is None:
            raise UnreadableError(f"git object {object_id[:12]} is missing or corrupt")
        return found.content

    def find_commit(self, revision: str) -> str | None:
        found = self._reader(with_contents=False).find(f"{revision}^{{commit}}") if revision.isprintable() else None
        return found.id if found else None

    def commit(self, revision: str) -> str:
        if commit := self.find_commit(revision):
            return commit
        raise InputError(f"unknown revision {revision!r} in {self.path}" + (f"; {_DEEPEN}" if self.shallow else ""))

    def snapshot(self, revision: str) -> GitSnapshot:
        commit = self.commit(revision)
        return GitSnapshot(self, self._header_values(commit, "tree")[0], commit)

    def empty_snapshot(self) -> GitSnapshot:
        return GitSnapshot(self, self._line("hash-object", "-t", "tree", "--stdin"))

    def message(self, commit: str) -> str:
        return decode(self.read_object(commit).partition(b"\n\n")[2]).strip()

    def parents(self, commit: str) -> list[str]:
        return self._header_values(commit, "parent")

    def commit_time(self, commit: str) -> datetime:
        return datetime.fromtimestamp(int(self._header_values(commit, "committer")[0].split()[-2]), UTC)

    def default_branch(self) -> str:
        """`HEAD` where no branch is known to be the default."""
        for name in (*_USUAL_DEFAULT_BRANCHES, "HEAD"):
            if self.find_commit(name):
                return name
        raise InputError(f"{self.path} has no commits yet")

    def is_narrow_clone(self) -> bool:
        """Whether it is checked out as CI does: shallow, on no branch, or fetched branch by branch."""
        settings = (row.partition(b"\n") for row in self.run("config", "--list", "-z").split(b"\0"))
        fetched = [value for key, _, value in settings if key.startswith(b"remote.") and key.endswith(b".fetch")]
        is_detached = self._line("rev-parse", "--symbolic-full-name", "HEAD") == "HEAD"
        is_clone = bool(fetched) or (self.git_dir / "FETCH_HEAD").exists()
        return self.shallow or is_detached or (is_clone and not any(b"*" in refs for refs in fetched))

    def has_one_branch(self) -> bool:
        """A branch and its copies from remotes count as one."""
        refs = self._line("for-each-ref", "--format=%(refname)", "refs/heads", "refs/remotes").split("\n")
        names = {ref.split("/", 2 if ref.startswith("refs/heads/") else 3)[-1] for ref in refs}
        return len(names - {"HEAD"}) == 1

    def merge_base(self, target: str, head: str) -> str:
        if target == head or target in self.parents(head):
            return target
        try:
            return self._line("merge-base", target, head)
        except GitError as error:
            cause = f"{target[:9]} and {head[:9]} have no common ancestor"
            raise InputError(f"{cause}; {_DEEPEN}" if self.shallow else cause) from error

    def working_tree(self) -> GitSnapshot:
        """The files as they are on disk, untracked ones too, unless ignored."""
        if not self.has_working_tree:
            raise InputError(f"{self.path} has no working tree: name a revision")
        environment = {**self._scratch_index(self.git_dir / "index"), "GIT_WORK_TREE": str(self.root)}
        run_git(self.root, ("-c", "core.safecrlf=false", "-c", "core.splitIndex=false", "add", "--all"), environment)
        return GitSnapshot(self, self._line("write-tree", environment=environment))

    def staged(self) -> GitSnapshot:
        """What a commit would hold. During `git commit -a`, git names another index than the usual one."""
        index = self.root / os.environ.get("GIT_INDEX_FILE", self.git_dir / "index")
        return GitSnapshot(self, self._line("write-tree", environment=self._scratch_index(index)))

    def edited(self, base: GitSnapshot, contents: Mapping[str, str | None]) -> GitSnapshot:
        """`base` with these files rewritten, or removed where the text is None."""
        environment = self._scratch_index()
        rows = []
        for path, text in contents.items():
            blob = self.run("hash-object", "-w", "--stdin", stdin=(text or "").encode()).decode().strip()
            rows.append(f"{0 if text is None else 100644} {blob}\t{path}\0")
        self.run("read-tree", base.tree, environment=environment)
        self.run("update-index", "-z", "--index-info", stdin="".join(rows).encode(), environment=environment)
        return GitSnapshot(self, self._line("write-tree", environment=environment))

    def scratch_commit(self, snapshot: GitSnapshot, parent: str | None) -> str:
        """A commit that lasts until the repository is closed."""
        self._scratch_folder()
        identity = {f"GIT_{who}_{what}": "opcritic" for who in ("AUTHOR", "COMMITTER") for what in ("NAME", "EMAIL")}
        parents = ("-p", parent) if parent else ()
        return self._line(
            "commit-tree", "--no-gpg-sign", *parents, "-m", "scratch", snapshot.tree, environment=identity
        )

    def merge(self, base: Snapshot, target: Snapshot, head: Snapshot) -> Merge:
        assert isinstance(head, GitSnapshot) and target.commit
        self._scratch_folder()
        tip = head.commit or self.scratch_commit(head, base.commit)
        if git_version() < _FIRST_GIT_WITH_MERGE_TREE:
            return self._merge_through_index(base.commit or self.merge_base(target.commit, tip), target.commit, tip)
        try:
            output = self.run("merge-tree", "--write-tree", "--name-only", "--no-messages", "-z", target.commit, tip)
        except GitError as error:
            if error.status != 1 or not error.stdout:
                raise
            output = error.stdout
        tree, *conflicts = filter(None, decode(output).split("\0"))
        return Merge(GitSnapshot(self, tree), tuple(conflicts))

    def _merge_through_index(self, base: str, target: str, tip: str) -> Merge:
        """Older git merges only into a working tree. An empty one will do, and gets just the files that change."""
        folder = Path(tempfile.mkdtemp(dir=self._scratch_folder()))
        git = partial(run_git, folder, environment={**self._scratch_index(), "GIT_WORK_TREE": str(folder)})
        git(("read-tree", target))
        try:
            git(("-c", "core.symlinks=false", "merge-recursive", base, "--", target, tip))
        except GitError as error:
            if error.status != 1:
                raise
        unmerged = git(("diff-files", "--name-only", "--diff-filter=U", "-z"))
        git(("update-index", "--add", "--remove", "-z", "--stdin"), stdin=unmerged)
        conflicts = dict.fromkeys(filter(None, decode(unmerged).split("\0")))
        return Merge(GitSnapshot(self, decode(git(("write-tree",))).strip()), tuple(conflicts))

    def _header_values(self, commit: str, field: str) -> list[str]:
        header = decode(self.read_object(commit).partition(b"\n\n")[0]).split("\n")
        return [line.removeprefix(f"{field} ") for line in header if line.startswith(f"{field} ")]

    def _line(self, *arguments: str, environment: Mapping[str, str] | None = None) -> str:
        return os.fsdecode(self.run(*arguments, environment=environment)).strip()

    def _reader(self, with_contents: bool) -> ObjectReader:
        reader = self._readers.get(with_contents)
        if reader is None or not reader.usable:
            reader = self._readers[with_contents] = ObjectReader(self.git_dir, self._environment, with_contents)
        return reader

    def _stop_readers(self) -> None:
        while self._readers:
            self._readers.popitem()[1].close()

    def _scratch_folder(self) -> Path:
        if self._scratch is None:
            objects = self._line("rev-parse", "--path-format=absolute", "--git-path", "objects")
            self._scratch = Scratch()
            own_objects = self._scratch.path / "objects"
            (own_objects / "info").mkdir(parents=True)
            (own_objects / "info/alternates").write_bytes(os.fsencode(objects))
            self._environment["GIT_OBJECT_DIRECTORY"] = str(own_objects)
            self._stop_readers()
        return self._scratch.path

    def _scratch_index(self, copy_of: Path | None = None) -> dict[str, str]:
        index = self._scratch_folder() / "index"
        index.unlink(missing_ok=True)
        if copy_of and copy_of.exists():
            # With its time kept, git still notices files that were edited in the same instant as the index.
            shutil.copy2(copy_of, index)
        return {**self._environment, "GIT_INDEX_FILE": str(index)}
