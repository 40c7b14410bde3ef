"""Renders the templates in `prompts/`, which hold every word that is sent to a model."""

import re
from functools import cache

from jinja2 import Environment, FileSystemLoader, StrictUndefined

from bot.locations import bundled

_MOST_LINE_CHARACTERS = 1000
# What a model could read as a line break, what moves a terminal's cursor, and what UTF-8 cannot carry.
_UNPRINTABLE = re.compile("[\x00-\x08\x0a-\x1f\x7f-\x9f\u2028\u2029\ud800-\udfff]")


def render(template: str, /, **values: object) -> str:
    return _environment().get_template(f"{template}.md").render(values).strip()


def phrase(template: str, macro: str, /, **values: object) -> str:
    """One macro of a template that collects short messages."""
    module = _environment().get_template(f"{template}.md").module
    return str(getattr(module, macro)(**values)).strip()


def one_line(text: object, longest: int = _MOST_LINE_CHARACTERS) -> str:
    """Others' text can then not start a line of its own, where it could pass for ours."""
    return clipped(_UNPRINTABLE.sub(" ", str(text)).rstrip(), longest)


def clipped(text: str, longest: int) -> str:
    return text if len(text) <= longest else f"{text[: longest - 1]}…"


def quoted(text: str, longest: int) -> str:
    """Others' text with every line marked as such."""
    lines = (one_line(line, longest) for line in clipped(text, longest).split("\n"))
    return "\n".join(f"> {line}" for line in lines if line)


@cache
def _environment() -> Environment:
    environment = Environment(
        loader=FileSystemLoader(bundled("prompts")),
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
        auto_reload=False,
    )
    environment.filters.update(one_line=one_line, quoted=quoted)
    return environment
