"""A check that stops at a limit says so."""

import pytest

from bot import api
from bot.locations import bundled
from bot.review.examples import example_files
from tests.support.tiling import demo_files

SHARED = "ops/shared/op_host/shared_tiling.h"
SPLIT = "inline void Split(int64_t total, int64_t cores, int64_t& share) {\n share = total / cores;\n}\n"


def reviewed_and_scanned(repo, base, head):
    repo.commit(base)
    repo.commit(head)
    return api.review(repo.path, "HEAD^", "HEAD"), api.scan(repo.path, *head)


@pytest.mark.parametrize("users", [6, 8])
def test_the_users_of_shared_tiling_code_that_are_not_run_are_counted(repo, users):
    user = demo_files("Split(total, cores, data->perCore);", '#include "../../../shared/op_host/shared_tiling.h"')
    files = {f"ops/{path.replace('demo', f'demo{at}')}": text for at in range(users) for path, text in user.items()}
    edited = {SHARED: SPLIT.replace("total /", "(total + 1) /")}
    for report in reviewed_and_scanned(repo, {**files, SHARED: SPLIT}, edited):
        counted = [gap.partition("of which ")[2] for gap in report["gaps"] if "serves other operators" in gap]
        assert counted == ["2 more were not run."] * (users > 6)


@pytest.mark.parametrize("flags", [12, 13])
def test_a_key_with_too_many_values_to_list_is_named(repo, flags):
    files = example_files(bundled("skills") / "tiling-key/examples/key-without-a-branch")
    terms = " + ".join(f"(shape.GetDim(0) % {at + 2} ? {1 << at} : 0)" for at in range(flags))
    tiling = f"""\
static ge::graphStatus Tiling(gert::TilingContext* context)
{{
    const gert::Shape& shape = context->GetInputShape(0)->GetStorageShape();
    context->SetTilingKey({terms});
    return ge::GRAPH_SUCCESS;
}}
IMPL_OP_OPTILING(Ramp).Tiling(Tiling);
"""
    for report in reviewed_and_scanned(repo, files, {"ramp/op_host/ramp_tiling.cpp": tiling}):
        assert any("there are too many" in gap for gap in report["gaps"]) == (flags > 12)


@pytest.mark.parametrize(("releases", "ending"), [(7, "the same here"), (9, "the same here (and 2 more)")])
def test_further_lines_with_the_same_fault_are_counted(repo, releases, ending):
    body = "    LocalTensor<float> x = queue.DeQue<float>();\n" + "    queue.FreeTensor(x);\n" * releases
    repo.commit({"add/op_kernel/add.cpp": f"__aicore__ inline void Run(TQue<VECIN, 1>& queue)\n{{\n{body}}}\n"})
    [finding] = api.scan(repo.path)["findings"]
    assert finding["evidence"][-1]["note"] == ending
