import pytest

from tests.support import fake_model as fake
from tests.support.fake_model import FakeModel, calls
from tests.support.repos import opcritic

FINDS_THE_WORD = [calls(read_lines={"path": "sample.cpp"}), lambda seen: {"word": seen.tool_results[0]}]


def test_with_nothing_configured_it_says_what_could_be_added():
    done = opcritic("doctor")
    assert done.returncode == 0
    assert [line.split()[:2] for line in done.stdout.splitlines()] == [["ok", "git"], ["ok", "model"], ["ok", "forges"]]


@pytest.mark.parametrize(
    ("quirks", "replies", "status", "words"),
    [
        (None, FINDS_THE_WORD, 0, "calls tools and answers in JSON"),
        ("vllm-without-tools", [lambda seen: {"word": seen.text[-30:]}], 0, "without tool calls"),
        (None, [{"word": "a guess"}], 2, "set OPCRITIC_MODEL_TOOLS=false"),
        ("ollama-4k", FINDS_THE_WORD, 2, "OLLAMA_CONTEXT_LENGTH"),
        (None, [fake.error(401, f"Incorrect key {fake.KEY}")], 2, "check OPENAI_API_KEY"),
        (None, [fake.error(404, "No such model")], 2, "check the name in OPCRITIC_MODEL"),
    ],
)
def test_the_model_is_tried_and_a_fault_gets_its_remedy(quirks, replies, status, words):
    with FakeModel(quirks=quirks, doctor=replies) as model:
        done = opcritic("doctor", env=model.environment(provider="ollama"))

    assert (done.returncode, done.stderr) == (status, "")
    assert words in done.stdout
    assert fake.KEY not in done.stdout


def test_one_fault_does_not_hide_the_next(tmp_path):
    done = opcritic("doctor", env={"PATH": str(tmp_path), "OPCRITIC_MODEL": "m", "OPCRITIC_GITEA_TOKEN": "t"})
    assert done.returncode == 2
    git, model, forges = done.stdout.splitlines()
    assert "git is not installed" in git
    assert "OPENAI_API_KEY" in model
    assert "OPCRITIC_GITEA_URL is not set" in forges


def test_a_forge_token_is_tried(project, request):
    variable = f"OPCRITIC_{request.node.callspec.params['project'].upper()}_TOKEN"
    assert "posts as" in opcritic("doctor").stdout
    done = opcritic("doctor", env={variable: "wrong"})
    assert done.returncode == 2
    assert f"rejected the token in {variable}" in done.stdout
