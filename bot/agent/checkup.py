"""Tries the configured model on one small conversation, and says what to fix."""

from typing import NamedTuple

from pydantic import BaseModel

from bot.agent import failures
from bot.agent.failures import ModelError
from bot.agent.loop import Task, converse
from bot.agent.schemas import Sentence
from bot.agent.session import Session
from bot.agent.settings import ModelSettings
from bot.agent.toolbox import Toolbox
from bot.agent.workspace import Workspace
from bot.change.snapshot import MemorySnapshot
from bot.syntax.codebase import Codebase

_PATH, _WORD = "sample.cpp", "heliotrope"
_MOST_SECONDS = 300
_MOST_PADDING_LINES = 1500
_CONTEXT_TOKENS_A_PADDING_LINE = 32
_REMEDIES = {
    failures.UNREACHABLE: "check OPENAI_BASE_URL, and that the server is running",
    failures.MALFORMED: "check OPENAI_BASE_URL, which usually ends in /v1",
    failures.TIMED_OUT: "raise OPCRITIC_MODEL_TIMEOUT",
    failures.CUT_OFF: "raise OPCRITIC_MODEL_OUTPUT_TOKENS",
    failures.OUT_OF_TOKENS: "raise OPCRITIC_MODEL_MAX_TOKENS",
    failures.TOO_LONG: (
        "give the server more context (OLLAMA_CONTEXT_LENGTH, llama-server -c, vllm --max-model-len), "
        "and set OPCRITIC_MODEL_CONTEXT_TOKENS to the same number"
    ),
}
_REMEDIES_BY_STATUS = {
    400: "set OPCRITIC_MODEL_PROVIDER to the kind of server, and check the name in OPCRITIC_MODEL",
    401: "check OPENAI_API_KEY",
    402: "check the account's balance",
    403: "check that OPENAI_API_KEY may use this model",
    404: "check the name in OPCRITIC_MODEL, and OPENAI_BASE_URL, which usually ends in /v1",
    429: "check the account's quota",
}


class Health(NamedTuple):
    ok: bool
    words: str


class _Word(BaseModel):
    word: Sentence


def check_model(settings: ModelSettings) -> Health:
    live = {"cache": False, "replay_transcripts": None, "attempts": 1, "max_seconds": _MOST_SECONDS}
    workspace = Workspace(code=Codebase(MemorySnapshot({_PATH: f'const char* word = "{_WORD}";\n'})))
    padding_lines = min(_MOST_PADDING_LINES, settings.context_tokens // _CONTEXT_TOKENS_A_PADDING_LINE)
    values = {"path": _PATH, "padding_lines": padding_lines}
    task = Task(prompt="doctor", about="word", shape=_Word, values=values, toolbox=Toolbox(workspace, "", [_PATH]))
    with Session(settings.model_copy(update=live)) as session:
        try:
            found = _WORD in converse(task, session).word
        except ModelError as error:
            detail = f" ({error.detail})" if error.detail else ""
            return Health(False, f"{error.reason.en}{detail}; {_remedy(error)}")
    if not session.has_tools:
        advice = "answers, but without tool calls, so it sees only prefetched code"
        return Health(True, f"{settings.name} {advice}") if found else Health(False, f"{settings.name} is too weak")
    if found:
        return Health(True, f"{settings.name} calls tools and answers in JSON")
    return Health(False, f"{settings.name} answers, but did not use its tools; set OPCRITIC_MODEL_TOOLS=false")


def _remedy(error: ModelError) -> str:
    if error.status:
        return _REMEDIES_BY_STATUS.get(error.status, "look at the server's log, or try again later")
    return _REMEDIES.get(error.reason, "try a stronger model")
