"""Real git repositories, and the command line run against them."""

import json
import os
import subprocess
import sys
from pathlib import Path

PROJECT = Path(__file__).parents[2]


class GitRepo:
    def __init__(self, path):
        self.path = Path(path)
        self.path.mkdir(parents=True, exist_ok=True)
        self.git("init", "--quiet", "--initial-branch=main")

    def git(self, *arguments, env=None):
        identity = ["-c", "user.name=Test", "-c", "user.email=test@example.invalid", "-c", "commit.gpgsign=false"]
        command = ["git", *identity, "-C", self.path, *arguments]
        done = subprocess.run(command, capture_output=True, check=True, env={**os.environ, **(env or {})})
        return done.stdout.decode(errors="replace").removesuffix("\n")

    def write(self, files):
        """`files` maps paths to text or bytes; None deletes one."""
        for name, content in files.items():
            path = self.path / name
            if content is None:
                path.unlink()
            else:
                path.parent.mkdir(parents=True, exist_ok=True)
                path.write_bytes(content.encode() if isinstance(content, str) else content)

    def commit(self, files, message="change", date=None):
        self.write(files)
        self.git("add", "--all")
        dates = {"GIT_AUTHOR_DATE": date, "GIT_COMMITTER_DATE": date} if date else None
        self.git("commit", "--quiet", "--allow-empty", "-m", message, env=dates)
        return self.git("rev-parse", "HEAD")

    def switch(self, branch, start=None):
        """Creates the branch if `start` is given."""
        self.git("switch", "--quiet", *(["-c", branch, start] if start else [branch]))


def opcritic_command(*arguments):
    return [sys.executable, "-m", "bot", *map(str, arguments)]


def opcritic_environment(extra=None):
    return {**os.environ, "PYTHONPATH": str(PROJECT), **(extra or {})}


def opcritic(*arguments, stdin=None, env=None, cwd=None):
    command, environment = opcritic_command(*arguments), opcritic_environment(env)
    return subprocess.run(
        command, input=stdin or "", capture_output=True, text=True, env=environment, cwd=cwd, timeout=300
    )


def opcritic_json(*arguments, status=0, **keywords):
    done = opcritic(*arguments, "--format", "json", **keywords)
    assert done.returncode == status, done.stderr
    return json.loads(done.stdout)
