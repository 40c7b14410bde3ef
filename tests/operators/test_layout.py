import pytest

from bot.change.snapshot import MemorySnapshot
from bot.operators.layout import operator_root, role_of


@pytest.mark.parametrize(
    ("path", "root", "role"),
    [
        ("norm/fast_infer/op_host/arch35/fast_infer_tiling.cpp", "norm/fast_infer", "tiling"),
        ("norm/fast_infer/op_host/fast_infer_infershape.cpp", "norm/fast_infer", "infershape"),
        ("norm/fast_infer/op_host/fast_infer_def.cpp", "norm/fast_infer", "definition"),
        ("math/demo/op_host/op_api/aclnn_demo.h", "math/demo", "api"),
        ("examples/test_aclnn_demo.cpp", None, "example"),
        ("op_kernel/demo.cpp", "", "kernel"),
        ("tests/ut/op_host/helper.cpp", None, "test"),
        ("src/tiling.cpp", None, "other"),
    ],
)
def test_a_file_has_its_operator_and_role(path, root, role):
    assert operator_root(MemorySnapshot({path: ""}), path) == root
    assert role_of(path, root) == role
