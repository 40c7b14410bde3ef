import shutil

import pytest

from bot.change.repository import Repository
from bot.change.sources import between
from bot.diagnose.builds.explain import Log, explain_build
from tests.support.builds import MAKE, MAKEFILE, PYTEST, failed_build, history

SPLIT = "#pragma once\n\ninline int Split(int bytes, int loops)\n{\n    return bytes / loops;\n}\n"
START = {
    "Makefile": MAKEFILE,
    "README.md": "Collectives.\n",
    "src/split.h": SPLIT,
    "src/main.cpp": "int main()\n{\n    return 0;\n}\n",
}
WIDER = {"src/split.h": SPLIT.replace("int loops)", "int loops, int version)")}
RENAMED = {"src/split.h": SPLIT.replace("Split", "Divide")}
RETYPED = {"src/split.h": SPLIT.replace("int bytes", "int* bytes").replace("return bytes", "return *bytes")}
DELETED = {"src/split.h": None}
SCATTER = '#include "split.h"\n\nint Scatter(int bytes)\n{\n    return Split(bytes, 8);\n}\n'
CALLER = {"src/scatter.cpp": SCATTER}
ONE_LINE = {"src/main.cpp": "int main()\n{\n    return 1;\n}\n"}
BREAKAGES = pytest.mark.parametrize(
    "breakage", [WIDER, RENAMED, RETYPED, DELETED], ids=["arity", "name", "type", "file"]
)


def causes(repo, *logs):
    with Repository(repo.path) as repository:
        jobs = [Log(f"job {at}", [log]) for at, log in enumerate(logs)]
        return explain_build(between(repository, "main", "topic"), jobs).causes


def outcome(repo, command=MAKE, **build):
    [cause] = causes(repo, failed_build(repo, command, **build))
    return cause.verdict.blame, [commit.id for commit in cause.verdict.commits]


@pytest.mark.parametrize("order", [(WIDER, CALLER), (CALLER, WIDER)], ids=["signature first", "call first"])
@pytest.mark.parametrize("when", ["before", "after"])
def test_two_other_commits_break_the_target_together(repo, order, when):
    *others, _ = history(repo, START, ONE_LINE, **{when: order})
    log = failed_build(repo)

    [cause] = causes(repo, *[log] * 6)

    assert (cause.verdict.blame, cause.path, cause.line) == ("target", "src/scatter.cpp", 5)
    assert [commit.id for commit in cause.verdict.commits] == others
    assert len(cause.jobs) == 6
    assert cause.verdict.rerun == "no"
    assert "not your change" in cause.verdict.advice.en


@BREAKAGES
@pytest.mark.parametrize("when", ["before", "after"])
def test_one_commit_breaks_an_old_caller_on_the_target(repo, breakage, when):
    culprit, _ = history(repo, START | CALLER, ONE_LINE, **{when: [breakage]})
    assert outcome(repo) == ("target", [culprit])


@BREAKAGES
def test_the_pull_request_breaks_an_untouched_file_through_a_header(repo, breakage):
    _, own = history(repo, START | CALLER, breakage, after=[ONE_LINE])
    assert outcome(repo) == ("pull-request", [own])


@BREAKAGES
def test_the_pull_request_calls_what_the_target_has_since_changed(repo, breakage):
    newer, own = history(repo, START, CALLER, after=[breakage])
    assert outcome(repo) == ("merge-order", [newer, own])


@BREAKAGES
def test_the_target_has_since_called_what_the_pull_request_changes(repo, breakage):
    newer, own = history(repo, START, breakage, after=[CALLER])
    assert outcome(repo) == ("merge-order", [newer, own])


@pytest.mark.parametrize("slip", [("8);", "8)"), ("bytes, 8", "size, 8"), ("bytes, 8", "bytes"), ("split.h", "splt.h")])
def test_a_slip_is_the_author_s_although_the_target_touched_the_same_function(repo, slip):
    defaulted = {"src/split.h": SPLIT.replace("int loops)", "int loops, int version = 1)")}
    _, own = history(repo, START, {"src/scatter.cpp": SCATTER.replace(*slip)}, after=[defaulted])
    assert outcome(repo) == ("pull-request", [own])


@pytest.mark.parametrize("breakage", [WIDER, RENAMED], ids=["arity", "name"])
@pytest.mark.parametrize(
    "harmless", [SCATTER.replace("8);", "8);  // eight ranks"), SCATTER + "\nint Ranks()\n{\n    return 8;\n}\n"]
)
def test_touching_the_failing_file_harmlessly_does_not_make_it_the_author_s(repo, breakage, harmless):
    culprit, _ = history(repo, START | CALLER, {"src/scatter.cpp": harmless}, before=[breakage])
    assert outcome(repo) == ("target", [culprit])


def test_a_target_that_has_been_repaired_asks_for_a_rebase(repo):
    repaired = {"src/scatter.cpp": SCATTER.replace("8)", "8, 1)")}
    culprit, *_ = history(repo, START | CALLER, ONE_LINE, before=[WIDER], after=[repaired])
    [cause] = causes(repo, failed_build(repo, merged_into=None))
    assert [commit.id for commit in cause.verdict.commits] == [culprit]
    assert "rebase" in cause.verdict.advice.en


def test_a_removed_include_breaks_the_header_s_users(repo):
    user = {"src/ranks.cpp": '#include "split.h"\nuint8_t ranks;\n', "src/split.h": f"#include <cstdint>\n{SPLIT}"}
    [own] = history(repo, START | user, {"src/split.h": SPLIT})
    assert outcome(repo) == ("pull-request", [own])


def test_a_constant_trips_an_assertion_elsewhere(repo):
    limits = "constexpr int RANKS = 8;\nconstexpr int SLOTS = RANKS * 2;\n"
    user = {"src/limits.h": limits, "src/ring.cpp": '#include "limits.h"\nstatic_assert(SLOTS <= 16);\n'}
    [own] = history(repo, START | user, {"src/limits.h": limits.replace("8", "9")})
    assert outcome(repo) == ("pull-request", [own])


RING = "struct Ring {\n    int rank;\n};\ninline int operator+(Ring a, Ring b) { return a.rank + b.rank; }\n"
RING_USER = '#include "ring.h"\nint Sum(Ring left)\n{\n    return (left + left) * left.rank;\n}\n'


@pytest.mark.parametrize(
    ("edit", "blame"),
    [
        (("rank", "order"), "pull-request"),
        (("    int rank;", "private:\n    friend int operator+(Ring, Ring);\n    int rank;"), "pull-request"),
        (("b.rank; }", "b.rank;"), "pull-request"),
        (("operator+", "operator-"), "unknown"),
    ],
    ids=["field", "access", "brace", "operator"],
)
def test_a_changed_header_is_never_laid_at_the_target_s_door(repo, edit, blame):
    history(repo, START | {"src/ring.h": RING, "src/sum.cpp": RING_USER}, {"src/ring.h": RING.replace(*edit)})
    assert outcome(repo)[0] == blame


def test_two_compilers_that_write_into_each_other(repo):
    slips = {"src/a.cpp": "int a = rows;\n", "src/b.cpp": "int b = cores;\n"}
    history(repo, START, slips)
    first, second = (part.splitlines(keepends=True) for part in failed_build(repo).split(b"g++ ")[1:3])
    shuffled = b"".join(line for pair in zip(first, second, strict=False) for line in pair)
    assert {cause.verdict.blame for cause in causes(repo, shuffled)} == {"pull-request"}


def test_a_stricter_flag_is_the_pull_request_s(repo):
    unused = {"src/idle.cpp": "void Idle()\n{\n    int spare;\n}\n"}
    [own] = history(repo, START | unused, {"Makefile": f"FLAGS = -Wall -Werror\n{MAKEFILE}"})
    assert outcome(repo) == ("pull-request", [own])


def test_an_edit_that_cannot_be_tied_to_the_error_leaves_it_unknown(repo):
    history(repo, START | CALLER, {"Makefile": f"FLAGS = -O1\n{MAKEFILE}"}, before=[RETYPED])
    assert outcome(repo) == ("unknown", [])


def test_a_header_that_the_machine_lacks_is_not_guessed_at(repo):
    history(repo, START | {"src/device.cpp": "#include <vendor/device.h>\n"}, ONE_LINE)
    assert outcome(repo) == ("unknown", [])


def test_errors_with_different_owners_are_both_told(repo):
    history(repo, START | CALLER, {"src/main.cpp": "int main()\n{\n    return status;\n}\n"}, after=[WIDER])
    found = causes(repo, failed_build(repo))
    assert [(cause.path, cause.verdict.blame) for cause in found] == [
        ("src/main.cpp", "pull-request"),
        ("src/scatter.cpp", "target"),
    ]


def test_callers_of_one_changed_function_are_one_cause(repo):
    second = {"src/gather.cpp": SCATTER.replace("Scatter", "Gather")}
    history(repo, START | CALLER | second, WIDER)
    [cause] = causes(repo, failed_build(repo))
    assert cause.set_aside > 0


def test_a_log_of_another_revision_is_not_believed(repo):
    history(repo, START, {"src/scatter.cpp": SCATTER.replace("bytes, 8", "size, 8")})
    log = failed_build(repo)
    repo.switch("topic")
    repo.commit(CALLER)
    [cause] = causes(repo, log)
    assert cause.verdict.blame == "unknown"
    assert "another revision" in cause.verdict.reason.en


LINKED = {
    "src/ring.h": "int Ring(int rank);\n",
    "src/ring.cpp": '#include "ring.h"\nint Ring(int rank)\n{\n    return rank;\n}\n',
}
RING_CALLER = {"src/relay.cpp": '#include "ring.h"\nint Relay()\n{\n    return Ring(1);\n}\n'}
UNDEFINED = {"src/ring.cpp": '#include "ring.h"\n'}


@pytest.mark.parametrize(
    ("start", "topic", "before", "after", "blame"),
    [
        (RING_CALLER, UNDEFINED, [], [], "pull-request"),
        (RING_CALLER, ONE_LINE, [UNDEFINED], [], "target"),
        ({}, RING_CALLER, [], [UNDEFINED], "merge-order"),
    ],
)
def test_undefined_references(repo, start, topic, before, after, blame):
    commits = history(repo, START | LINKED | start, topic, before, after)
    assert outcome(repo) == (blame, commits[:1] if blame == "target" else commits)


@pytest.mark.parametrize("side", ["pull-request", "target"])
def test_make_lacks_a_source_file(repo, side):
    listed = {"Makefile": "app: src/main.cpp src/scatter.cpp\n\tg++ $^ -o $@\n"}
    removal = {"src/scatter.cpp": None}
    sides = (removal, []) if side == "pull-request" else (ONE_LINE, [removal])
    commits = history(repo, START | CALLER | listed, *sides)
    assert outcome(repo) == (side, commits[:1])


@pytest.mark.skipif(not shutil.which("cmake"), reason="needs cmake")
def test_cmake_lacks_a_source_file(repo):
    lists = "cmake_minimum_required(VERSION 3.10)\nproject(demo NONE)\nadd_custom_target(app SOURCES src/main.cpp {})\n"
    start = START | CALLER | {"CMakeLists.txt": lists.format("")}
    commits = history(
        repo, start, {"CMakeLists.txt": lists.format("src/scatter.cpp")}, after=[{"src/scatter.cpp": None}]
    )
    assert outcome(repo, ("cmake", "-S.", "-Bbuild")) == ("merge-order", commits)


TILES = "def tiles(rows, size):\n    return -(-rows // size)\n\n\ndef banner():\n    return 'tiles'\n"
TEST = "from tiling import tiles\n\n\ndef test_tail():\n    assert tiles(9, 4) == 3\n"
PROJECT = {"tiling.py": TILES, "README.md": "Tiles.\n"}
FLOORED = {"tiling.py": TILES.replace("-(-rows // size)", "rows // size")}
PYTHON_BREAKAGES = pytest.mark.parametrize(
    "breakage",
    [
        FLOORED,
        {"tiling.py": TILES.replace("size):", "size, cores):")},
        {"tiling.py": TILES.replace("def tiles", "def count")},
    ],
    ids=["result", "arity", "name"],
)


@PYTHON_BREAKAGES
def test_pytest_fails_on_code_that_the_pull_request_changed(repo, breakage):
    [own] = history(repo, PROJECT | {"test_tiling.py": TEST}, breakage)
    assert outcome(repo, PYTEST) == ("pull-request", [own])


@PYTHON_BREAKAGES
@pytest.mark.parametrize("when", ["before", "after"])
def test_pytest_fails_on_the_target(repo, breakage, when):
    culprit, _ = history(repo, PROJECT | {"test_tiling.py": TEST}, {"README.md": "Tiling.\n"}, **{when: [breakage]})
    assert outcome(repo, PYTEST) == ("target", [culprit])


@PYTHON_BREAKAGES
def test_a_new_test_meets_newer_code(repo, breakage):
    commits = history(repo, PROJECT, {"test_tiling.py": TEST}, after=[breakage])
    assert outcome(repo, PYTEST) == ("merge-order", commits)


@pytest.mark.parametrize("style", ["short", "native", "no"])
def test_every_traceback_style_is_read(repo, style):
    [own] = history(repo, PROJECT | {"test_tiling.py": TEST}, FLOORED)
    assert outcome(repo, (*PYTEST, f"--tb={style}", "--color=yes")) == ("pull-request", [own])


def test_another_function_of_the_tested_module_is_not_blamed(repo):
    unrelated = {"tiling.py": TILES.replace("'tiles'", "'Tiles'")}
    culprit, _ = history(repo, PROJECT | {"test_tiling.py": TEST}, unrelated, after=[FLOORED])
    assert outcome(repo, PYTEST) == ("target", [culprit])


GTEST_LOG = b"""\
[ RUN      ] Ring.KeepsTheRank
/ci/work/tests/ring_test.cpp:5: Failure
Expected equality of these values:
  Ring(1)
    Which is: 2
  1
[  FAILED  ] Ring.KeepsTheRank (0 ms)
"""
CRASH_LOG = b"[ RUN      ] Ring.KeepsTheRank\nrun.sh: line 3: 77 Segmentation fault (core dumped) ./tests\n"


@pytest.mark.parametrize("log", [GTEST_LOG, CRASH_LOG], ids=["expectation", "crash"])
@pytest.mark.parametrize("side", ["pull-request", "target"])
def test_gtest_fails_through_a_source_file_that_it_only_links(repo, log, side):
    test = {
        "tests/ring_test.cpp": '#include "src/ring.h"\n\nTEST(Ring, KeepsTheRank)\n{\n    EXPECT_EQ(Ring(1), 1);\n}\n'
    }
    shifted = {"src/ring.cpp": LINKED["src/ring.cpp"].replace("rank;", "rank + 1;")}
    commits = history(
        repo,
        START | LINKED | test,
        shifted if side == "pull-request" else ONE_LINE,
        after=[shifted] * (side == "target"),
    )
    [cause] = causes(repo, log)
    assert (cause.verdict.blame, cause.path, cause.verdict.commits[0].id) == (side, "tests/ring_test.cpp", commits[0])


def test_a_killed_compiler_is_the_machine_s(repo):
    killed = {"Makefile": "app:\n\tg++ -wrapper /bin/sh,-c,'kill -9 $$$$' -c src/main.cpp\n"}
    history(repo, START | killed, ONE_LINE)
    [cause] = causes(repo, failed_build(repo))
    assert (cause.verdict.blame, cause.verdict.rerun) == ("infrastructure", "yes")


def test_a_step_that_fails_without_a_word_is_unknown(repo):
    history(repo, START | {"Makefile": "app:\n\t@exit 3\n"}, ONE_LINE)
    assert outcome(repo) == ("unknown", [])


def notes(repo, log):
    with Repository(repo.path) as repository:
        return [note.en for note in explain_build(between(repository, "main", "topic"), [Log("job", [log])]).notes]


def test_definitions_that_are_not_traced_are_named(repo):
    parts = "".join(f"def part{number}():\n    return 1\n\n\n" for number in range(9))
    total = " + ".join(f"part{number}()" for number in range(9))
    test = f"from parts import *\n\n\ndef test_total():\n    assert {total} == 8\n"
    history(repo, {"parts.py": parts, "test_parts.py": test}, {"README.md": "Parts.\n"})
    [note] = notes(repo, failed_build(repo, PYTEST))
    assert "other commits may have a part" in note


def test_places_that_are_not_looked_up_are_named(repo):
    steps = "".join(f"def step{number}():\n    step{number + 1}()\n\n\n" for number in range(30))
    history(repo, {"README.md": "Steps.\n"}, {"steps.py": f"{steps}step0()\n"})
    assert any("first 20 places" in note for note in notes(repo, failed_build(repo, (PYTEST[0], "steps.py"))))


@pytest.mark.parametrize(
    ("logged", "last", "is_said"),
    [(50, "", False), (51, "", True), (51, "src/main.cpp:3:5: error: 'x' was not declared in this scope\n", False)],
)
def test_logged_errors_that_were_passed_over_are_named_unless_the_compiler_failed(repo, logged, last, is_said):
    history(repo, START, ONE_LINE)
    log = "".join(f"[ERROR] step {at} went wrong\n" for at in range(logged)) + last
    with Repository(repo.path) as repository:
        notes = explain_build(between(repository, "main", "topic"), [Log("job", [log.encode()])]).notes
    assert any("first 50 of each kind" in note.en for note in notes) == is_said
