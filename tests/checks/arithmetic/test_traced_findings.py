"""What the rules that follow values say, and that awkward code does not stop them. Skill examples show where."""

import pytest

from bot.change.snapshot import MemorySnapshot
from bot.checks.catalogue import bundled_rules
from bot.review.options import Options
from bot.review.pipeline import scan

SUBJECTS = tuple(f"bot.checks.{subject}." for subject in ("arithmetic", "bounds", "shapes", "unset"))
RULES = tuple(rule.id for rule in bundled_rules() if rule.check.__module__.startswith(SUBJECTS))
TILING = "blend/op_host/blend_tiling.cpp"
INFERENCE = "blend/op_host/blend_infershape.cpp"


def findings(files):
    report = scan(MemorySnapshot(files), options=Options(rules=RULES))
    assert not report.problems
    return report.findings


@pytest.mark.parametrize(
    ("kind", "witness", "stored"),
    [("uint32_t", "shape [65536, 65536]", "becomes 0"), ("int", "shape [65536, 32768]", "becomes -2147483648")],
)
def test_a_narrowed_count_names_the_first_shape_that_fails(kind, witness, stored):
    [finding] = findings({TILING: f"void Plan(const gert::Shape& x) {{ {kind} count = x.GetShapeSize(); }}"})
    assert finding.witness == witness
    assert stored in finding.body.en


def test_a_narrowed_product_of_some_axes_is_only_a_suggestion():
    source = """
        uint32_t Rows(const gert::Shape& x) {
            uint32_t rows = 1;
            for (size_t axis = 0; axis + 1 < x.GetDimNum(); axis++) { rows *= x.GetDim(axis); }
            return rows;
        }
    """
    assert [finding.priority for finding in findings({TILING: source})] == ["P2"]


def test_a_product_names_factors_that_wrap_it():
    source = """
        int64_t Bytes(const gert::Shape& x) {
            uint32_t rows = x.GetDim(0), columns = x.GetDim(1);
            return rows * columns * 4;
        }
    """
    [finding] = findings({TILING: source})
    assert finding.witness == "rows = 32768, columns = 32768"


def test_an_unknown_dimension_shows_the_length_that_comes_out():
    source = """
        void Infer(gert::InferShapeContext* context) {
            context->GetOutputShape(0)->SetDim(0, context->GetInputShape(0)->GetDim(0) / 2);
        }
    """
    [finding] = findings({INFERENCE: source})
    assert "gives 0" in finding.body.en


def test_one_overflow_in_several_kernels_is_one_finding():
    kernel = """
        class %s {
            void Run(uint32_t row) { DataCopy(local_, x_[row * tiling->rows * tiling->columns], 8); }
            GlobalTensor<float> x_;
            BlendTilingData* tiling;
        };
    """
    [finding] = findings(
        {
            "blend/op_host/blend_tiling.h": "struct BlendTilingData { uint32_t rows; uint32_t columns; };",
            TILING: "void Plan(const gert::Shape& x) { data->rows = x.GetDim(0); data->columns = x.GetDim(1); }",
            "blend/op_kernel/small.h": kernel % "Small",
            "blend/op_kernel/large.h": kernel % "Large",
        }
    )
    places = {finding.path, *(evidence.path for evidence in finding.evidence)}
    assert places >= {"blend/op_kernel/small.h", "blend/op_kernel/large.h"}


def test_documentation_that_rules_empty_tensors_out_lowers_the_priority():
    source = """
        int64_t Blocks(const gert::Shape& x) {
            int64_t share = (x.GetShapeSize() + 48 - 1) / 48;
            return x.GetShapeSize() / share;
        }
    """
    assert [finding.priority for finding in findings({TILING: source})] == ["P1"]
    assert [finding.priority for finding in findings({TILING: source, "blend/README.md": "不支持空tensor。"})] == ["P2"]


AWKWARD = {
    "long sum": "void F(gert::Shape& x) { uint32_t n = " + " + ".join(["x.GetDim(0)"] * 200) + "; }",
    "long condition": "int F(InferShapeContext* c) { auto x = c->GetInputShape(0); int n; if ("
    + " || ".join(["x->GetDimNum() == 9"] * 200)
    + ") { n = 1; return ge::GRAPH_FAILED; } return n; }",
    "long chain of copies": "void F(gert::Shape& x) { int64_t v0 = x.GetDim(0);"
    + "".join(f"int64_t v{n + 1} = v{n};" for n in range(500))
    + "uint32_t n = 8 / v500; }",
    "cycles": """
        struct T {
            void F() { s_ = s_->GetShape(); p_ = p_->GetData(); a_ = b_; b_ = a_; }
            int G(int n, int* out) { out[p_[0]] = s_->GetDim(1) / a_; return G(n / G(n, out), out) * s_->GetDimNum(); }
        };
    """,
    "broken code": "void F(gert::Shape& x) { uint32_t n = x.GetDim() / ; y->SetDim(); a[] = n % (n - ); for (;;) n -= ",
}


@pytest.mark.parametrize("source", AWKWARD.values(), ids=AWKWARD)
def test_awkward_code_fails_no_rule(source):
    files = dict.fromkeys((TILING, INFERENCE, "blend/op_kernel/blend.h"), source)
    assert all(finding.priority == "P3" for finding in findings(files))
