import pytest

from bot.operators.dataflow.estimates import CORES, DIMENSION, ELEMENTS, UB_BYTES
from bot.operators.dataflow.sites import Site
from bot.operators.dataflow.sizes import sizes_of
from bot.syntax.nodes import arguments
from tests.support.operators import operator_with

HOST = "op_host/blend_tiling.cpp"
KERNEL = "op_kernel/blend.h"


def measured(files):
    """The size of the argument of `Measure(...)`, in the last file."""
    sizes = sizes_of(operator_with(files))
    file = sizes.origins.file(f"blend/{list(files)[-1]}")
    size = sizes.reached(Site(file, arguments(file.calls("Measure")[0])[0]))
    return size and size.value


def in_function(body):
    return measured({HOST: f"ge::graphStatus Plan(const gert::Shape& x, Platform& chip) {{ {body} }}"})


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        ("Measure(x.GetShapeSize());", ELEMENTS),
        ("Measure(x[0] * x.GetDim(1));", DIMENSION**2),
        ("Measure(x[0] * x[1] * x[2] * x[3]);", ELEMENTS),
        ("int64_t n = 1; for (int i = 0; i < r; i++) { n *= x.GetDim(i); } Measure(n);", ELEMENTS),
        ("Measure(Ops::Base::CeilDiv(x.GetShapeSize(), chip.GetCoreNumAiv()));", ELEMENTS // CORES),
        ("uint64_t bytes = 0; chip.GetCoreMemSize(UB, bytes); Measure(bytes / 2);", UB_BYTES // 2),
        ("for (int64_t i = 0; i < x.GetDim(0); i++) { Measure(i); }", DIMENSION),
        ("int64_t n = x.GetShapeSize(); n = 7; Measure(n);", 7),
        ("int64_t n = 7; Measure(n); n = x.GetShapeSize();", 7),
        ("int64_t n = x.GetShapeSize(); if (n > 100) { n = 100; } Measure(n);", 100),
        ("int64_t n = x.GetShapeSize(); n = std::min(n, 100L); Measure(n);", 100),
    ],
)
def test_follows_a_size(body, expected):
    assert in_function(body) == expected


@pytest.mark.parametrize(
    "body",
    [
        "Measure(x.GetShapeSize() / Unknown());",
        "Measure(x.GetShapeSize() - Unknown());",
        "Measure(x.GetShapeSize() % 64);",
        "Measure(std::min(x.GetShapeSize(), Unknown()));",
        "int64_t n = x.GetShapeSize(); if (n < Unknown()) { Measure(n); }",
        "int64_t n = x.GetShapeSize(); if (n > 4096) { return ge::GRAPH_FAILED; } Measure(n);",
        "int64_t n = 1; n = std::min(Unknown(), n); if (n == 0) { n = 1; } Measure(x.GetShapeSize() / n);",
    ],
)
def test_what_is_limited_or_unknown_has_no_size(body):
    assert in_function(body) is None


def test_follows_parameters_results_and_out_parameters():
    source = """
        void Read(const gert::Shape& x, int64_t& count) { count = x.GetShapeSize(); }
        int64_t Half(int64_t whole) { return whole / 2; }
        void Plan(const gert::Shape& x) { int64_t n = 0; Read(x, n); Measure(Half(n)); }
    """
    assert measured({HOST: source}) == ELEMENTS // 2


def test_a_helper_with_several_callers_does_not_mix_their_arguments():
    source = """
        int64_t Same(int64_t value) { return value; }
        void Plan(const gert::Shape& x) { Same(x.GetShapeSize()); Measure(Same(3)); }
    """
    assert measured({HOST: source}) is None


def test_a_kernel_takes_its_tiling_fields_from_the_host_of_its_own_generation():
    files = {
        HOST: "void Plan(const gert::Shape& x) { tiling.set_rows(x.GetDim(0)); }",
        "op_host/arch35/blend_tiling.cpp": "void Plan(const gert::Shape& x) { tiling->rows = x.GetShapeSize(); }",
        KERNEL: "class Blend { void Init() { rows_ = tiling->rows; } void Run() { Measure(this->rows_); } };",
    }
    assert measured(files) == DIMENSION


def test_a_predicate_that_picks_a_path_limits_nothing():
    source = """
        class Blend {
            void Read(const gert::Shape& x) { rows_ = x.GetDim(0); }
            bool HasOneRow() { if (rows_ != 1) { return false; } return true; }
            void Plan() { Measure(rows_); }
        };
    """
    assert measured({HOST: source}) == DIMENSION


@pytest.mark.parametrize(
    ("test", "expected"),
    [("x.GetShapeSize() > INT32_MAX", True), ("x.GetDim(0) > INT32_MAX", False), ("x.GetShapeSize() > 4096", False)],
)
def test_only_a_limit_on_a_volume_shows_care_for_32_bits(test, expected):
    files = {HOST: f"bool IsLarge(const gert::Shape& x) {{ return {test}; }}", KERNEL: ""}
    assert sizes_of(operator_with(files)).minds_32_bits(f"blend/{KERNEL}") is expected
