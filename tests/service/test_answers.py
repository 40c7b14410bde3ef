"""What the service does besides reviewing: questions, failed builds, issues and history."""

import json

from tests.support.fake_model import FakeModel, cite, error
from tests.support.projects import AUTHOR
from tests.support.repos import opcritic
from tests.support.servers import wait_until
from tests.support.service import FAULTY, SOUND, Service, ask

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
    for files in ({"tool.py": FAULTY}, {"other.py": FAULTY}, {"tool.py": SOUND}):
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
