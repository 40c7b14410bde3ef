import hmac
import http.client
import json
from urllib.parse import urlencode

import pytest

from bot.forges.commands import Command
from bot.service.events import CommandGiven, PullRequestChanged
from bot.service.webhooks import MalformedError, is_signed, parse_delivery
from tests.support.projects import WEBHOOK_SECRET
from tests.support.repos import opcritic
from tests.support.service import SOUND, Service

OPENED = {"action": "opened", "number": 5, "repository": {"full_name": "cann/ops"}}
GITHUB = {"x-github-event": "pull_request"}


def parsed(headers, payload):
    return parse_delivery(headers, json.dumps(payload).encode())


def test_each_forges_way_of_signing():
    digest = hmac.new(b"key", b"{}", "sha256").hexdigest()
    for name, value in [
        ("x-hub-signature-256", f"sha256={digest}"),
        ("x-gitcode-signature-256", f"sha256={digest}"),
        ("x-gitea-signature", digest),
        ("x-gitcode-token", "key"),
    ]:
        assert is_signed({name: value}, b"{}", "key")
        assert not any(is_signed({name: wrong}, b"{}", "key") for wrong in ("", value[:-1], "é"))
        assert not is_signed({name: value}, b"{}", "other")
    assert not is_signed({}, b"{}", "key")
    assert not is_signed({"x-gitea-signature": digest}, b"{ }", "key")


@pytest.mark.parametrize("action", ["opened", "reopened", "ready_for_review", "synchronize", "edited"])
def test_what_brings_a_review(action):
    event = parsed(GITHUB, {**OPENED, "action": action})
    assert event == PullRequestChanged(forge="github", repository="cann/ops", number=5)


def test_gitea_is_told_from_github_although_it_sends_both_headers():
    assert parsed({**GITHUB, "x-gitea-event": "pull_request"}, {**OPENED, "action": "synchronized"}).forge == "gitea"


def test_a_form_encoded_delivery():
    assert parse_delivery(GITHUB, urlencode({"payload": json.dumps(OPENED)}).encode()) == parsed(GITHUB, OPENED)


def test_a_comment_is_a_command_only_when_it_is_new():
    headers, comment = {"x-github-event": "issue_comment"}, {"id": 9, "body": "/review", "user": {"login": "a"}}
    payload = {**OPENED, "action": "created", "comment": comment, "issue": {"number": 5}}
    given = {"forge": "github", "repository": "cann/ops", "number": 5, "comment": 9, "author": "a"}
    assert parsed(headers, payload) == CommandGiven(**given, on_pull_request=False, command=Command("review"))
    assert parsed(headers, {**payload, "action": "edited"}) is None
    assert parsed(GITHUB, {**OPENED, "action": "closed"}) is None
    assert parsed({"x-github-event": "ping"}, {"zen": "…"}) is None


@pytest.mark.parametrize(
    "body",
    [
        *(b"", b"[]", b"{}", b"\xff", b'{"action": "opened"', b'{"a":' * 100_000),
        *(json.dumps({**OPENED, "number": number}).encode() for number in (-1, 2**40, "five", [5])),
        *(json.dumps({**OPENED, "repository": each}).encode() for each in (None, "a/b", {"full_name": 3})),
        *(
            json.dumps({**OPENED, "repository": {"full_name": name}}).encode()
            for name in ("../b", "a/..", "a/b/c", "a/b?")
        ),
    ],
    ids=lambda body: repr(body[-30:]),
)
def test_malformed_payloads(body):
    with pytest.raises(MalformedError):
        parse_delivery(GITHUB, body)


def test_refusals(github, tmp_path):
    github.push_main({"tool.py": SOUND})
    event, payload = github.pull_event(github.open_pull({"tool.py": ""}), "opened")
    with Service(
        tmp_path / "service", {**github.environment, "OPCRITIC_REPOSITORIES": "Other/a， CANN/ops-*"}
    ) as service:

        def status(delivery):
            return service.deliver(delivery).status_code

        headers, content = github.signed(event, payload)
        assert status((headers, content + b" ")) == 401
        assert status(({"X-GitHub-Event": event}, b"neither signed nor JSON")) == 401
        assert status(github.signed(event, ["not", "an", "object"])) == 400
        assert status(github.signed("ping", {})) == 200
        assert status(github.signed(event, {**payload, "repository": {"full_name": "other/b"}})) == 403
        assert status(({**headers, "X-Gitea-Event": event}, content)) == 403
        assert status((headers, (b" " * 2**20 for _ in range(26)))) == 413

        announced = http.client.HTTPConnection("127.0.0.1", service.port)
        announced.request("POST", "/webhook", headers={"Content-Length": str(25 * 2**20 + 1)})
        assert announced.getresponse().status == 413
        announced.close()
        service.settle()
        assert github.proxy.requests == []

        # Addresses in a payload are not used.
        payload["repository"]["clone_url"] = payload["pull_request"]["url"] = f"{github.site_url}/elsewhere"
        assert status(github.signed(event, payload)) == 202
        service.settle()
        assert service.outcomes == ["reviewed"]
        assert not any("elsewhere" in request.path for request in github.proxy.requests)
        assert service.metric("opcritic_deliveries_total", outcome="bad signature") == 2
        assert WEBHOOK_SECRET not in service.log_text


@pytest.mark.parametrize(
    ("variable", "value", "cause"),
    [
        ("OPCRITIC_WEBHOOK_SECRET", "", "OPCRITIC_WEBHOOK_SECRET is not set"),
        ("OPCRITIC_WEBHOOK_SECRET", " ", "OPCRITIC_WEBHOOK_SECRET is blank"),
        ("OPCRITIC_GITCODE_TOKEN", "", "no forge is configured"),
        ("OPCRITIC_CONCURRENT_REVIEWS", "many", "OPCRITIC_CONCURRENT_REVIEWS is not valid"),
    ],
)
def test_the_service_does_not_start_on_bad_settings(gitcode, tmp_path, variable, value, cause):
    done = opcritic("serve", "--port", 0, env={"OPCRITIC_WEBHOOK_SECRET": "key", variable: value}, cwd=tmp_path)
    assert (done.returncode, done.stderr.count("\n")) == (2, 1)
    assert cause in done.stderr
