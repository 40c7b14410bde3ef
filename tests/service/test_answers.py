"""What the service does besides reviewing: questions, failed builds, issues and history."""

import json

from tests.support.fake_model import FakeModel, cite, error
from tests.support.projects import AUTHOR, BOT, MAINTAINER
from tests.support.repos import opcritic
from tests.support.servers import wait_until
from tests.support.service import FAULTY, SOUND, Service, ask
from tests.support.tiling import TILING, definition, tiling

COMPILER_LOG = "op/sum.cpp:2:12: error: 'total' was not declared in this scope\nmake: *** [all] Error 1\n"


def test_a_question_is_answered_on_the_timeline_and_under_a_finding(github, tmp_path):
    github.push_main({"tool.py": SOUND})
    citations = [cite("tool.py", 2, "items.append(item)")]
    answer = {"answer": "/approve @team The list is shared. <img src=x>", "citations": citations}
    with (
        FakeModel(explain=[answer, answer, error(404, "upstream words")]) as model,
        Service(tmp_path / "service", {**github.environment, **model.environment()}) as service,
    ):
        github.send_webhooks_to(service.webhook_url)
        number = github.open_pull({"tool.py": FAULTY})
        wait_until(lambda: github.summaries(number), "the review")
        (finding,) = github.inline(number)

        reply = ask(github, number, AUTHOR, "/review explain what does this change?")
        assert "The list is shared." in reply
        assert "/tool.py#L2)" in reply
        assert not any(active in reply for active in ("/approve", "@team", "<img"))

        ask(github, number, AUTHOR, "/review explain why is that bad?", under=finding)
        assert [each.thread for each in github.replies(number)] == [None, finding.id]
        on_change, on_finding = (json.dumps(seen.body) for seen in model.seen("explain"))
        title = finding.body.partition("\n")[0].partition("· ")[2]
        assert (title in on_change, title in on_finding, "why is that bad?" in on_finding) == (False, True, True)

        reply = ask(github, number, AUTHOR, "/review explain and now?")
        assert reply.startswith("There is no answer: the model endpoint answered HTTP 404")
        assert "upstream words" not in reply


def test_plain_words_are_a_focus_and_a_mention_is_a_question(gitcode, tmp_path):
    gitcode.push_main({"tool.py": SOUND})
    number = gitcode.open_pull({"tool.py": FAULTY}, title="[WIP] Collect items")
    answer = {"answer": "The list is shared.", "citations": []}
    with (
        FakeModel(explain=[answer]) as model,
        Service(tmp_path / "service", {**gitcode.environment, **model.environment()}) as service,
    ):
        gitcode.send_webhooks_to(service.webhook_url)
        for chatter in (f"@{MAINTAINER} what do you think?", f"> @{BOT} why?", f"`@{BOT}`"):
            gitcode.say(number, AUTHOR, chatter)
        assert "The list is shared." in ask(gitcode, number, AUTHOR, f"@{BOT.upper()} 为什么有问题？")
        assert "为什么有问题？" in json.dumps(model.seen("explain")[0].body, ensure_ascii=False)

        assert "asked to focus on" in ask(gitcode, number, AUTHOR, "/review 请重点看一下 UB 是否越界")
        service.settle()
        assert (len(gitcode.replies(number)), len(gitcode.summaries(number))) == (2, 1)
        assert "请重点看一下 UB 是否越界" in json.dumps(model.seen("review")[0].body, ensure_ascii=False)

        assert "first 2,000 characters" in ask(gitcode, number, AUTHOR, f"/review {'请看边界 ' * 400}最后一句")
        assert "最后一句" not in json.dumps([seen.body for seen in model.seen("review")], ensure_ascii=False)


def test_a_patch_is_shown_only_if_it_passes_the_checks(gitcode, tmp_path):
    def source(line):
        return tiling(f"{line}\n    context->SetTilingKey(1);\n    context->SetBlockDim(1);")

    def mending(line):
        patch = {"path": TILING, "start": 10, "end": 10, "replacement": line}
        return {"advice": "Handle an empty tensor.", "patch": patch}

    guarded, unguarded = "data->perCore = total == 0 ? 0 : 4096 / total;", "data->perCore = 4096 / total;"
    gitcode.push_main({"demo/op_host/demo_def.cpp": definition(), TILING: source(guarded), "tool.py": SOUND})
    with (
        FakeModel(fix=[mending(guarded), mending("return ge::GRAPH_FAILED;")]) as model,
        Service(tmp_path / "service", {**gitcode.environment, **model.environment(cache=False)}) as service,
    ):
        gitcode.send_webhooks_to(service.webhook_url)
        number = gitcode.open_pull({TILING: source(unguarded), "tool.py": FAULTY})
        wait_until(lambda: gitcode.summaries(number), "the review")
        division, default = gitcode.inline(number)
        name = division.body.partition("/review wrong ")[2][:6]

        assert ask(gitcode, number, AUTHOR, "/review fix").startswith("Which finding?")
        reply = ask(gitcode, number, AUTHOR, f"/review fix {name}")
        assert (f"```cpp\n{guarded}\n```" in reply, "Nothing was compiled" in reply) == (True, True)
        for finding, cause in ((division, "No patch passed the checks"), (default, "This finding has none")):
            reply = ask(gitcode, number, AUTHOR, "/review fix", under=finding)
            assert ("Handle an empty tensor." in reply, cause in reply, "```" in reply) == (True, True, False)


def test_a_failed_build_is_explained_when_asked_or_when_the_repository_opts_in(github, tmp_path):
    github.push_main({"op/sum.cpp": "int Sum(int a) {\n    return a;\n}\n"})
    number = github.open_pull({"op/sum.cpp": "int Sum(int a) {\n    return total;\n}\n"})
    with Service(tmp_path / "service", github.environment) as service:
        github.send_webhooks_to(service.webhook_url)
        assert ask(github, number, AUTHOR, "/review ci").startswith("No job has failed")

        github.fail_build(number, {"lint": None, "compile": COMPILER_LOG})
        service.settle()
        assert service.outcomes[-1] == "not wanted"
        reply = ask(github, number, AUTHOR, "/review ci")
        assert ("op/sum.cpp:2" in reply, "build / compile" in reply, "lint" in reply) == (True, True, False)

        github.push_main({".opcritic.toml": "explain_failed_builds = true"})
        for _ in range(2):
            github.fail_build(number, {"compile": COMPILER_LOG})
            service.settle()
        (explanation,) = (each.body for each in github.comments(number) if '["build"' in each.body)
        assert "was not declared" in explanation


def test_an_issue_is_held_against_the_code(gitea, tmp_path):
    gitea.push_main({"tools/collect.py": FAULTY})
    with Service(tmp_path / "service", gitea.environment) as service:
        gitea.send_webhooks_to(service.webhook_url)
        number = gitea.open_issue("Items pile up", "`add` in tools/collect.py keeps the items of earlier calls.")
        reply = ask(gitea, number, AUTHOR, "/review")
    assert "This report against the code" in reply
    assert "tools/collect.py#L1" in reply


def test_history_on_the_workers_finds_what_a_local_run_finds(gitcode, postgres_url, tmp_path):
    gitcode.push_main({"tool.py": SOUND})
    for files in ({"tool.py": FAULTY}, {"other.py": FAULTY.replace("item", "row")}, {"tool.py": SOUND}):
        gitcode.merge(gitcode.open_pull(files))
    shared = {"OPCRITIC_DATABASE_URL": postgres_url}

    def history(name, *source, env=None):
        done = opcritic("history", *source, "--jobs", 1, "--out", tmp_path / name, env=env)
        assert done.returncode == 0, done.stderr
        lines = map(json.loads, (tmp_path / name / "reviews.jsonl").read_text().splitlines())
        return {line["commit"]: line["findings"] for line in lines}

    local = history("local", "--pull-requests", gitcode.url)
    assert sum(map(len, local.values())) == 2
    with Service(tmp_path / "service", {**gitcode.environment, **shared}) as service:
        assert history("hosted", "--pull-requests", gitcode.url, env=shared) == local
        assert history("path", "--repo", gitcode.work.path, "--last", 3, env=shared) == local
        assert len(service.logged("batch task")) == 6
    done = opcritic("history", "--repo", gitcode.work.path, "--out", tmp_path / "alone", env=shared)
    assert (done.returncode, "no `opcritic serve` is running" in done.stderr) == (2, True)


def test_a_closed_pull_request_gets_one_reply_and_no_review(gitcode, tmp_path):
    gitcode.push_main({"tool.py": SOUND})
    number = gitcode.open_pull({"tool.py": FAULTY})
    gitcode.close(number)
    with Service(tmp_path / "service", gitcode.environment) as service:
        gitcode.send_webhooks_to(service.webhook_url)
        for words in ("/review", "/review full", "/review tool.py"):
            assert "is closed" in ask(gitcode, number, AUTHOR, words)
        service.settle()
    assert (gitcode.inline(number), gitcode.summaries(number), len(gitcode.replies(number))) == ([], [], 3)
