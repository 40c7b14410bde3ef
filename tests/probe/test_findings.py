"""What the probe's rules say about small operators, in a scan and in a change."""

import pytest

from bot.change.snapshot import MemorySnapshot
from bot.operators.operator import Operator
from bot.probe.findings.investigation import investigations
from bot.probe.inputs.unit_tests import tests_of as read_tests
from bot.report import ProbeResult
from bot.syntax.codebase import Codebase
from tests.support.tiling import (
    RULES,
    TILING,
    definition,
    demo,
    demo_files,
    infershape,
    kernel,
    reviewed,
    scanned,
    unit_test,
)

DIVIDES = "int64_t used = std::min(cores, total);\ndata->perCore = total / used;\ncontext->SetBlockDim(used);"
GUARD = "if (total == 0) { context->SetBlockDim(1); return ge::GRAPH_SUCCESS; }\n"
IS_FLOAT = "bool isFloat = context->GetInputDesc(0)->GetDataType() == ge::DT_FLOAT;\n"
NARROWS = "uint32_t count = total;\ndata->total = count;\ncontext->SetBlockDim(1);"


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
        (demo("SdkTiling(context);"), "handed to `SdkTiling`"),
        (demo("if (SdkFlag()) { return ge::GRAPH_FAILED; }"), "a guess was needed at `demo_tiling.cpp:10`"),
        (demo("return ge::GRAPH_FAILED;"), "no input was found"),
        (demo("", definition=""), "no unit test or definition"),
    ],
)
def test_the_report_says_why_an_operator_was_not_probed(operator, reason):
    result, *_ = RULES["tiling-divides-by-zero"].check(operator)
    assert isinstance(result, ProbeResult)
    assert not result.probed
    assert reason in result.reason.en


def test_documented_limits_lower_the_finding():
    faulty, guarded = (demo(body, readme="x 不支持空Tensor。") for body in (DIVIDES, GUARD + DIVIDES))
    (found,) = scanned("tiling-divides-by-zero", faulty)
    assert found.priority == "P3"
    assert "GRAPH_FAILED" in found.advice.en
    assert [found.priority for found in reviewed("tiling-divides-by-zero", guarded, faulty)] == ["P2"]


@pytest.mark.parametrize(
    ("exit_test", "files", "is_lead"),
    [("isIdle", {}, True), ("false", {}, False), ("isIdle", {"infershape": infershape("*y = *x;")}, False)],
)
def test_an_empty_tensor_that_no_caller_brings_to_the_tiling_is_a_lead(exit_test, files, is_lead):
    api = f"""
    aclnnStatus aclnnDemoGetWorkspaceSize(const aclTensor* x, aclTensor* y, uint64_t* size, aclOpExecutor** made) {{
        auto owner = CREATE_EXECUTOR();
        auto executor = owner.get();
        bool isIdle = x->Numel() == 0;
        if ({exit_test}) {{ return ACLNN_SUCCESS; }}
        ADD_TO_LAUNCHER_LIST_AICORE(Demo, OP_INPUT(x), OP_OUTPUT(y));
        return ACLNN_SUCCESS;
    }}"""
    (found,) = scanned("tiling-divides-by-zero", demo(DIVIDES, api=api, **files))
    assert bool(found.doubt) == is_lead


def test_an_input_that_the_tiling_meant_to_refuse_is_no_witness_of_zero_blocks():
    body = 'if (total == 0) { OP_LOGE("Demo", "x is empty"); }\ncontext->SetBlockDim(Ops::Base::CeilDiv(total, 1024L));'
    assert scanned("tiling-launches-no-blocks", demo(body)) == []


def test_a_remainder_of_zero_is_found_on_an_even_split():
    (found,) = scanned(
        "tiling-divides-by-zero", demo(GUARD + "data->perCore = 9 / (total % cores);", test=unit_test("3, 7"))
    )
    assert found.witness.startswith("float32 [3, 64]")


def test_zero_blocks_matter_more_where_an_output_is_left_unwritten():
    body = "context->SetBlockDim(Ops::Base::CeilDiv(total, 1024L));"
    files = {"test": unit_test(output="1"), "infershape": infershape("*y = gert::Shape({1});")}
    assert [found.priority for found in scanned("tiling-launches-no-blocks", demo(body))] == ["P3"]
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


def test_harmless_wraps_hide_no_overflow_after_them():
    harmless = "".join(f"uint32_t logged{number} = total;\n" for number in range(5))
    (found,) = scanned("tiling-overflows", demo(harmless + NARROWS, test=unit_test()))
    assert found.line == 15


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
    body = IS_FLOAT + "data->total = total; context->SetTilingKey(100 + (isFloat ? 1 : 2) + (total == 1 ? 10 : 0));"
    (found, *_) = scanned("tiling-key-without-kernel", demo(body, kernel=kernel(101, 102, 112)))
    assert found.subject == "111"
    assert scanned("tiling-key-without-kernel", demo(body, kernel=kernel(101, 102, 111, 112))) == []


@pytest.mark.parametrize(("keys", "is_reported"), [((0, 1), False), ((0,), True)])
def test_the_definition_names_the_kernel_that_has_to_take_the_key(keys, is_reported):
    config = 'OpAICoreConfig newer; newer.ExtendCfgInfo("opFile.value", "wide");'
    declared = definition(config).replace('"ascend950"', '"ascend950", newer')
    files = demo_files(
        "data->total = total; context->SetTilingKey(total == 1 ? 1 : 0);", definition=declared, kernel=kernel(0)
    )
    operator = Operator(Codebase(MemorySnapshot(files | {"demo/op_kernel/wide.cpp": kernel(*keys)})), "demo")
    assert bool(scanned("tiling-key-without-kernel", operator)) == is_reported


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


def test_a_deleted_guard_is_to_be_restored_and_its_test_then_passes():
    check = "if (total == 0) { return ge::GRAPH_FAILED; }\n"
    (found,) = reviewed("tiling-divides-by-zero", demo(check + DIVIDES), demo(DIVIDES))
    assert "`total == 0` refused the input" in found.body.en
    assert found.advice.en.startswith("Restore")
    (restored,) = investigations(demo(check + DIVIDES, test=found.regression_test))
    (test,) = read_tests(restored.entry)
    assert (test.recorded.succeeds, test.replay(restored.entry).status) == (False, "rejected")


def test_an_absent_optional_input_crashes_the_tiling():
    ports = definition('this->Input("bias").ParamType(OPTIONAL).DataType({ge::DT_FLOAT, ge::DT_INT32});')
    reads = "data->total = total;\nauto bias = context->GetOptionalInputShape(1);\n"
    uses = "data->perCore = bias->GetStorageShape().GetDimNum();"
    (found,) = scanned("tiling-crashes", demo(reads + uses, definition=ports))
    assert (found.line, found.category, found.evidence[0].line) == (12, "null-deref", 11)
    assert scanned("tiling-crashes", demo(f"{reads}if (bias != nullptr) {{ {uses} }}", definition=ports)) == []


def test_a_rank_past_an_array_crashes_the_tiling():
    body = "int64_t dims[3];\nfor (size_t i = 0; i < shape.GetDimNum(); i++) { dims[i] = shape.GetDim(i); }\n"
    (found,) = reviewed("tiling-crashes", demo("data->total = total;"), demo(body + "data->total = total;"))
    assert found.category == "buffer-bounds"
    assert found.body.en.startswith("`dims[i]` uses element 3 of 3. The input may break a rule")


@pytest.mark.parametrize(("format", "is_found"), [("ND", True), ("NC1HWC0", False)])
def test_the_block_of_a_blocked_format_keeps_a_size_that_the_framework_chooses(format, is_found):
    body = "data->total = total; if (shape.GetDim(4) > 1000) { data->perCore = total / (1000 / shape.GetDim(4)); }"
    test = unit_test("2, 2, 3, 3, 16").replace("FORMAT_ND", f"FORMAT_{format}")
    ports = definition().replace(".DataType(", f".Format({{ge::FORMAT_{format}, ge::FORMAT_{format}}}).DataType(")
    assert bool(scanned("tiling-divides-by-zero", demo(body, definition=ports, test=test))) == is_found


def test_a_fault_behind_two_conditions_is_found():
    body = f"""{IS_FLOAT}data->total = total;
    if (!isFloat && shape.GetDimNum() == 3 && shape.GetDim(1) > 5000 && shape.GetDim(2) == 7) {{
        data->perCore = total / (shape.GetDim(2) / 8);
    }}"""
    (found,) = reviewed("tiling-divides-by-zero", demo("data->total = total;"), demo(body))
    assert found.witness.startswith("int32")
    assert ", 7]" in found.witness


def test_a_fault_behind_a_template_argument_is_found():
    split = "template <typename T> int64_t Split(int64_t n) { return n / (4 / sizeof(T)); }"
    body = IS_FLOAT + "data->total = isFloat ? Split<float>(total) : Split<int64_t>(total);"
    (found,) = scanned("tiling-divides-by-zero", demo(body, split))
    assert found.witness.startswith("int32")


def test_a_fault_beside_an_estimated_buffer_size_is_proved_and_one_that_depends_on_it_is_not():
    estimate = """uint32_t most = 0, least = 0;
    AscendC::GetTanhMaxMinTmpSize(ge::Shape({64}), 4, false, most, least);
    if (least > 100000) { return ge::GRAPH_FAILED; }
    """
    assert len(scanned("tiling-divides-by-zero", demo(estimate + DIVIDES))) == 1
    assert scanned("tiling-divides-by-zero", demo(estimate + "data->total = total / (least / 1024);")) == []


def test_conditions_on_both_sides_of_an_axis_are_met_together():
    body = """int64_t axis = *context->GetAttrs()->GetInt(0), rank = shape.GetDimNum(), before = 1, after = 1;
    if (axis < -rank || axis >= rank) { return ge::GRAPH_FAILED; }
    axis += axis < 0 ? rank : 0;
    for (int64_t dim = 0; dim < axis; dim++) { before *= shape.GetDim(dim); }
    for (int64_t dim = axis + 1; dim < rank; dim++) { after *= shape.GetDim(dim); }
    data->total = total;
    """
    fault = "if (before % 7 == 3 && after > 10000) { data->perCore = cores / (8192 / after); }"
    ports = definition('this->Attr("axis").AttrType(OPTIONAL).Int(-1);')
    (found,) = reviewed("tiling-divides-by-zero", demo(body, definition=ports), demo(body + fault, definition=ports))
    assert found.subject == "8192 / after"


def test_a_witness_leaves_out_what_does_not_matter():
    ports = definition('this->Attr("fast").AttrType(OPTIONAL).Bool(false);')
    test = unit_test(attributes='{"fast", Ops::Math::AnyValue::CreateFrom<bool>(true)}')
    (found,) = scanned("tiling-divides-by-zero", demo(DIVIDES, definition=ports, test=test))
    assert "fast" not in found.witness


def test_a_sibling_is_named_by_its_dtype_only_if_that_alone_decides():
    body = f"{IS_FLOAT}if (shape.GetDimNum() == 1 && !isFloat) {{\n{GUARD}context->SetTilingKey(0);\n}}\n{DIVIDES}"
    (found,) = scanned("tiling-divides-by-zero", demo(body))
    assert "int32 path" not in found.body.en


def test_a_documented_cap_on_elements_lowers_an_overflow():
    body = "uint32_t count = total;\ndata->total = total;\ncontext->SetBlockDim(count > 99 ? 8 : 1);"
    (plain,) = scanned("tiling-overflows", demo(body))
    (capped,) = scanned("tiling-overflows", demo(body, readme="输入总元素数须在 int32 范围内。"))
    assert (plain.priority, capped.priority) == (None, "P3")
