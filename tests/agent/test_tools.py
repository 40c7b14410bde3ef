import json
import re

import pytest

from bot.agent.messages import ToolCall, estimate_tokens
from bot.agent.toolbox import Toolbox
from bot.agent.workspace import Workspace
from bot.change.repository import Repository
from bot.change.snapshot import MemorySnapshot
from bot.change.sources import between, uncommitted
from bot.registry.skill import Skill
from bot.syntax.codebase import Codebase
from tests.support.ledger_change import CLAMP, ROWS, TOTAL, commit_ledger_change

SOURCES = {
    "ops/pad/op_host/pad.h": """\
#define PAD_TWICE(x) \\
    ((x) * 2)
constexpr int64_t WIDTHS[] = {
    1, 2};
enum Mode {
    EDGE = 3,
};
class Pad {
    int64_t Split(int64_t rows);
    int64_t rows_ = 0;
};
""",
    "ops/pad/op_host/pad.cpp": "int64_t Pad::Split(int64_t rows)\n{\n    rows_ = rows;\n    return Ceil(rows_);\n}\n",
    "ops/crop/op_host/crop.cpp": "int64_t Crop::Split(int64_t rows) { return 99; }\n",
    "ops/crop/op_host/align.h": "int Align(int a, int b) { return a / b * b; }\n",
    "ops/crop/op_host/use.cpp": '#include "align.h"\nint Use() { return PAD_TWICE(1); }\n',
    "common/math.h": "template <typename T>\nT Ceil(T value)\n{\n    return value + 1;\n}\n",
    "tools/plot.py": "LIMIT = 5\n\n\ndef draw(points):\n    return points[:LIMIT]\n",
    "big.txt": "a line of text\n" * 5000,
    "logo.dat": b"\0\1",
}


def use(toolbox, tool, room=100_000, **arguments):
    return toolbox.run([ToolCall(id="1", name=tool, arguments=json.dumps(arguments))], room)[0]["content"]


@pytest.fixture
def ledger(change):
    return Toolbox(Workspace.of_change(change), "ledger")


@pytest.fixture
def pad():
    skill = Skill(name="pads", description="", checklist="Check pads.", references={"modes.md": "Three modes."})
    return Toolbox(Workspace(code=Codebase(MemorySnapshot(SOURCES)), skills={"pads": skill}), "ops/pad")


def test_either_side_of_a_change_can_be_read(ledger):
    assert use(ledger, "read_lines", path=TOTAL, start=9, end=9).endswith("\n9   return sum / RowCount(count);")
    assert use(ledger, "read_lines", path=TOTAL, start=9, end=9, side="base").endswith("return sum / count;")


@pytest.mark.parametrize(
    "typed", ["./ledger/rows.cpp", "/ledger/rows.cpp", "ledger\\rows.cpp", " ledger//rows.cpp", "rows.cpp"]
)
def test_a_path_is_read_however_it_is_typed(ledger, typed):
    assert CLAMP["quote"] in use(ledger, "read_lines", path=typed)


def test_a_wrong_path_gets_a_hint(ledger):
    assert use(ledger, "read_lines", path="books/rows.cpp").endswith(f"Files of that name: {ROWS}")


def test_no_tool_leaves_the_snapshot(repo, tmp_path):
    outside = tmp_path / "outside.txt"
    outside.write_text("private words")
    commit_ledger_change(repo)
    (repo.path / "link.txt").symlink_to(outside)
    repo.commit({".gitignore": "ignored.txt\n", "ignored.txt": "private words", "deploy/site.pem": "private words"})
    paths = ("../outside.txt", str(outside), "link.txt", "ignored.txt", "deploy/site.pem", ".git/config", "--all")
    with Repository(repo.path) as repository:
        toolbox = Toolbox(Workspace.of_change(between(repository, "main", "topic")))
        for path in paths:
            assert use(toolbox, "read_lines", path=path).startswith("Error")
            assert use(toolbox, "history", path=path, start=1, end=1).startswith("Error")
            assert use(toolbox, "find_text", text="private", within=path).startswith(("No match", "Error"))
        assert use(toolbox, "find_text", text="private").startswith("No match")
        assert "outside" not in use(toolbox, "list_files", folder="..")


@pytest.mark.parametrize(
    ("name", "shown"),
    [
        ("Split", "return Ceil(rows_);"),
        ("Pad::Split()", "return Ceil(rows_);"),
        ("Crop::Split", "return 99;"),
        ("Ceil", "return value + 1;"),
        ("Pad", "int64_t rows_ = 0;"),
        ("rows_", "int64_t rows_ = 0;"),
        ("PAD_TWICE", "((x) * 2)"),
        ("WIDTHS", "1, 2};"),
        ("Mode", "EDGE = 3"),
        ("EDGE", "EDGE = 3"),
        ("draw", "return points[:LIMIT]"),
        ("LIMIT", "LIMIT = 5"),
        ("DataCopy", "No definition"),
    ],
)
def test_definitions_are_found_nearest_first(pad, name, shown):
    found = use(pad, "find_definition", name=name)
    assert shown in found
    assert ("99" in found) == name.startswith("Crop")


def test_another_operators_helper_counts_only_where_it_is_included(pad):
    assert "Another operator has its own" in use(pad, "find_definition", name="Ops::Base::Align")
    assert "a / b" not in use(pad, "find_definition", name="Align")
    including = Toolbox(pad.workspace, "ops/pad", ["ops/crop/op_host/use.cpp"])
    assert "a / b" in use(including, "find_definition", name="Align")


def test_callers_in_other_operators_are_found(pad):
    assert "ops/crop/op_host/use.cpp\nin Use:" in use(pad, "find_callers", name="PAD_TWICE")


def test_callers_come_with_the_function_around_them(ledger):
    assert f"{ROWS}\nin Twice:\n8  int Twice" in use(ledger, "find_callers", name="Average")


def test_search_stays_in_the_operator_unless_told_or_empty_handed(pad):
    assert "crop" not in use(pad, "find_text", text="::Split")
    assert "crop" in use(pad, "find_text", text="::Split", within="/")
    assert "plot.py" in use(pad, "find_text", text="LIMIT")
    assert use(pad, "find_text", text="a line").endswith("4990 more; narrow the search.")


def test_a_widened_search_a_bad_path_and_a_cut_file_are_said(pad):
    assert use(pad, "find_text", text="LIMIT").startswith("Nothing in this operator, so the whole repository")
    assert use(pad, "find_text", text="LIMIT", within="tool").startswith("Error: there is no file or folder tool.")
    assert use(pad, "list_files", folder="ops/pda").startswith("Error")
    assert use(pad, "read_lines", path="big.txt").endswith("This stops at line 200.")


def test_an_included_helper_is_found_wherever_it_lives_and_its_namesake_is_not():
    sources = {
        "ops/pad/op_host/pad.cpp": '#include "shared/op_host/round.h"\nint Pad(int n) { return util::Round(n); }\n',
        "ops/shared/op_host/round.h": "namespace util {\ninline int Round(int n) { return n + 7; }\n}\n",
        "ops/paddle/op_host/paddle.cpp": "static int Round(int n) { return n + 99; }\n",
    }
    found = use(Toolbox(Workspace(code=Codebase(MemorySnapshot(sources))), "ops/pad"), "find_definition", name="Round")

    assert "n + 7" in found
    assert "n + 99" not in found


def test_siblings_are_listed(pad):
    assert use(pad, "list_files", folder="ops/pad/") == "op_host/pad.cpp\nop_host/pad.h"


def test_a_skill_and_its_references_can_be_read(pad):
    assert use(pad, "read_skill", name="pads") == "Check pads."
    assert use(pad, "read_skill", name="pads", reference="references/modes.md") == "Three modes."
    assert use(pad, "read_skill", name="pads", reference="../SKILL.md").endswith("Choose from: modes.md")


def test_history_names_the_commits(ledger):
    older, newer = use(ledger, "history", path=TOTAL, start=3, end=6).split("\n")
    assert re.fullmatch(r"From line 3: \w{9} Start the ledger", older)
    assert re.fullmatch(r"From line 6: \w{9} Average empty ledgers safely", newer)
    assert [line.split(" ", 2)[2] for line in use(ledger, "history", path=ROWS).split("\n")] == ["Start the ledger"]


def test_uncommitted_work_has_the_history_of_its_base(repo):
    commit_ledger_change(repo)
    repo.write({ROWS: "int changed;\n"})
    with Repository(repo.path) as repository:
        toolbox = Toolbox(Workspace.of_change(uncommitted(repository, "main")))
        assert "Start the ledger" in use(toolbox, "history", path=ROWS, start=1, end=99)


def test_results_are_bounded(pad):
    longest = use(pad, "read_lines", path="big.txt", start=1, end=10**12)
    assert longest.count("a line") == 400
    assert longest.endswith("This stops at line 400.")
    cut = use(pad, "read_lines", room=200, path="big.txt")
    assert estimate_tokens(cut) < 250
    assert cut.endswith("Ask for a smaller part.")
    assert "binary" in use(pad, "read_lines", path="logo.dat")
    many = pad.run([ToolCall(id=str(n), name="list_files", arguments='{"folder": "ops"}') for n in range(50)], 10_000)
    assert ["at most 10 calls" in message["content"] for message in many] == [False] * 10 + [True] * 40


def toolbox_of(files, **fields):
    return Toolbox(Workspace(code=Codebase(MemorySnapshot(files))), **fields)


def test_lines_that_the_opening_shows_are_pointed_to_and_shortened_ones_are_given():
    files = {"a.cpp": "".join(f"int size{number};\n" for number in range(1, 13))}
    opening = "".join(f"{number}+ int size{number};\n" for number in range(3, 9)) + "9+ int si…"
    read = use(toolbox_of(files, listings={"a.cpp": opening}), "read_lines", path="a.cpp")

    assert "2  int size2;\n[3-8: shown above]\n9  int size9;" in read
    assert "size5" in use(toolbox_of(files, listings={"b.cpp": opening}), "read_lines", path="a.cpp")


def test_a_licence_notice_is_read_only_when_it_is_asked_for():
    toolbox = toolbox_of({"a.cpp": "/**\n * Copyright 2026 Acme\n" + " * See the License.\n" * 5 + " */\nint size;\n"})

    assert "Acme\n[3-7: licence notice]\n8" in use(toolbox, "read_lines", path="a.cpp")
    assert use(toolbox, "read_lines", path="a.cpp", start=3, end=7).count("License") == 5


def test_a_common_name_says_what_was_not_read_and_is_found_with_its_class():
    toolbox = toolbox_of({f"lib/part{number:02}.cpp": f"void Part{number}::Init()\n{{\n}}\n" for number in range(30)})

    assert "18 more files may define it" in use(toolbox, "find_definition", name="Init")
    assert use(toolbox, "find_definition", name="Part29::Init").startswith("lib/part29.cpp\n")


def test_every_declaration_is_listed_or_counted():
    toolbox = toolbox_of({f"lib/part{number}.h": f"constexpr int WIDTH = {number};\n" for number in range(60)})

    assert use(toolbox, "find_definition", name="WIDTH").endswith("16 more are not listed.")


def test_a_history_that_is_cut_says_so(repo):
    for number in range(9):
        repo.commit({"a.txt": f"{number}\n" * 500})
    with Repository(repo.path) as repository:
        toolbox = Toolbox(Workspace.of_change(between(repository, "HEAD^", "HEAD")))

        assert use(toolbox, "history", path="a.txt").endswith("Older commits are not listed.")
        assert use(toolbox, "history", path="a.txt", start=1, end=500).endswith("This stops at line 401.")


def test_the_helpers_of_every_operator_under_review_are_its_own(pad):
    both = Toolbox(pad.workspace, "ops/pad", ["ops/crop/op_host/crop.cpp"])

    assert "return a / b * b;" in use(both, "find_definition", name="Align")
