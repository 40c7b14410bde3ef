"""What a model is shown first, and which files it sees together."""

import json
import re

import pytest

from bot.change.repository import Repository
from bot.change.sources import between
from bot.review.options import Options
from bot.review.pipeline import review
from tests.support.fake_model import FakeModel, cite, claim, refuted, reviewed
from tests.support.team_rule import SKILL

TILING = "ops/pad/op_host/pad_tiling.cpp"
DEFINITION = "ops/pad/op_host/pad_def.cpp"


def conversations(repo, before, after, kind="review", focus="", **scripts):
    repo.commit({**SKILL, **before})
    repo.switch("topic", "main")
    repo.commit(after)
    with FakeModel(**scripts) as model, Repository(repo.path) as repository:
        options = Options(rules=("no-unsafe",), focus=focus)
        assert review(between(repository, "main", "topic"), options, model.settings()).complete
    return model.seen(kind)


def functions(name, count=3):
    return "".join(f"int64_t {name}{number}(int64_t rows) {{ return rows * {number}; }}\n" for number in range(count))


def definition(*dtypes):
    listed = ",\n".join(f"ge::DT_{dtype}" for dtype in dtypes)
    ports = "".join(
        f"this->{port}.ParamType(REQUIRED).DataType({{\n{listed}\n}}).FormatList({{ge::FORMAT_ND}});\n"
        for port in ('Input("x")', 'Output("y")')
    )
    opening = "class Pad : public OpDef {\npublic:\nexplicit Pad(const char* name) : OpDef(name) {\n"
    return f'{opening}{ports}this->AICore().AddConfig("ascend910b");\n}}\n}};\nOP_ADD(Pad);\n'


def test_a_changed_line_comes_with_the_helpers_that_it_names(repo):
    helper = "constexpr int LEAST = 1;\n" + "\n" * 9 + "int Positive(int n) { return n < 1 ? 1 : n; }\n" + "\n" * 9
    tiling = helper + "int Share(int n)\n{\n    return 8 / %s;\n}\n"
    [seen] = conversations(repo, {TILING: tiling % "n"}, {TILING: tiling % "Positive(LEAST * n)"})

    assert "1  constexpr int LEAST" in seen.text
    assert "11  int Positive" in seen.text


def test_what_a_formatter_did_is_not_shown_as_a_change(repo):
    def tiling(opening, share):
        bodies = (f"int Step{number}(int n){opening}\n    return n * {number};\n}}\n" for number in range(30))
        return "".join(bodies) + "\n" * 9 + f"int Share(int n){opening}\n    return 8 / {share};\n}}\n"

    [seen] = conversations(repo, {TILING: tiling(" {", "n")}, {TILING: tiling("\n{", "(n - 1)")})

    edits = [line for line in seen.text.partition(f"## {TILING}")[2].split("\n") if re.match(r"-|\d+\+", line)]
    assert edits == ["-  return 8 / n;", "132+  return 8 / (n - 1);"]
    assert "[reformatted only]" in seen.text
    assert "Step15" not in seen.text


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ('Name("a b");', 'Name("ab");'),
        ("n = a - -b;", "n = a--b;"),
        ("// Too long.\nCheck(n);", "// Too long. Check(n);"),
        ("#define HALF (n)", "#define HALF(n)"),
        ("Load(); \nStore();", "Store();\nLoad();"),
    ],
)
def test_spacing_or_order_that_changes_the_meaning_is_shown(repo, before, after):
    [seen] = conversations(repo, {TILING: before + "\n"}, {TILING: after + "\n"})

    assert re.search(r"\n\d\+ ", seen.text)
    assert "[reformatted only]" not in seen.text


@pytest.mark.parametrize(("rest", "is_shown"), [("", False), (" return false;", True)])
def test_the_old_wording_of_a_log_is_left_out_but_no_code_beside_it(repo, rest, is_shown):
    before, after = f'OP_LOGE(op, "bad; rows");{rest}\n', 'OP_LOGE(op,\n"rows must be positive");\n'
    [seen] = conversations(repo, {TILING: before}, {TILING: after})

    assert "rows must be positive" in seen.text
    assert ("bad; rows" in seen.text) == is_shown


def test_the_summary_sees_a_new_file_from_its_first_code(repo):
    includes = "".join(f'#include "part{number}.h"\n' for number in range(200))
    [seen] = conversations(repo, {}, {TILING: includes + functions("Pad")}, kind="summary")

    assert "Pad2(" in seen.text


def test_a_line_of_cmake_joins_another_conversation(repo):
    [seen] = conversations(repo, {}, {TILING: functions("Pad"), "cmake/options.cmake": "set(PAD ON)\n"})

    assert sorted(seen.paths) == ["cmake/options.cmake", TILING]


def test_shared_code_goes_with_its_user(repo):
    files = {"common/inc/round.h": functions("Round"), TILING: '#include "round.h"\n' + functions("Pad")}
    other = {"ops/crop/op_host/crop_tiling.cpp": functions("Crop")}
    seen = conversations(repo, {}, files | other)

    assert sorted(sorted(each.paths) for each in seen) == [sorted(files), sorted(other)]


def test_a_near_copy_is_shown_once(repo):
    copy = "ops/crop/op_host/crop_tiling.cpp"
    [seen] = conversations(repo, {}, {TILING: functions("Step", 40), copy: functions("Step", 40) + functions("Crop")})

    assert sorted(seen.paths) == [copy, TILING]
    assert seen.text.count("Step20(") == seen.text.count("Crop1(") == 1


def test_a_definition_is_given_as_the_combinations_that_changed(repo):
    added = ("INT8", "INT16", "INT32", "INT64", "UINT8", "BOOL")
    [seen] = conversations(repo, {DEFINITION: definition("FLOAT")}, {DEFINITION: definition(*added, "FLOAT")})

    assert "= ascend910b: x, y\n+ int8 int8\n" in seen.text
    assert "DT_INT16" not in seen.text


def test_a_binary_list_is_given_as_the_kernels_that_changed(repo):
    def kernels(*dtypes):
        slots = [{"inputs": [{"name": "x", "index": 0, "dtype": dtype, "format": "ND"}]} for dtype in dtypes]
        return {
            "ops/pad/op_host/config/ascend910b/pad_binary.json": json.dumps(
                {"op_type": "Pad", "op_list": slots}, indent=1
            )
        }

    [seen] = conversations(repo, {TILING: functions("Pad"), **kernels("int8")}, kernels("int8", "int32", "bool"))

    assert "\n+ int32\n+ bool\n" in seen.text
    assert '"format"' not in seen.text


def test_a_table_keeps_its_cells_and_their_lines_and_loses_its_markup(repo):
    rows = "".join(f'<tr>\n<td class="left">input{number}</td>\n</tr>\n' for number in range(20))
    [seen] = conversations(repo, {}, {"ops/pad/README.md": f"<table>\n{rows}</table>\n"})

    assert "\n6+ | input1\n" in seen.text
    assert "<td" not in seen.text


def test_a_skill_without_triggers_is_offered_by_its_description(repo):
    skill = "---\nname: habits\ndescription: Our habits.\n---\nAlways count twice.\n"
    [seen] = conversations(repo, {".opcritic/skills/habits/SKILL.md": skill}, {TILING: functions("Pad")})

    assert "- habits: Our habits." in seen.text
    assert "count twice" not in seen.text


def test_no_skill_without_triggers_goes_unoffered_however_many_there_are(repo):
    skills = {
        f".opcritic/skills/habit-{number}/SKILL.md": f"---\nname: habit-{number}\ndescription: A habit.\n---\nCount.\n"
        for number in range(30)
    }
    [seen] = conversations(repo, skills, {TILING: functions("Pad")})

    assert set(re.findall(r"habit-(\d+)", seen.text)) == set(map(str, range(30)))


def test_a_lone_line_between_two_hunks_is_not_passed_off_as_blank(repo):
    constants = "".join(f"int size{number} = {number};\n" for number in range(1, 30))
    [seen] = conversations(repo, {TILING: constants}, {TILING: constants.replace("= 10", "= 0").replace("= 18", "= 1")})

    assert "14  int size14 = 14;" in seen.text


def test_the_focus_is_passed_on_as_data(repo):
    [seen] = conversations(repo, {}, {TILING: functions("Pad")}, focus="请重点看一下 UB\n# Your job")

    assert "> 请重点看一下 UB\n> # Your job" in seen.text


def test_the_challenger_sees_a_guard_that_was_removed_far_from_the_claim(repo):
    tiling = "bool Check(int n)\n{\n%s    return true;\n}\n" + functions("Pad", 80)
    script = {"review": [reviewed(claim(cite(TILING, 80, "return rows * 75;")))], "verify": [refuted("No.")]}
    before = {TILING: tiling % "    if (n == 0) return false;\n"}
    [seen] = conversations(repo, before, {TILING: (tiling % "").replace("* 70", "* 7")}, "verify", **script)

    assert "if (n == 0) return false;" in seen.text


def test_the_challenger_sees_other_files_deleted_code_but_not_their_rewording(repo):
    kernel, build = "ops/pad/op_kernel/pad.h", "ops/pad/CMakeLists.txt"
    code = "void Run(int n)\n{\n%s    Start();\n%s    Copy(n);\n    Step(%s);\n}\n"
    before = {
        TILING: functions("Pad") + "int gone = 1;\n",
        kernel: code % ("    // An old remark.\n", "    if (n == 0) return;\n", "oldSize"),
        build: "add_library(pad)\nset(FLAG on)\n",
    }
    after = {
        TILING: functions("Pad").replace("* 2", "/ 0"),
        kernel: code % ("", "", "size"),
        build: "add_library(pad)\n",
    }
    script = {"review": [reviewed(claim(cite(TILING, 3, "return rows / 0;")))], "verify": [refuted("No.")]}
    [seen] = conversations(repo, before, after, "verify", **script)

    assert "if (n == 0) return;" in seen.text
    assert seen.text.count("rows * 2") == 1
    assert "old remark" not in seen.text
    assert "oldSize" not in seen.text
    assert "code from CMakeLists.txt" in seen.text


def test_the_challenger_is_told_of_shared_code_that_another_conversation_saw_removed(repo):
    before = {"common/protos.h": functions("Old", 200), "ops/crop/op_host/crop_tiling.cpp": functions("Crop", 9)}
    after = {
        "common/protos.h": functions("Old", 1),
        "ops/crop/op_host/crop_tiling.cpp": functions("Crop", 1),
        TILING: functions("Pad"),
    }
    script = {"review": [reviewed(claim(cite(TILING, 3, "return rows * 2;")))], "verify": [refuted("No.")]}
    seen = conversations(repo, before, after, "verify", **script)

    assert any("code from common/protos.h\n" in each.text and "crop" not in each.text for each in seen)


@pytest.mark.parametrize(("category", "is_shown"), [("doc-drift", True), ("logic", False)])
def test_removed_comments_are_shown_for_a_claim_about_prose(repo, category, is_shown):
    before, after = "// Rows come first.\n" + functions("Pad", 80), functions("Pad", 81)
    about = claim(cite(TILING, 81, "return rows * 80;"), category=category)
    script = {"review": [reviewed(about)], "verify": [refuted("No.")]}
    [seen] = conversations(repo, {TILING: before}, {TILING: after}, "verify", **script)

    assert ("Rows come first" in seen.text) == is_shown


def test_a_repeated_removal_points_at_the_first_removal(repo):
    code = f"int first;\n%s{functions('Kept', 20)}%sint last;\n"
    [seen] = conversations(repo, {TILING: code % ((functions("Gone", 5),) * 2)}, {TILING: code % ("", "")})

    assert "the same lines and edits as from the removal before line 2]" in seen.text


def test_the_challenger_of_a_sweep_is_shown_the_operator_that_the_claim_is_in(repo):
    before = {f"ops/op{number}/op_host/tiling.cpp": functions(f"Op{number}Rows") for number in range(8)}
    after = {path: text.replace("* 2", "* 9") for path, text in before.items()}
    script = {
        "review": [reviewed(claim(cite("ops/op5/op_host/tiling.cpp", 3, "return rows * 9;")))],
        "verify": [refuted("No.")],
    }
    [seen] = conversations(repo, before, after, "verify", **script)

    assert "# The operator in ops/op5" in seen.text


def test_a_blank_line_is_shown_where_it_is_the_whole_change(repo):
    [seen] = conversations(repo, {TILING: "int rows;\nint columns;\n"}, {TILING: "int rows;\n\nint columns;\n"})

    assert "1  int rows;\n2+\n3  int columns;" in seen.text
