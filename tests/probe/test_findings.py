"""What the probe's rules say about small operators, in a scan and in a change."""

import pytest

from bot.change.snapshot import MemorySnapshot
from bot.checks.catalogue import bundled_rules
from bot.checks.rule import Defect
from bot.operators.operator import Operator
from bot.probe.findings.investigation import investigations
from bot.probe.inputs.unit_tests import tests_of as read_tests
from bot.report import ProbeResult
from bot.syntax.codebase import Codebase
from tests.support.tiling import TILING, definition, demo, demo_files, kernel, unit_test

RULES = {rule.id: rule for rule in bundled_rules()}
DIVIDES = "int64_t used = std::min(cores, total);\ndata->perCore = total / used;\ncontext->SetBlockDim(used);"
GUARD = "if (total == 0) { context->SetBlockDim(1); return ge::GRAPH_SUCCESS; }\n"
IS_FLOAT = "bool isFloat = context->GetInputDesc(0)->GetDataType() == ge::DT_FLOAT;\n"
NARROWS = "uint32_t count = total;\ndata->total = count;\ncontext->SetBlockDim(1);"


def infershape(body):
    return f"""static ge::graphStatus Infer(gert::InferShapeContext* context) {{
        const gert::Shape* x = context->GetInputShape(0);
        gert::Shape* y = context->GetOutputShape(0);
        {body}
        return ge::GRAPH_SUCCESS;
    }}
    IMPL_OP_INFERSHAPE(Demo).InferShape(Infer);"""


def scanned(rule, operator):
    return [answer for answer in RULES[rule].check(operator) if isinstance(answer, Defect)]


def reviewed(rule, base, head):
    return [answer for answer in RULES[rule].compare(base, head) if isinstance(answer, Defect)]


def two_paths(first_guard="", second_guard=""):
    second = DIVIDES.replace("used", "busy")
    return demo(f"{IS_FLOAT}if (isFloat) {{\n{first_guard}{DIVIDES}\n}} else {{\n{second_guard}{second}\n}}")


def test_a_division_comes_with_a_small_witness_and_the_way_to_it():
    (found,) = scanned("tiling-divides-by-zero", demo(DIVIDES, test=unit_test("512, 4096")))
    assert (found.path, found.line, found.subject) == (TILING, 11, "used")
    assert found.witness == "float32 [0, 3] (ascend950, 64 cores)"
    assert [(step.line, step.note.en) for step in found.evidence] == [
        (7, "`total` is 0 here"),
        (10, "`used` is 0 here"),
    ]


def test_the_regression_test_reproduces_the_fault():
    attribute = '{"mode", Ops::Math::AnyValue::CreateFrom<std::vector<int64_t>>({1, 2})}'
    (found,) = scanned("tiling-divides-by-zero", demo(DIVIDES, test=unit_test(attributes=attribute)))
    (investigation,) = investigations(demo(DIVIDES, test=found.regression_test))
    (test,) = read_tests(investigation.entry)
    assert test.fixture == "DemoTilingTest"
    assert test.recorded.case.attributes == (("mode", (1, 2)),)
    assert test.replay(investigation.entry).division.place.line == 11


def test_a_fault_in_a_helper_is_reported_where_it_is_called():
    helper = "int64_t CeilDiv(int64_t a, int64_t b) { return (a + b - 1) / b; }"
    (found,) = scanned("tiling-divides-by-zero", demo("data->perCore = CeilDiv(cores, total);", helper))
    assert (found.line, found.evidence[0].line) == (10, 3)


@pytest.mark.parametrize(
    "operator",
    [
        demo(GUARD + DIVIDES),
        demo("data->perCore = Ops::Base::CeilDiv(cores, total);"),
        demo("data->perCore = 1.0 * cores / total;"),
        demo("if (SdkSaysEmpty(total)) { return ge::GRAPH_FAILED; }\n" + DIVIDES),
        demo("SDK_CHECK_POSITIVE(total);\n" + DIVIDES),
        demo("SdkClamp(total);\n" + DIVIDES),
        demo("bool fits = SdkReady() && cores / total > 1;"),
        demo(DIVIDES, test=unit_test(key=7)),
        demo(DIVIDES, infershape=infershape("if (x->GetShapeSize() == 0) { return ge::GRAPH_FAILED; } *y = *x;")),
    ],
    ids=[
        "guard",
        "SDK helper",
        "float",
        "guess",
        "unknown macro",
        "out-parameter",
        "unknown guard",
        "wrong key",
        "refused",
    ],
)
def test_no_division_is_reported_without_proof(operator):
    assert scanned("tiling-divides-by-zero", operator) == []


@pytest.mark.parametrize(
    ("operator", "reason"),
    [
        (demo(DIVIDES, test=unit_test(key=7)), "does not reproduce the unit test at `test_demo_tiling.cpp:2`"),
        (demo("ElewiseBaseTiling sdk(context);"), "left to `ElewiseBaseTiling`"),
        (demo("if (SdkFlag()) { total = 1; }"), "a guess was needed at `demo_tiling.cpp:10`"),
        (demo("return ge::GRAPH_FAILED;"), "no input was found"),
        (demo("", definition=""), "no unit test or definition"),
    ],
)
def test_the_report_says_why_an_operator_was_not_probed(operator, reason):
    (result,) = RULES["tiling-divides-by-zero"].check(operator)
    assert isinstance(result, ProbeResult)
    assert not result.probed
    assert reason in result.reason.en


def test_documented_limits_lower_the_finding():
    (found,) = scanned("tiling-divides-by-zero", demo(DIVIDES, readme="x 不支持空Tensor。"))
    assert found.priority == "P2"
    assert "GRAPH_FAILED" in found.advice.en


def test_a_remainder_of_zero_is_found_on_an_even_split():
    (found,) = scanned(
        "tiling-divides-by-zero", demo(GUARD + "data->perCore = 9 / (total % cores);", test=unit_test("3, 7"))
    )
    assert "16384" in found.witness


def test_zero_blocks_matter_more_where_an_output_is_left_unwritten():
    body = "context->SetBlockDim(Ops::Base::CeilDiv(total, 1024L));"
    files = {"test": unit_test(output="1"), "infershape": infershape("*y = gert::Shape({1});")}
    assert [found.priority for found in scanned("tiling-launches-no-blocks", demo(body))] == [None]
    assert [found.priority for found in scanned("tiling-launches-no-blocks", demo(body, **files))] == ["P1"]


def test_an_overflow_is_reported_with_its_effect():
    (found,) = scanned("tiling-overflows", demo(NARROWS, test=unit_test()))
    assert found.line == 10
    assert "`total` comes out as 0 instead of 4294967296" in found.body.en


@pytest.mark.parametrize(
    "body",
    [
        "uint16_t turn = 0;\nif (total > 99999) { turn--; turn++; }\ndata->total = turn;",
        "uint32_t logged = total;\ndata->total = total;",
        "if (total > UINT32_MAX) { return ge::GRAPH_FAILED; }\n" + NARROWS,
        "data->total = static_cast<int64_t>(-shape.GetDimNum()) + total;",
    ],
)
def test_a_wrap_that_changes_nothing_is_not(body):
    assert scanned("tiling-overflows", demo(body, test=unit_test())) == []


def test_an_attribute_that_multiplies_the_output_is_tried_near_the_limit():
    repeats = "*context->GetAttrs()->GetInt(0)"
    operator = demo(
        f"data->total = total * {repeats};",
        definition=definition('this->Attr("repeats").AttrType(OPTIONAL).Int(2);'),
        infershape=infershape(f"*y = *x; y->SetDim(0, x->GetDim(0) * {repeats});"),
    )
    (found,) = scanned("tiling-overflows", operator)
    assert found.priority == "P2"
    assert f"repeats={2**62 + 2}" in found.witness


def test_a_computed_key_needs_a_kernel_branch():
    body = IS_FLOAT + "context->SetTilingKey(100 + (isFloat ? 1 : 2) + (total == 1 ? 10 : 0));"
    (found, *_) = scanned("tiling-key-without-kernel", demo(body, kernel=kernel(101, 102, 112)))
    assert found.subject == "111"
    assert scanned("tiling-key-without-kernel", demo(body, kernel=kernel(101, 102, 111, 112))) == []


def test_a_failing_path_points_to_the_sibling_that_copes():
    (found,) = scanned("tiling-divides-by-zero", two_paths(first_guard=GUARD))
    assert found.witness.startswith("int32")
    assert (12, "the float32 path tests for it here") in [(step.line, step.note.en) for step in found.evidence]


def test_a_change_is_blamed_only_for_what_it_broke():
    assert len(reviewed("tiling-divides-by-zero", demo(GUARD + DIVIDES), demo(DIVIDES))) == 1
    assert reviewed("tiling-divides-by-zero", demo(DIVIDES), demo("\n" + DIVIDES.replace("used", "busy"))) == []


def test_a_change_that_makes_a_unit_test_fault_is_p0():
    base, head = (demo(f"data->perCore = total / (cores - {n});", test=unit_test()) for n in (1, 64))
    (found,) = reviewed("tiling-divides-by-zero", base, head)
    assert (found.priority, found.witness) == ("P0", "float32 [8, 64] (ascend950, 64 cores)")


def test_a_fix_of_one_path_reports_the_other():
    (found,) = reviewed("one-sided-fix", two_paths(), two_paths(first_guard=GUARD))
    assert found.witness.startswith("int32")
    assert "still divides by zero (`busy`)" in found.body.en


def test_a_fix_is_not_one_sided_when_the_sibling_is_fine():
    assert reviewed("one-sided-fix", two_paths(second_guard=GUARD), two_paths(GUARD, GUARD)) == []
    assert reviewed("one-sided-fix", two_paths(), two_paths("total += 0;\n")) == []


def test_shared_tiling_code_is_run_through_an_operator_that_uses_it():
    header = "shared/op_host/shared_tiling.h"
    files = demo_files("Split(total, cores, data->perCore);", '#include "../../../shared/op_host/shared_tiling.h"')
    files[header] = "inline void Split(int64_t total, int64_t cores, int64_t& share) {\n share = cores / total;\n}"
    code = Codebase(MemorySnapshot({f"ops/{path}": text for path, text in files.items()}))
    (found,) = scanned("tiling-divides-by-zero", Operator(code, "ops/shared"))
    assert (found.path, found.line) == (f"ops/{header}", 2)
