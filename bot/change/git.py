"""Runs git, with nothing that the caller's environment could redirect."""

import os
import subprocess
import threading
from collections.abc import Mapping, Sequence
from pathlib import Path

from bot.errors import InputError

# git exports these to hooks; they would point every command at another repository or reshape its output.
_REDIRECTING = frozenset(
    {"GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_COMMON_DIR", "GIT_PREFIX", "GIT_DIFF_OPTS", "GIT_EXTERNAL_DIFF"}
)
_OVERRIDES = ("core.quotePath=false", "color.ui=never", "core.fsmonitor=false", "log.showSignature=false")
GIT = ("git", "--no-replace-objects", *(word for setting in _OVERRIDES for word in ("-c", setting)))


class GitError(InputError):
    def __init__(self, status: int, stdout: bytes, stderr: bytes) -> None:
        lines = stderr.decode(errors="replace").strip().split("\n")
        cause = next((line for line in lines if line.startswith(("fatal:", "error:"))), lines[-1])
        super().__init__(f"git: {cause.removeprefix('fatal: ').removeprefix('error: ')}")
        self.status = status
        self.stdout = stdout


def git_environment(extra: Mapping[str, str]) -> dict[str, str]:
    inherited = {name: value for name, value in os.environ.items() if name not in _REDIRECTING}
    return {**inherited, "LC_ALL": "C", "GIT_TERMINAL_PROMPT": "0", "GIT_OPTIONAL_LOCKS": "0", **extra}


def run_git(folder: Path, arguments: Sequence[str], environment: Mapping[str, str], stdin: bytes = b"") -> bytes:
    try:
        done = subprocess.run(
            [*GIT, "-C", folder, *arguments], input=stdin, capture_output=True, env=git_environment(environment)
        )
    except FileNotFoundError as error:
        raise InputError("git is not installed, or not on PATH") from error
    if done.returncode:
        raise GitError(done.returncode, done.stdout, done.stderr)
    return done.stdout


class ObjectReader:
    """One `git cat-file` process that answers every read. Threads may share it; forked processes may not."""

    def __init__(self, folder: Path, environment: Mapping[str, str]) -> None:
        self.owner = os.getpid()
        self._lock = threading.Lock()
        self._process = subprocess.Popen(
            [*GIT, "-C", folder, "cat-file", "--batch-command"],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            env=git_environment(environment),
        )
        assert self._process.stdin and self._process.stdout
        self._questions, self._answers = self._process.stdin, self._process.stdout

    def describe(self, name: str) -> tuple[str, int] | None:
        """An object's id and size; None if there is no such object."""
        with self._lock:
            return self._ask("info", name)

    def read(self, object_id: str) -> bytes | None:
        with self._lock:
            found = self._ask("contents", object_id)
            if found is None:
                return None
            content = self._answers.read(found[1] + 1)
            return content[:-1] if len(content) > found[1] else None

    @property
    def usable(self) -> bool:
        # git exits on a corrupt object.
        return self.owner == os.getpid() and not self._answers.closed

    def close(self) -> None:
        if self.owner == os.getpid():
            self._process.kill()
            self._process.wait()
            self._answers.close()
            self._questions.close()

    def _ask(self, command: str, name: str) -> tuple[str, int] | None:
        if self._answers.closed:
            return None
        os.write(self._questions.fileno(), os.fsencode(f"{command} {name}\n"))
        answer = self._answers.readline().split()
        if not answer:
            self.close()
        return (answer[0].decode(), int(answer[2])) if len(answer) == 3 and answer[2].isdigit() else None
