"""The public Python API. Everything else in the package may change between releases."""

from pathlib import Path
from typing import Any

from bot.change.repository import Repository
from bot.change.sources import between
from bot.errors import InputError
from bot.render.json_report import report_fields
from bot.review import pipeline
from bot.review.options import Options
from bot.text import Language

__all__ = ["InputError", "review", "scan"]


def review(
    repo: str | Path, base: str, head: str, *, language: Language | None = None, use_model: bool = False
) -> dict[str, Any]:
    """The JSON report for a pull request from `head` into `base`. The model is the one that the environment names."""
    model = None
    if use_model:
        from bot.agent.settings import configured_model

        if (model := configured_model()) is None:
            raise InputError("use_model needs OPCRITIC_MODEL to be set")
    with Repository(repo) as repository:
        return report_fields(pipeline.review(between(repository, base, head), Options(language=language), model))


def scan(repo: str | Path, *paths: str, rev: str = "HEAD", language: Language | None = None) -> dict[str, Any]:
    """The JSON report of every finding that touches these files or folders, or the whole repository."""
    with Repository(repo) as repository:
        places = [path.strip("/") for path in paths]
        return report_fields(pipeline.scan(repository.snapshot(rev), places, Options(language=language)))
