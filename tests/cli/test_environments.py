"""Machines that differ from a developer's: the command works there, or says what is wrong."""

import os
import select
import shutil
import signal
import socket
import socketserver
import struct
import subprocess
import sys
import threading
from contextlib import suppress

import pytest

from bot.errors import InputError
from bot.locations import cache_folder, trim_cache
from tests.support.fake_model import FakeModel, calls
from tests.support.repos import opcritic, opcritic_environment, opcritic_json
from tests.support.team_rule import SKILL, function, places

FAULTY = function("F", "Unsafe(size);")
EXPLICIT_BARE = {"GIT_CONFIG_COUNT": "1", "GIT_CONFIG_KEY_0": "safe.bareRepository", "GIT_CONFIG_VALUE_0": "explicit"}


@pytest.fixture
def topic(repo):
    repo.commit(SKILL)
    repo.switch("topic", "main")
    repo.commit({"a.cpp": FAULTY})
    repo.switch("main")
    return repo


def old_git(folder, version):
    """The real git, which gives this version and refuses what came after 2.34."""
    script = folder / "git"
    script.write_text(
        f'#!/bin/sh\ncase " $* " in\n" version ") echo "git version {version}"; exit;;\n'
        f'*" --batch-command "*|*" --write-tree "*) exit 129;;\nesac\nexec "{shutil.which("git")}" "$@"\n'
    )
    script.chmod(0o755)
    return {"PATH": f"{folder}{os.pathsep}{os.environ['PATH']}"}


def test_the_oldest_git_merges_as_a_new_one_does(repo, tmp_path):
    padding = "".join(f"int Other{number}();\n" for number in range(9))
    repo.commit({"split.h": "int Split(int a);\n" + padding, "冲突.txt": "1\n", "old.txt": padding, "gone.txt": "1\n"})
    repo.switch("topic", "main")
    use = '#include "split.h"\nint Use() { return Split(1); }\n'
    edited = "int Split(int a);\n" + padding + "int Last();\n"
    repo.commit({"use.cpp": use, "split.h": edited, "冲突.txt": "2\n", "old.txt": padding + "x\n", "gone.txt": "2\n"})
    repo.switch("main")
    renamed = {"old.txt": None, "new.txt": padding}
    repo.commit({"split.h": "int Split(int a, int b);\n" + padding, "冲突.txt": "3\n", "gone.txt": None, **renamed})

    old = opcritic_json("review", "--repo", repo.path, "--head", "topic", env=old_git(tmp_path, "2.34.1"))

    assert places(old) == [("use.cpp", 2)]
    assert any("`gone.txt`, `冲突.txt`." in note for note in old["notes"])
    assert repo.git("status", "--porcelain") == ""


@pytest.mark.parametrize("command", ["review", "doctor"])
def test_a_git_that_is_too_old_is_named(topic, tmp_path, command):
    done = opcritic(command, cwd=topic.path, env=old_git(tmp_path, "2.25.1"))
    assert done.returncode == 2
    assert "git 2.25.1 is too old; install 2.34" in done.stdout + done.stderr


def test_a_named_bare_repository_opens_where_git_wants_that_explicit(topic, tmp_path):
    topic.git("clone", "--quiet", "--bare", ".", str(tmp_path / "bare"))
    report = opcritic_json("review", "--repo", tmp_path / "bare", "--head", "topic", env=EXPLICIT_BARE)
    assert places(report) == [("a.cpp", 3)]
    assert "safe.bareRepository" in opcritic("doctor", env=EXPLICIT_BARE).stdout


@pytest.mark.parametrize(
    "arguments", [["review"], ["review", "--head", "HEAD"], ["ci", "--log", "report.json"], ["owners"]]
)
def test_a_clone_of_one_branch_is_not_compared_with_itself(topic, tmp_path, arguments):
    topic.git("clone", "--quiet", "--depth=1", "--branch=topic", topic.path.as_uri(), str(tmp_path / "ci"))
    (tmp_path / "ci/report.json").write_text("{}")
    done = opcritic(*arguments, cwd=tmp_path / "ci")
    assert (done.returncode, done.stdout) == (2, "")
    assert "--base" in done.stderr


@pytest.mark.parametrize("narrowing", ["--depth=1", "--single-branch"])
def test_an_edit_in_a_clone_of_one_branch_does_not_pass_the_branch(topic, tmp_path, narrowing):
    clone = tmp_path / "ci"
    topic.git("clone", "--quiet", narrowing, "--branch=topic", topic.path.as_uri(), str(clone))
    (clone / "a.cpp").write_text(FAULTY + function("G", "Unsafe(1);"))
    report = opcritic_json("review", cwd=clone, status=3)
    assert places(report) == [("a.cpp", 7)]
    assert "--base" in report["problems"][0]
    assert opcritic_json("review", "--base", "HEAD", cwd=clone)["complete"]


@pytest.fixture(params=["--depth=1", "--single-branch", "fetch"])
def clone_of_a_forks_main(request, topic, tmp_path):
    topic.git("merge", "--quiet", "topic")
    clone = tmp_path / "ci"
    if request.param == "fetch":
        topic.git("init", "--quiet", "--initial-branch=main", str(clone))
        topic.git("-C", str(clone), "pull", "--quiet", topic.path.as_uri(), "main")
    else:
        topic.git("clone", "--quiet", request.param, topic.path.as_uri(), str(clone))
    return clone


@pytest.mark.parametrize("flags", [(), ("--head", "HEAD")])
def test_an_only_branch_named_main_is_not_compared_with_itself(clone_of_a_forks_main, flags):
    done = opcritic("review", *flags, cwd=clone_of_a_forks_main)
    assert (done.returncode, done.stdout) == (2, "")
    assert "compared with itself" in done.stderr and "--base" in done.stderr


def test_a_file_that_ci_leaves_does_not_pass_an_only_branch_named_main(clone_of_a_forks_main):
    (clone_of_a_forks_main / "report.json").write_text("{}")
    assert "--base" in opcritic_json("review", cwd=clone_of_a_forks_main, status=3)["problems"][0]


def test_a_developer_works_in_a_narrow_clone_of_main(clone_of_a_forks_main):
    clone = clone_of_a_forks_main
    (clone / "a.cpp").write_text(FAULTY + function("G", "Unsafe(1);"))
    assert places(opcritic_json("review", cwd=clone)) == [("a.cpp", 7)]
    (clone / "a.cpp").write_text(FAULTY)
    (clone / "b.cpp").write_text(function("H", "Unsafe(2);"))
    assert places(opcritic_json("review", cwd=clone)) == [("b.cpp", 3)]


def test_a_failed_build_of_main_is_explained_in_a_narrow_clone(clone_of_a_forks_main, tmp_path):
    (log := tmp_path / "build.log").write_text("a.cpp:3:5: error: 'Unsafe' was not declared in this scope\n")
    done = opcritic("ci", "--log", str(log), cwd=clone_of_a_forks_main)
    assert done.returncode == 0 and "a.cpp:3" in done.stdout


def test_work_in_progress_needs_no_default_branch_and_no_work_is_said(topic):
    assert "nothing was reviewed" in opcritic_json("review", cwd=topic.path)["notes"][0]
    topic.git("branch", "--move", "main", "trunk")
    topic.write({"b.cpp": FAULTY})
    report = opcritic_json("review", cwd=topic.path)
    assert places(report) == [("b.cpp", 3)]
    assert "Only uncommitted edits" in report["notes"][0]


@pytest.mark.parametrize("flags", [("--base", "HEAD"), ("--base", "main", "--path", "misspelt")])
def test_a_review_of_nothing_says_so(topic, flags):
    topic.switch("topic")
    [note] = opcritic_json("review", *flags, cwd=topic.path)["notes"]
    assert "nothing was reviewed" in note


def test_doctor_names_a_cache_that_cannot_be_made(tmp_path):
    (tmp_path / "file").touch()
    done = opcritic("doctor", env={"XDG_CACHE_HOME": str(tmp_path / "file")})
    assert done.returncode == 2
    assert "FIX cache   cannot make the cache folder" in done.stdout


def test_without_a_home_folder_the_cache_says_what_to_set(monkeypatch):
    monkeypatch.delenv("XDG_CACHE_HOME")
    monkeypatch.delenv("HOME", raising=False)
    monkeypatch.setattr(os, "getuid", lambda: 1_234_567)
    with pytest.raises(InputError, match=r"no home folder.*XDG_CACHE_HOME"):
        cache_folder("clones")


def test_a_trimmed_cache_keeps_what_was_used_last(tmp_path):
    for age, name in enumerate("bca"):
        (tmp_path / name).write_bytes(bytes(10))
        os.utime(tmp_path / name, (100 - age, 100 - age))
    trim_cache(tmp_path, 25)
    assert sorted(path.name for path in tmp_path.iterdir()) == ["b", "c"]


class Socks5(socketserver.BaseRequestHandler):
    """Connects to ports of this machine alone."""

    def handle(self):
        client = self.request
        client.recv(260)
        client.sendall(b"\5\0")
        [port] = struct.unpack("!H", client.recv(260)[-2:])
        self.server.ports.append(port)
        with socket.create_connection(("127.0.0.1", port)) as server, suppress(ConnectionError):
            client.sendall(b"\5\0\0\1" + bytes(6))
            while data := (ready := select.select([client, server], [], [])[0][0]).recv(65536):
                (server if ready is client else client).sendall(data)


def test_the_model_is_reached_through_a_socks_proxy():
    replies = [calls(read_lines={"path": "sample.cpp"}), lambda seen: {"word": seen.tool_results[0]}]
    with socketserver.ThreadingTCPServer(("127.0.0.1", 0), Socks5) as proxy, FakeModel(doctor=replies) as model:
        proxy.ports = []
        threading.Thread(target=proxy.serve_forever, daemon=True).start()
        address = f"socks5://127.0.0.1:{proxy.server_address[1]}"
        proxies = {"all_proxy": address, "http_proxy": "", "no_proxy": ""}
        done = opcritic("doctor", env={**model.environment(), **proxies})
        proxy.shutdown()
    assert (done.returncode, done.stderr) == (0, "")
    assert proxy.ports and "ALL_PROXY" in done.stdout


def test_a_proxy_of_an_unknown_kind_is_named_without_its_password(topic):
    with FakeModel() as model:
        environment = {**model.environment(), "all_proxy": "socks://me:hidden@127.0.0.1:1"}
        runs = [opcritic(*words, cwd=topic.path, env=environment) for words in (["doctor"], ["review", "--head=topic"])]
    for done in runs:
        assert done.returncode == 2
        assert "ALL_PROXY must be" in done.stdout + done.stderr
        assert "hidden" not in done.stdout + done.stderr


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux signals a parent's death")
def test_a_worker_that_holds_the_interpreter_lock_dies_with_its_parent():
    program = """
import os
from bot.review.relay import relayed

def work(_):
    print(os.getpid(), flush=True)
    sum(range(10**11))

relayed(work, [0], 1)
"""
    with subprocess.Popen(
        [sys.executable, "-c", program], stdout=subprocess.PIPE, env=opcritic_environment()
    ) as parent:
        worker = int(parent.stdout.readline())
        parent.kill()
        # The pipe closes once the worker has gone too.
        closed = select.select([parent.stdout], [], [], 60)[0]
        if not closed:
            os.kill(worker, signal.SIGKILL)
    assert closed
