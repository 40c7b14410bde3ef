import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from bot.change.diff import parse_diff
from bot.change.patching import patched_contents, reversed_change
from bot.change.snapshot import MemorySnapshot
from bot.errors import InputError
from tests.support.repos import GitRepo

HUNK = "@@ -1,2 +1,2 @@\n one\n-two\n+zwei\n"
PATCH = f"diff --git a/k.cpp b/k.cpp\n--- a/k.cpp\n+++ b/k.cpp\n{HUNK}"


def added(patch):
    return {file.path: sorted(file.added) for file in parse_diff(patch.encode() if isinstance(patch, str) else patch)}


@pytest.mark.parametrize("name", ["算子/a b.cpp", "x b/y.cpp", 'say "hi".cpp', "a/k.cpp", "tab\there.cpp", "r&d.cpp"])
@pytest.mark.parametrize(
    "setting", ["core.quotePath=true", "diff.noprefix=true", "diff.mnemonicPrefix=true", "color.ui=always"]
)
def test_paths_are_read_as_git_means_them(repo, name, setting):
    repo.commit({name: "one\ntwo\n"})
    repo.write({name: "one\nzwei\n"})
    assert added(repo.git("-c", setting, "diff") + "\n") == {name: [2]}


def test_each_kind_of_entry(repo):
    repo.commit({"old.h": "a\nb\nc\nd\n", "gone.h": "x\n", "link": "plain\n"})
    repo.write({"old.h": None, "新.h": "a\nb\nc\nd\ne\n", "gone.h": None, "empty.h": "", "blob": b"\0\1", "link": None})
    (repo.path / "link").symlink_to("elsewhere")
    repo.commit({})
    files = parse_diff(repo.git("format-patch", "--stdout", "-1").encode())
    assert {file.path: (file.status, file.kind, file.old_path) for file in files} == {
        "新.h": ("renamed", "text", "old.h"),
        "gone.h": ("deleted", "text", "gone.h"),
        "empty.h": ("added", "text", None),
        "blob": ("added", "binary", None),
        "link": ("modified", "symlink", "link"),
    }


@pytest.mark.parametrize(
    "saved",
    [
        PATCH.replace("\n", "\r\n").encode(),
        PATCH.encode("utf-8-sig"),
        PATCH.replace("\n", "  \n").encode(),
        PATCH.rstrip("\n").encode(),
        PATCH.replace("zwei", "二").encode("gbk"),
        PATCH.replace("zwei", "a\x0cb\u2028c\rd").encode(),
        f"--- k.cpp.orig\t2026-01-01\n+++ k.cpp\t2026-01-02\n{HUNK}".encode(),
        f"--- a/k.cpp\n+++ b/k.cpp\n{HUNK}\\ No newline at end of file\n".encode(),
    ],
)
def test_a_patch_reads_the_same_however_it_was_saved(saved):
    assert added(saved) == {"k.cpp": [2]}


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"<html>Sign in</html>", "not a unified diff"),
        (HUNK.encode(), "no file header"),
        (PATCH.encode("utf-16"), "UTF-16"),
        (PATCH.removesuffix("+zwei\n").encode(), "shorter than expected"),
        (PATCH.removesuffix(HUNK).encode(), "ends before the hunks"),
        ((PATCH * 2).encode(), "more than once"),
        (b"diff --cc k.cpp\n--- a/k.cpp\n+++ b/k.cpp\n@@@ -1 -1 +1 @@@\n++x\n", "combined diff"),
        (b"diff --git nonsense\n", "names no path"),
    ],
)
def test_what_is_no_diff_is_refused_with_the_cause(content, cause):
    with pytest.raises(InputError, match=cause):
        parse_diff(content)


LINES = st.lists(st.sampled_from(["a", "b", "c", "", "-- x", "++ y", "@@ z"]), max_size=25)


@settings(max_examples=60, derandomize=True, deadline=None, database=None)
@given(LINES, LINES, st.sampled_from([0, 1, 3]))
def test_hunks_map_lines_and_apply_both_ways(tmp_path_factory, old, new, context):
    repo = GitRepo(tmp_path_factory.mktemp("repo"))
    before, after = ("".join(f"{line}\n" for line in lines) for lines in (old, new))
    repo.commit({"f": before})
    repo.write({"f": after})
    files = parse_diff((repo.git("diff", f"-U{context}") + "\n").encode())
    assert bool(files) == (old != new)
    for file in files:
        kept = [number for number in range(1, len(new) + 1) if number not in file.added]
        assert [old[file.old_line(number) - 1] for number in kept] == [new[number - 1] for number in kept]
        assert patched_contents(MemorySnapshot({"f": before}), [file]) == {"f": after}
        assert patched_contents(MemorySnapshot({"f": after}), [reversed_change(file)]) == {"f": before}
