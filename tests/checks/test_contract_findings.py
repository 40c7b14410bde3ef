"""What the contract rules say. Where they fire is tested by their skills' examples."""

from pathlib import Path

import pytest

from bot.change.snapshot import MemorySnapshot
from bot.locations import bundled
from bot.review.options import Options
from bot.review.pipeline import scan

SKILLS = ("dtype-contract", "attribute-contract", "doc-drift")
CASES = [case for skill in SKILLS for case in sorted(bundled("skills").glob(f"{skill}/examples/*/blend"))]


def files_of(operator):
    paths = (path for path in operator.rglob("*") if path.is_file())
    return {path.relative_to(operator.parent).as_posix(): path.read_text(encoding="utf-8") for path in paths}


def findings_in(files):
    report = scan(MemorySnapshot(files), options=Options(skills=SKILLS))
    assert not report.problems
    return report.findings


def test_a_header_finding_names_both_directions_and_the_other_side():
    files = files_of(bundled("skills") / "dtype-contract/examples/api-docs-disagree/blend")
    (finding,) = [each for each in findings_in(files) if each.rule == "header-dtypes-differ"]
    assert finding.priority == "P2"
    assert "offers INT64" in finding.body.en and "leaves out BF16" in finding.body.en
    assert (Path(finding.evidence[0].path).name, finding.evidence[0].line) == ("aclnn_blend.cpp", 2)
    assert "数据类型支持FLOAT、FLOAT16、BFLOAT16。" in finding.suggestion


def test_applying_a_suggestion_removes_its_finding():
    applied = set()
    for files in map(files_of, CASES):
        for finding in filter(lambda each: each.suggestion, findings_in(files)):
            lines = files[finding.path].split("\n")
            lines[finding.line - 1 : finding.end_line] = [finding.suggestion]
            after = findings_in(files | {finding.path: "\n".join(lines)})
            assert (finding.rule, finding.line) not in {(each.rule, each.line) for each in after}
            applied.add(finding.rule)
    assert {"header-dtypes-differ", "comment-names-another-api", "binary-parameter-differs"} <= applied


@pytest.mark.parametrize("operator", CASES, ids=lambda operator: operator.parent.name)
def test_windows_line_ends_change_nothing(operator):
    files = files_of(operator)
    assert findings_in({path: "\ufeff" + text.replace("\n", "\r\n") for path, text in files.items()}) == findings_in(
        files
    )
