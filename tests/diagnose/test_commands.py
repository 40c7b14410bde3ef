import pytest

from tests.support.builds import history
from tests.support.fake_model import FakeModel, cite, error
from tests.support.reports import FILL, HEADER, UNROLL_REPORT
from tests.support.repos import opcritic, opcritic_json

START = {"plan.cpp": "int rows = 1;\n"}
SLIP = {"plan.cpp": "int rows = cores;\n"}
ERROR = "/ci/work/plan.cpp:1:12: error: 'cores' was not declared in this scope\n"
SILENT_FAILURE = "checking rows\nmake: *** [Makefile:2: check] Error 1\n"
TRUE_REPORT = f"{HEADER} lists QINT8, which the code rejects."


@pytest.fixture
def ci(repo):
    history(repo, START, SLIP)
    return ("ci", "--repo", repo.path, "--base", "main", "--head", "topic")


def logs(folder, **contents):
    for name, content in contents.items():
        (folder / f"{name}.log").write_bytes(content.encode())
    return [folder / f"{name}.log" for name in contents]


def test_ci_groups_logs_from_files_and_standard_input(ci, repo, tmp_path):
    files = logs(tmp_path, x86=ERROR, arm=ERROR.replace("/ci/work", "/home/arm"), docs="all done\n", lint="")
    result = opcritic_json(*ci, "--log", *files, "--log", "-", stdin=ERROR)
    [cause] = result["causes"]
    assert (cause["blame"], cause["path"], cause["line"]) == ("pull-request", "plan.cpp", 1)
    assert (sorted(cause["jobs"]), cause["commits"]) == (
        ["arm.log", "stdin", "x86.log"],
        [repo.git("rev-parse", "topic")],
    )
    assert cause["excerpt"] == ERROR.strip() and cause["advice"]
    assert "docs.log" in result["notes"][0] and "lint.log" in result["notes"][1]


@pytest.mark.parametrize(("language", "words"), [("en", "Will not help"), ("zh", "失败由本 PR 引起")])
@pytest.mark.parametrize("output", ["text", "markdown"])
def test_ci_speaks_both_languages(ci, language, words, output):
    assert words in opcritic(*ci, "--log", "-", "--lang", language, "--format", output, stdin=ERROR).stdout


def test_an_error_free_log_gets_no_guess(ci):
    done = opcritic(*ci, "--log", "-", stdin="[100%] Built target app\n")
    assert (done.returncode, done.stdout[:18]) == (0, "No error was found")


@pytest.mark.parametrize(
    ("arguments", "stdin", "cause"),
    [
        (["--log", "-"], "", "empty"),
        (["--log", "-"], "\0\1\2" * 9, "binary"),
        (["--log", "absent"], "", "absent"),
        ([], "", "--log"),
    ],
)
def test_ci_refuses_what_is_no_log_in_one_line(ci, arguments, stdin, cause):
    done = opcritic(*ci, *arguments, stdin=stdin)
    assert (done.returncode, done.stderr.count("\n")) == (2, 1) and cause in done.stderr


def test_a_log_stays_text_in_a_comment(ci):
    markdown = opcritic(
        *ci, "--log", "-", "--format", "markdown", stdin=f"```\n/approve\n@team\n{SILENT_FAILURE}"
    ).stdout
    assert "\n/approve" not in markdown and "````" in markdown


@pytest.mark.parametrize(
    ("citations", "blame"), [([cite("plan.cpp", 1, "int rows = cores;")], "pull-request"), ([], "unknown")]
)
def test_a_model_takes_up_an_unknown_cause_only_with_evidence(ci, citations, blame):
    opinion = {
        "reasoning": "The check reads `rows`.",
        "blame": "pull-request",
        "advice": "Restore it.",
        "citations": citations,
    }
    with FakeModel(build=[opinion]) as model:
        [cause] = opcritic_json(*ci, "--log", "-", stdin=SILENT_FAILURE, env=model.environment())["causes"]
    assert (cause["blame"], cause["origin"]) == (blame, "model" if citations else "check")


def test_a_failed_model_leaves_the_diagnosis_incomplete(ci):
    with FakeModel(build=[error(404)]) as model:
        result = opcritic_json(*ci, "--log", "-", stdin=SILENT_FAILURE, env=model.environment(), status=3)
    assert (result["complete"], result["causes"][0]["blame"]) == (False, "unknown")


def test_ci_reads_a_pull_request_s_jobs_and_keeps_to_one_comment(github):
    github.push_main(START)
    number = github.open_pull(SLIP)
    for log in (SILENT_FAILURE, ERROR):
        github.fail_build(number, {"build (x86)": log})
        done = opcritic("ci", github.pull_url(number), "--post")
        assert done.returncode == 0, done.stderr
    [comment] = github.comments(number)
    assert "This pull request causes the failure" in comment.body and "build (x86)" in comment.body


def test_triage_gives_each_claim_its_place_at_a_commit(repo, tmp_path):
    commit = repo.commit(FILL)
    (tmp_path / "报告.md").write_bytes(f"\ufeff{TRUE_REPORT}\n\n{UNROLL_REPORT}".replace("\n", "\r\n").encode())
    result = opcritic_json("triage", "--repo", repo.path, "--issue", tmp_path / "报告.md")
    assert [
        (claim["verdict"], *(claim["evidence"][0][key] for key in ("path", "line", "commit")))
        for claim in result["claims"]
    ] == [("confirmed", HEADER, 2, commit), ("unverified", "pasted-1.py", 7, None)]


@pytest.mark.parametrize(
    ("text", "words"),
    [(TRUE_REPORT, "Nothing ran on a device"), (f"{HEADER} 列出的 QINT8 实际不支持。", "未在任何设备上运行")],
)
def test_triage_answers_in_the_report_s_language(repo, text, words):
    repo.commit(FILL)
    assert words in opcritic("triage", "--repo", repo.path, "--issue", "-", stdin=text).stdout


def test_triage_answers_an_issue_in_one_inert_comment(github):
    github.push_main(FILL)
    number = github.open_issue("@team <img src=x> this is wrong", TRUE_REPORT)
    for _ in range(2):
        done = opcritic("triage", "--issue", f"{github.url}/issues/{number}", "--post")
        assert done.returncode == 0, done.stderr
    [comment] = github.comments(number)
    assert "Confirmed" in comment.body and "<img" not in comment.body and " @team" not in comment.body
