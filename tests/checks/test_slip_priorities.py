"""How much a lost status or a general slip is said to matter. Where they fire is tested by their skills' examples."""

import pytest

from bot.change.snapshot import MemorySnapshot
from bot.review.options import Options
from bot.review.pipeline import scan

TILING = "blend/op_host/blend_tiling.cpp"

DROPPED = """
ge::graphStatus Split(Plan& plan, int64_t parts)
{
    OP_CHECK_IF(%s, OP_LOGE("Blend", "cannot split"), return ge::GRAPH_FAILED);
    return ge::GRAPH_SUCCESS;
}
void Run(Plan& plan) { Split(plan, 2); }
"""

STORED = """
struct Plan { bool isReversed; };
bool Fill(const gert::RuntimeAttrs* attrs, Plan& plan)
{
    const bool* reversed = attrs->GetBool(0);
    if (reversed == nullptr) { return false; }
    plan.isReversed = reversed;
    return %s;
}
"""


def priorities(skill, path, source):
    report = scan(MemorySnapshot({path: source}), options=Options(skills=(skill,)))
    assert not report.problems
    return [finding.priority for finding in report.findings]


@pytest.mark.parametrize(
    ("condition", "priority"),
    [("plan.window <= 0", "P2"), ("parts > 8", "P2"), ("0 == parts", "P3"), ("plan.coreNum <= 0", "P3")],
)
def test_a_dropped_status_is_minor_where_the_callee_only_takes_a_precaution(condition, priority):
    assert priorities("status-handling", TILING, DROPPED % condition) == [priority]


@pytest.mark.parametrize(("path", "priority"), [(TILING, "P3"), ("blend/op_api/aclnn_blend.cpp", "P2")])
def test_a_null_guard_that_returns_success_matters_where_callers_pass_the_pointer(path, priority):
    source = "Status Check(Plan* plan) { if (plan == nullptr) { return false; } return SUCCESS; }"
    assert priorities("status-handling", path, source) == [priority]


@pytest.mark.parametrize(("result", "priority"), [("plan.isReversed", "P1"), ("true", "P3")])
def test_a_pointer_stored_as_a_flag_blocks_only_if_the_flag_is_read(result, priority):
    assert priorities("cpp-general", TILING, STORED % result) == [priority]


@pytest.mark.parametrize(("path", "expected"), [(TILING, ["P2", "P2"]), ("blend/examples/test_blend.cpp", ["P3"])])
def test_missing_returns_in_an_example_are_one_minor_finding(path, expected):
    source = "int First()\n{\n    Launch(1);\n}\nint Second()\n{\n    Launch(2);\n}\n"
    assert priorities("cpp-general", path, source) == expected


@pytest.mark.parametrize(("result", "priority"), [("Publish(plan)", "P2"), ("ge::GRAPH_SUCCESS", "P3")])
def test_an_error_code_from_a_bool_function_is_minor_if_it_returns_only_codes(result, priority):
    source = f"bool Fill(Plan& plan) {{ if (!Split(plan)) {{ return ge::GRAPH_FAILED; }} return {result}; }}"
    assert priorities("status-handling", TILING, source) == [priority]


@pytest.mark.parametrize(("condition", "priority"), [("plan.rank != 2", "P2"), ("plan.ubSize <= 0", "P3")])
def test_an_error_that_is_only_logged_is_minor_if_it_is_a_precaution(condition, priority):
    source = f'Status Check(Plan& plan) {{ if ({condition}) {{ OP_LOGE("Blend", "bad plan"); }} return SUCCESS; }}'
    assert priorities("status-handling", TILING, source) == [priority]
