"""`opcritic doctor`."""

import re
from collections.abc import Callable, Iterator
from pathlib import Path

import typer

from bot.change.git import run_git
from bot.cli.options import chosen_model
from bot.errors import InputError
from bot.render.terminal import printable

_SOMETHING_TO_FIX = 2
_OLDEST_GIT = (2, 38)

Results = Iterator[tuple[bool, str]]


def command() -> None:
    """Check git, the model and the forge tokens, and say what to fix. Exits with 2 if anything needs it."""
    checks: dict[str, Callable[[], Results]] = {"git": _git, "model": _model, "forges": _forges}
    healthy = True
    for name, check in checks.items():
        for ok, words in _results_of(check):
            print(f"{'ok' if ok else 'FIX':<4}{name:<8}{printable(' '.join(words.split()))}")
            healthy &= ok
    raise typer.Exit(0 if healthy else _SOMETHING_TO_FIX)


def _results_of(check: Callable[[], Results]) -> Results:
    try:
        yield from check()
    except InputError as error:
        yield False, str(error)


def _git() -> Results:
    version = run_git(Path(), ["version"], {}).decode().removeprefix("git ")
    if tuple(map(int, re.findall(r"\d+", version)[:2])) >= _OLDEST_GIT:
        yield True, version
    else:
        yield False, f"{version} is too old; install {_OLDEST_GIT[0]}.{_OLDEST_GIT[1]} or later"


def _model() -> Results:
    if model := chosen_model(no_llm=False):
        from bot.agent.checkup import check_model

        yield check_model(model)
    else:
        yield True, "none, so only the checks run; set OPCRITIC_MODEL and OPENAI_API_KEY or OPENAI_BASE_URL to add one"


def _forges() -> Results:
    from bot.forges.tokens import check_tokens

    results = [(ok, f"{forge}: {detail}") for forge, ok, detail in check_tokens()]
    none = "none; posting needs OPCRITIC_GITHUB_TOKEN, OPCRITIC_GITCODE_TOKEN or OPCRITIC_GITEA_TOKEN"
    yield from results or [(True, none)]
