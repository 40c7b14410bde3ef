import pytest

from bot import api
from bot.limits import MAX_FILE_BYTES, MAX_FOLDER_DEPTH
from bot.locations import bundled
from bot.review.examples import example_files
from tests.support.repos import opcritic, opcritic_json
from tests.support.team_rule import SKILL, function, places

FAULTY = function("F", "Unsafe(size);")


def reviewed(repo, base, head):
    repo.commit({**SKILL, **base})
    repo.commit(head)
    return api.review(repo.path, "HEAD^", "HEAD")


@pytest.mark.parametrize(
    ("path", "content", "cause"),
    [
        ("a.cpp", "// \0\n" + FAULTY, "NUL"),
        ("a.cpp", FAULTY.encode("utf-16"), "UTF-16"),
        ("README.md", "# 标题\n".encode("utf-32"), "save it as UTF-8"),
        ("a.cpp", ("// F\n" + FAULTY).replace("\n", "\r"), "CR alone"),
        ("a.cpp", "int a;\n// F\r" + FAULTY, "line 2 holds a CR alone"),
        ("a.py", "# f\rdef f(items=[]):\r\n    items.append(1)\r\n", "line 1 holds a CR alone"),
        ("add/CMakeLists.txt", "add_modules_sources()\n".encode("utf-16"), "UTF-16"),
        ("add/CMakeLists.txt", "# add\radd_modules_sources()\n\nset(A)\n", "CR alone"),
        ("cmake/func.cmake", "set(A)\n".encode("utf-16-le"), "UTF-16"),
        ("a.cpp", "version https://git-lfs.github.com/spec/v1\noid sha256:ab\nsize 12\n", "Git LFS"),
        ("d/" * (MAX_FOLDER_DEPTH + 1) + "a.cpp", FAULTY, "folders deep"),
    ],
    ids=["nul", "utf-16", "utf-32", "cr", "mixed-cr", "python-cr", "cmake", "cmake-cr", "module", "lfs", "deep"],
)
def test_source_that_cannot_be_read_never_passes(repo, path, content, cause):
    for report in (reviewed(repo, {}, {path: content, "data.dat": b"\0\1"}), api.scan(repo.path)):
        [problem] = report["problems"]
        assert not report["complete"]
        assert cause in problem


def test_gbk_is_reviewed_as_far_as_it_can_be_and_named_even_if_unchanged(repo):
    base = {"add/README.md": "# 加法\n".encode("gbk"), "other/README.md": "# 其他\n".encode("gbk")}
    report = reviewed(repo, base, {"add/op_host/a.cpp": (FAULTY + "// 注释\n").encode("gbk")})
    for each in (report, api.scan(repo.path, "add")):
        [note] = (note for note in each["notes"] if note.startswith("Not UTF-8"))
        assert "add/op_host/a.cpp" in note and "add/README.md" in note and "other/" not in note
        assert places(each) == [("add/op_host/a.cpp", 3)]


@pytest.mark.parametrize(
    ("old_path", "old_content", "found"),
    [
        ("a.txt", FAULTY, True),
        ("vendor/b.cpp", FAULTY + "// end\n", True),
        ("a.cpp", FAULTY.encode("utf-16"), True),
        ("a.cc", FAULTY, False),
    ],
    ids=["other-language", "ignored", "unreadable", "reviewed-before"],
)
def test_a_file_that_comes_within_reach_of_the_rules_is_all_new(repo, old_path, old_content, found):
    base = {".opcritic.toml": 'ignore = ["vendor/"]', old_path: old_content}
    report = reviewed(repo, base, {old_path: None, "a.cpp": FAULTY})
    assert (places(report), report["complete"]) == ([("a.cpp", 3)] * found, True)


@pytest.mark.parametrize("old_path", ["tests/a.cpp", "add/tests/ut/a.cpp", "add/op_host/a_test.cpp", "vendor/a.cpp"])
@pytest.mark.parametrize(
    ("left", "arrived"),
    [(None, FAULTY), (None, FAULTY + "// end\n"), (FAULTY, FAULTY), ("int kept;\n", FAULTY + "int added;\n")],
    ids=["moved", "moved-and-edited", "copied", "cut-out"],
)
def test_code_from_an_unchecked_place_is_new(repo, old_path, left, arrived):
    base = {".opcritic.toml": 'ignore = ["vendor/"]', "add/op_host/b.cpp": "int b;\n", old_path: FAULTY}
    report = reviewed(repo, base, {old_path: left, "add/op_host/a.cpp": arrived})
    assert places(report) == [("add/op_host/a.cpp", 3)]


def test_a_copy_of_checked_code_is_old_although_a_test_holds_it_too(repo):
    assert places(reviewed(repo, {"tests/a.cpp": FAULTY, "util/a.cpp": FAULTY}, {"a.cpp": FAULTY})) == []


def test_an_operator_that_leaves_an_ignored_folder_is_new(repo):
    files = example_files(bundled("skills") / "tiling-key/examples/key-without-a-branch")
    drafts = {f"drafts/{path}": text for path, text in files.items()}
    report = reviewed(repo, {".opcritic.toml": 'ignore = ["drafts/"]', **drafts}, {**dict.fromkeys(drafts), **files})
    assert places(report) == places(api.scan(repo.path)) != []


def test_doubled_carriage_returns_end_one_line(repo):
    source = "#define CALL \\\n    Unsafe(1)\n" + FAULTY
    report = reviewed(repo, {}, {"a.cpp": source.replace("\n", "\r\r\n")})
    assert (places(report), report["complete"]) == ([("a.cpp", 5)], True)


@pytest.mark.parametrize(
    ("path", "content", "cause"),
    [
        ("add/CMakeLists.txt", "add_modules_sources()\n".encode("utf-16"), "Not UTF-8"),
        ("add/op_host/add.h", "int a;\n// b\rint b;\n", "CR alone"),
        ("add/op_host/config/ascend950/add_binary.json", "{}\n".encode("utf-16"), "Not UTF-8"),
    ],
    ids=["cmake", "header", "json"],
)
def test_an_unchanged_file_of_the_operator_that_is_misread_is_named(repo, path, content, cause):
    report = reviewed(repo, {path: content}, {"add/op_host/a.cpp": FAULTY})
    [note] = (note for note in report["notes"] if cause in note)
    assert path in note and report["complete"]


@pytest.mark.parametrize(
    ("path", "content", "cause"),
    [("build.sh", "make\n".encode("utf-16"), "Not UTF-8"), ("README.md", "# Log\n10%\r20%\n", "CR alone")],
    ids=["script", "prose"],
)
def test_other_text_that_is_misread_is_named_and_stops_nothing(repo, path, content, cause):
    for report in (reviewed(repo, {}, {path: content}), api.scan(repo.path)):
        [note] = (note for note in report["notes"] if cause in note)
        assert path in note and report["complete"]


@pytest.mark.parametrize("path", [*SKILL, ".opcritic/skills/house/references/more.md"])
def test_a_skill_in_utf16_says_so(repo, path):
    report = reviewed(repo, {path: SKILL.get(path, "More.\n").encode("utf-16")}, {"a.cpp": FAULTY})
    [problem] = report["problems"]
    assert path in problem and "UTF-16" in problem


def test_settings_in_utf16_say_so(repo):
    repo.commit({".opcritic.toml": 'language = "zh"\n'.encode("utf-16")})
    done = opcritic("review", cwd=repo.path)
    assert done.returncode == 2 and "UTF-16" in done.stderr


@pytest.mark.parametrize("path", ["add/op_host/a.cpp", "tools/a.cpp"])
@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("int b;\n".encode("utf-16"), "Not UTF-8"),
        ("// b\rint b;\r", "CR alone"),
        ("int b;" + " " * MAX_FILE_BYTES, "larger than"),
    ],
    ids=["utf-16", "cr", "large"],
)
def test_a_misread_header_from_elsewhere_is_named_if_the_code_includes_it(repo, path, content, cause):
    headers = {"common/inc/a.h": '#include "b.h"\n', "common/inc/b.h": content, "common/inc/unused.h": content}
    report = reviewed(repo, headers, {path: FAULTY + '#include "a.h"\n'})
    reused = [opcritic_json("review", "--base", "HEAD^", cwd=repo.path) for _ in range(2)]
    for each in (report, api.scan(repo.path, path), *reused):
        [note] = (note for note in each["notes"] if cause in note)
        assert "common/inc/b.h" in note and "unused" not in note
        assert (places(each), each["complete"]) == ([(path, 3)], True)
