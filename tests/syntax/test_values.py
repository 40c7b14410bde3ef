import random
import subprocess

import pytest

from bot.syntax.nodes import arguments
from bot.syntax.types import CType, type_of
from tests.support.code import MAIN, codebase

_HEADER = """
#define BASE 1000UL
#define KEY (BASE + Mode::Cubic * 10)
#define LOOP (LOOP + 1)
#ifdef WIDE
#define LANES 16
#else
#define LANES 8
#endif
enum class Mode { Nearest, Linear = 4, Cubic };
namespace host { constexpr int64_t BLOCK{32}; }
namespace kernel { constexpr int64_t BLOCK = 64; }
struct Limits { static constexpr uint32_t ROWS = 1 << 4; };
constexpr float HALF = 1;
int variable = 3;
"""


@pytest.mark.parametrize(
    ("expression", "value"),
    [
        ("KEY", 1050),
        ("host::BLOCK / sizeof(float)", 8),
        ("Limits::ROWS > 8 ? 010 : 0b11", 8),
        ("static_cast<uint8_t>(-1)", 255),
        ("-7 / 2 + -7 % 2", -4),
        ("std::numeric_limits<int32_t>::max() - UINT16_MAX", 2**31 - 2**16),
        *((unknown, None) for unknown in ("LOOP", "LANES", "BLOCK", "HALF", "variable", "1 / 0", "1 << 999", "f(", "")),
    ],
)
def test_constants_are_evaluated_through_includes(expression, value):
    code = codebase('#include "values.h"', {"blend/op_host/values.h": _HEADER})

    assert code.constant(MAIN, expression) == value


def test_a_local_hides_a_global_constant():
    code = codebase("const int N = 1; void F(int N) { Use(N); } void G() { constexpr int N = 2; Use(N); }")

    assert [code.constant(MAIN, arguments(call)[0]) for call in code.cpp(MAIN).calls("Use")] == [None, 2]


def _types_used(source, others=None):
    code = codebase(source, others)
    file = code.cpp(MAIN)
    return [type_of(code, file, argument) for call in file.calls("Use") for argument in arguments(call)]


@pytest.mark.parametrize(
    ("expression", "expected"),
    [
        ("rows_", CType("uint32_t")),
        ("this->data_->sizes[1]", CType("int16_t")),
        ("data_->sizes", CType("int16_t", 1)),
        ("shape.GetDim(0) * rows_", CType("int64_t")),
        ("*attrs->GetAttrPointer<bool>(0)", CType("bool")),
        ("names[0]", CType("std::string")),
        ("copy", CType("uint32_t")),
        ("Larger(rows_, rows_)", CType("uint32_t")),
        ("Larger<int64_t>(rows_, rows_)", CType("int64_t")),
        ("Width() * 0.5f", CType("float")),
        ("host_.get_cores()", CType("uint16_t")),
        ("Unknown()", None),
    ],
)
def test_types_come_from_declarations(expression, expected):
    source = f"""
    using Count = uint32_t;
    struct Data {{ int16_t sizes[4]; }};
    struct Base {{ Count rows_; size_t Width(); }};
    struct Tiler : Base {{ const Data* data_; HostTiling host_; }};
    template <typename T> T Larger(T a, T b);
    void Tiler::Run(const gert::Shape& shape, std::vector<std::string> names) {{
        auto copy = rows_;
        Use({expression});
    }}
    """
    host = "BEGIN_TILING_DATA_DEF(HostTiling) TILING_DATA_FIELD_DEF(uint16_t, cores); END_TILING_DATA_DEF;"

    assert _types_used(source, {"blend/op_host/blend_tiling.h": host}) == [expected]


def test_integer_promotion_agrees_with_a_compiler():
    chooser = random.Random(0)
    kinds = [f"{sign}int{bits}_t" for sign in ("", "u") for bits in (8, 16, 32, 64)]
    operands = [f"v{kind}" for kind in kinds] + ["1", "1U", "1L", "3000000000", "0x80000000", "sizeof(int)"]

    def expression(depth):
        if depth == 0:
            return chooser.choice(operands)
        return (
            f"({expression(depth - 1)} {chooser.choice(['+', '*', '<<', '&'])} {expression(chooser.randrange(depth))})"
        )

    expressions = [expression(chooser.randint(1, 3)) for _ in range(200)]
    declarations = "#include <cstdint>\n#include <type_traits>\n" + "".join(f"{kind} v{kind};" for kind in kinds)

    inferred = _types_used(f"{declarations} void F() {{ Use({', '.join(expressions)}); }}")

    claims = "".join(
        f"static_assert(std::is_same_v<decltype({written}), {found.name}>);\n"
        for written, found in zip(expressions, inferred, strict=True)
    )
    command = ["g++", "-std=c++17", "-w", "-fsyntax-only", "-xc++", "-"]
    assert subprocess.run(command, input=declarations + claims, text=True, capture_output=True).stderr == ""
