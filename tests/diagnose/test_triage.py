from datetime import UTC, datetime

import pytest

from bot.change.repository import Repository
from bot.diagnose.issues.parsing import MAX_ISSUE_CHARACTERS, parse_issue
from bot.diagnose.issues.triage import triage
from bot.errors import InputError
from tests.support.fake_model import FakeModel, cite, error
from tests.support.reports import FILL, HEADER, RANK_MISMATCH, TILING, UNROLL_REPORT
from tests.support.repos import GitRepo

SOURCE = "math/fill/op_api/aclnn_fill.cpp"


@pytest.fixture(scope="module")
def fill(tmp_path_factory):
    repo = GitRepo(tmp_path_factory.mktemp("fill"))
    repo.commit(FILL)
    return repo


def triaged(repo, text, revision="main", **keywords):
    with Repository(repo.path) as repository:
        return triage(repository, revision, text, **keywords)


def verdicts(repo, text, **keywords):
    return [claim.verdict for claim in triaged(repo, text, **keywords).claims]


@pytest.mark.parametrize(
    "text",
    [
        f"`{HEADER}` lists QINT8 and UINT64, which the code rejects.",
        f"The dtype list in {HEADER} does not match the code.",
        f"{HEADER} says that it takes FLOAT, INT32, QINT8 and UINT64. Some of them are rejected.",
        f"{HEADER} offers these:\n\n- QINT8\n- UINT64\n\nBut the support list does not contain them.",
        f"头文件{HEADER}声明支持QINT8、UINT64，但实际代码不支持。",
        f"{HEADER} offers FLOAT, QINT8 and UINT64, but the code only supports FLOAT, INT32 and BOOL.",
        "aclnn_fill.h注释中列出了QINT8、UINT64，而支持列表中并不包含这些类型。",
        "aclnnFill 传入 uint64 会报错。",
        "The header of aclnnFill omits bool and bfloat16.",
        "Math\\Fill\\op_api\\aclnn_fill.h lists QINT8,\r\nbut that is not supported.",
        f"https://forge.invalid/ops/blob/main/{HEADER}#L2 lists DT_QINT8, but the code rejects it and omits BOOL.",
    ],
)
def test_a_true_report_on_dtypes_is_confirmed_with_what_else_is_wrong(fill, text):
    [claim] = triaged(fill, text).claims
    assert (claim.verdict, claim.evidence[0][:2], claim.evidence[1].path) == ("confirmed", (HEADER, 2), SOURCE)
    assert "missing BF16, BOOL" in claim.evidence[0].note.en


@pytest.mark.parametrize(
    ("claim", "verdict"),
    [
        ("lists INT32, which the code rejects", "refuted"),
        ("omits INT32 from its list", "refuted"),
        ("lists BF16, which the code rejects", "unverified"),
        ("lists QINT8 and INT32, which the code rejects", "unverified"),
        ("lists INT32, but the result is wrong and the call fails", "unverified"),
        ("lists QINT8, and the code does not reject it", "unverified"),
        ("lists INT32, which the kernel does not support", "unverified"),
        ("makes the device hang on large inputs", "unverified"),
    ],
)
def test_a_nearby_finding_does_not_confirm_another_claim(fill, claim, verdict):
    assert verdicts(fill, f"{HEADER} {claim}.") == [verdict]


@pytest.mark.parametrize(
    ("claim", "verdict"),
    [
        ("The Fill tiling divides by zero on an empty tensor.", "confirmed"),
        ("Fill 算子在输入 float32 [3, 0] 时除零。", "confirmed"),
        ("The Fill tiling divides by zero on float32 [3, 5].", "refuted"),
        ("The Fill tiling divides by zero on [3, 5].", "unverified"),
        ("The Fill tiling divides by zero in `SplitColumns`.", "unverified"),
        (f"{TILING}:1 divides by zero.", "unverified"),
        ("The Fill tiling does not divide by zero, it is just wrong.", "unverified"),
    ],
)
def test_claims_on_tiling_are_held_against_the_probe(fill, claim, verdict):
    assert verdicts(fill, claim) == [verdict]


@pytest.mark.parametrize(
    "report", [UNROLL_REPORT, f"# loop_unroll 导致数据错误\n\n见知识库。\n\n```\n{RANK_MISMATCH}```\n"]
)
def test_a_rumour_stays_unverified_and_its_script_gets_its_finding(fill, report):
    result = triaged(fill, report)
    assert {claim.verdict for claim in result.claims} == {"unverified"}
    assert "not reproduced" in result.claims[0].reason.en
    assert [(finding.rule, finding.path, finding.line) for finding in result.findings] == [
        ("pypto-rank-mismatch", "pasted-1.py", 7)
    ]


def test_a_claim_about_the_script_itself_is_confirmed(fill):
    assert verdicts(fill, f"This fails with a rank mismatch.\n\n```python\n{RANK_MISMATCH}```") == ["confirmed"]


def test_a_pasted_script_is_never_run(fill, tmp_path):
    witness = tmp_path / "ran"
    result = triaged(fill, f"This script is broken.\n\n```python\nopen({str(witness)!r}, 'w')\n```")
    assert result.scripts and not witness.exists()


def test_a_symbol_or_a_traceback_is_enough_to_find_the_code(fill):
    assert triaged(fill, "`TilingRows` gives the wrong answer.").places == (TILING,)
    assert triaged(fill, f"It crashes every time.\n\n```\n#0 /ci/{TILING}:9\n```").places == (TILING,)


def test_a_report_that_names_nothing_says_so(fill):
    result = triaged(fill, "When I add two tensors in demo.py, the result is wrong.")
    assert [claim.verdict for claim in result.claims] == ["unverified"]
    assert "demo.py" in result.notes[0].en and "names no file" in result.notes[1].en


def test_a_path_of_absurd_depth_names_nothing(fill):
    assert triaged(fill, f"It is wrong in {'a/' * 5000}b and {'a/' * 140}b.h").places == ()


DIVIDES = "The Fill tiling divides by zero on float32 [3, 0]"


@pytest.mark.parametrize(
    ("limit", "report", "note"),
    [
        (12, lambda count: f"{DIVIDES} with {', '.join(f'key{at}=1' for at in range(count))}.", "12 attributes"),
        (20, lambda count: "\n\n".join(f"We ran step {at} of the Fill job." for at in range(count)), "20 sentences"),
        (195, lambda count: f"{DIVIDES}{' once more' * count}", "2,000 characters"),
        (100, lambda count: " ".join(f"`symbol_{at}`" for at in range(count)), "100 paths or identifiers"),
        (100, lambda count: "It fails.\n```\n" + "".join(f"src/f{at}.cpp\n" for at in range(count)), "100 paths"),
    ],
    ids=["attributes", "sentences", "characters", "identifiers", "logged-paths"],
)
def test_a_limit_is_named_once_it_is_passed(fill, limit, report, note):
    for count in (limit, limit + 1):
        assert sum(note in each.en for each in triaged(fill, report(count)).notes) == (count > limit)


def test_a_crash_is_found_early_in_a_long_log():
    log = "Floating point exception\n" + "cleaning up\n" * 300
    assert parse_issue(f"Fill stops.\n```\n{log}```").sentences[-1] == "Floating point exception"


def test_the_reported_commit_is_found_after_many_other_numbers(repo):
    reported = repo.commit(FILL)
    fix = repo.commit({TILING: FILL[TILING] + "// mended\n"})
    addresses = " ".join(f"{0xABCDEF000 + at:x}" for at in range(30))
    assert [each.id for each in triaged(repo, f"{DIVIDES}.\n\n{addresses} {reported}").later_commits] == [fix]


def test_a_fix_after_the_report_is_named_and_does_not_refute_it(repo):
    reported = repo.commit(FILL, date="2026-01-01T00:00:00Z")
    fix = repo.commit({SOURCE: FILL[SOURCE].replace("DT_BOOL", "DT_BOOL, DT_UINT64")}, date="2026-03-01T00:00:00Z")
    text = f"{HEADER} lists UINT64, which the code rejects."

    for result in (
        triaged(repo, text, opened=datetime(2026, 2, 1, tzinfo=UTC)),
        triaged(repo, f"{text} At {reported}."),
    ):
        assert ([commit.id for commit in result.later_commits], result.claims[0].verdict) == ([fix], "unverified")
    then = triaged(repo, text, reported)
    assert ([commit.id for commit in then.later_commits], then.claims[0].verdict) == ([fix], "confirmed")


def test_templates_questions_and_wishes_are_no_claims():
    text = """# [Bug] Fill gives wrong results
<!-- Describe the error that you saw, and what is wrong with it. -->
### 问题描述
Is this a known bug in the tiling? The last row is missing. Please fix this error soon.
### Expected behavior
It should not fail on any input.
"""
    assert parse_issue(text).claims == ("[Bug] Fill gives wrong results", "The last row is missing.")


@pytest.mark.parametrize(
    ("text", "cause"),
    [(" \n", "empty"), ("a\0b", "binary"), ("x" * (MAX_ISSUE_CHARACTERS + 1), "limit")],
    ids=list("ebl"),
)
def test_what_is_no_report_is_refused(text, cause):
    with pytest.raises(InputError, match=cause):
        parse_issue(text)


OPEN_CLAIM = "The Fill tiling ignores the dtype of its input."
QUOTE = cite(TILING, 5, "int64_t columns = shape.GetDim(shape.GetDimNum() - 1);")


def answer(verdict, *citations):
    return {"reasoning": "Only the shape is read.", "verdict": verdict, "citations": list(citations)}


def test_a_model_takes_only_the_open_claims(fill):
    text = f"{HEADER} lists QINT8, which the code rejects.\n\n{OPEN_CLAIM}\n\n{UNROLL_REPORT}"
    with FakeModel(triage=[answer("confirmed", QUOTE)]) as model:
        claims = triaged(fill, text, model=model.settings()).claims
    assert [(claim.verdict, claim.origin) for claim in claims] == [
        ("confirmed", "check"),
        ("confirmed", "model"),
        ("unverified", "check"),
    ]


@pytest.mark.parametrize(
    ("reply", "complete"),
    [(answer("refuted"), True), (answer("confirmed", cite(TILING, 5, "invented();")), False), (error(404), False)],
    ids=["no citation", "false citation", "no endpoint"],
)
def test_a_model_without_evidence_decides_nothing(fill, reply, complete):
    with FakeModel(triage=[reply]) as model:
        result = triaged(fill, OPEN_CLAIM, model=model.settings())
    assert (result.claims[0].verdict, not result.problems) == ("unverified", complete)
