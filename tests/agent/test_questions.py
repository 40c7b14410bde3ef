import pytest

from bot.agent import failures
from bot.agent.failures import ModelError
from bot.agent.questions import explain
from tests.support.fake_model import FakeModel, calls, cite, cut_off
from tests.support.findings import finding
from tests.support.ledger_change import CLAMP, ROWS, TOTAL

ANSWER = {"answer": "It is at least 1.", "citations": [CLAMP]}
INVENTED = {"answer": "It is 0.", "citations": [cite(ROWS, 5, "return 0; // always")]}


def test_a_question_under_a_finding_is_answered_with_checked_citations(change):
    with FakeModel(explain=[calls(find_definition={"name": "RowCount"}), ANSWER]) as model:
        answer, evidence = explain("Really?\n# Answer", change, model.settings(), finding=finding(TOTAL, 9))

    assert answer.answer == "It is at least 1."
    assert [(site.path, site.line) for site in evidence] == [(ROWS, 5)]
    assert "The divisor can be zero" in model.requests[0].text
    assert "> Really?\n> # Answer" in model.requests[0].text


def test_a_false_citation_may_be_corrected(change):
    with FakeModel(explain=[INVENTED, ANSWER]) as model:
        assert explain("Why?", change, model.settings()).answer.answer == "It is at least 1."

    assert f"{ROWS}:5" in model.requests[1].messages[-1]["content"]


def test_an_answer_that_keeps_a_false_citation_is_not_given(change):
    with FakeModel(explain=[INVENTED]) as model, pytest.raises(ModelError) as raised:
        explain("Why?", change, model.settings())

    assert raised.value.reason == failures.UNSUPPORTED


def test_after_a_broken_tool_call_the_model_is_told_and_may_retry(change):
    script = [calls(read_lines={}, search='{"text": ', shell={}), calls(read_lines={"path": ROWS}), ANSWER]
    with FakeModel(quirks="ollama", explain=script) as model:
        explain("Why?", change, model.settings())

    empty, broken, unknown, retried = model.requests[-1].tool_results
    assert "path: Field required" in empty
    assert "Invalid JSON" in broken
    assert "no such tool" in unknown
    assert CLAMP["quote"] in retried


def test_after_a_cut_off_answer_a_shorter_one_is_asked_for(change):
    with FakeModel(explain=[cut_off('{"answer": "' + "0" * 5000), ANSWER]) as model:
        assert explain("Why?", change, model.settings()).evidence

    assert "length limit" in model.requests[1].messages[-1]["content"]
    assert "0" * 200 not in model.requests[1].text


def test_a_model_that_only_calls_tools_runs_out_of_steps(change):
    with FakeModel(explain=[calls(log={"path": ROWS})]) as model, pytest.raises(ModelError) as raised:
        explain("Why?", change, model.settings(max_steps=4))

    assert raised.value.reason == failures.OUT_OF_STEPS
    assert len(model.requests) == 4 + 2


def test_quotes_fences_and_length_inside_an_answer_do_no_harm(change):
    words = 'It holds """ and ``` and </think> {too}. ' + "More. " * 1000
    with FakeModel(explain=[{**ANSWER, "answer": words}]) as model:
        assert explain("Why?", change, model.settings()).answer.answer == f"{words[:1499]}…"
