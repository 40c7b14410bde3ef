"""Leads are withheld from the author, so the skill's examples cannot mark them."""

import pytest

from bot.change.repository import Repository
from bot.change.sources import of_commit
from bot.review.options import Options
from bot.review.pipeline import review

_KERNEL = """void Copy{rank}(const Tiling& tiling) {{
    int64_t rows = tiling.rows * tiling.batches + tiling.spare;
    {kind} gap = tiling.stride[0] - tiling.size[0] * tiling.width;
}}
"""


def _leads(repo, rule, before, after, title="Fix the gap"):
    repo.commit(before)
    repo.commit(after, title)
    with Repository(repo.path) as repository:
        report = review(of_commit(repository, "HEAD"), Options(rules=(rule,)))
    assert not report.findings
    return [lead.finding for lead in report.withheld]


@pytest.mark.parametrize(
    ("sibling", "title", "is_named"),
    [
        ("copy/op_kernel/rank3.h", "Fix the gap", True),
        ("copy/op_kernel/rank3.h", "Widen the gap", False),
        ("copy/op_kernel/arch22/rank3.h", "Fix the gap", False),
        ("paste/op_kernel/rank3.h", "Fix the gap", False),
    ],
)
def test_a_fix_names_the_copy_that_it_missed(repo, sibling, title, is_named):
    fixed = "copy/op_kernel/rank2.h"
    before = {fixed: _KERNEL.format(rank=2, kind="uint32_t"), sibling: _KERNEL.format(rank=3, kind="uint32_t")}

    leads = _leads(repo, "fix-misses-a-copy", before, {fixed: _KERNEL.format(rank=2, kind="int64_t")}, title)

    assert [(place.path, place.line) for lead in leads for place in lead.evidence] == [(sibling, 3)] * is_named


@pytest.mark.parametrize(
    ("use", "lines"),
    [("Offset(column, row)", [2]), ("Offset(row, column)", []), ("Offset(row, column) + Offset(column, row)", [])],
)
def test_arguments_in_each_others_place(repo, use, lines):
    source = f"int Offset(int row, int column) {{ return row; }}\nint At(int row, int column) {{ return {use}; }}\n"

    leads = _leads(repo, "swapped-arguments", {"README.md": "grid\n"}, {"grid.cpp": source})

    assert [lead.line for lead in leads] == lines
