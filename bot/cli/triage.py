"""`opcritic triage`."""

import json
from datetime import datetime
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from bot.change.repository import Repository
from bot.cli import options as flags
from bot.cli.diagnosis import ProseFormatOption
from bot.cli.output import INCOMPLETE
from bot.diagnose.issues.output import triage_fields, triage_markdown, triage_text
from bot.diagnose.issues.parsing import MAX_ISSUE_CHARACTERS
from bot.diagnose.issues.result import Triage
from bot.diagnose.issues.triage import triage
from bot.errors import InputError
from bot.render.markdown import Page
from bot.review.options import Options
from bot.text import decode

if TYPE_CHECKING:
    from bot.agent.settings import ModelSettings

_MOST_BYTES_A_CHARACTER = 4


def command(
    issue: Annotated[str, typer.Option(metavar="FILE|URL", help="The report; - is standard input.")],
    repo: Annotated[
        Path | None, typer.Option(metavar="DIR", help="The git repository; for an address, by default its own.")
    ] = None,
    revision: Annotated[str, typer.Option("--rev", metavar="REV", help="The commit to hold it against.")] = "HEAD",
    opened: Annotated[
        datetime | None, typer.Option(formats=["%Y-%m-%d"], help="When a report in a file was made.")
    ] = None,
    post: Annotated[bool, typer.Option("--post", help="Comment on the issue, or edit that comment.")] = False,
    output_format: ProseFormatOption = "text",
    language: flags.LanguageOption = None,
    no_llm: flags.NoModelOption = False,
) -> None:
    """Hold an issue's claims against the code."""
    options, model = Options(language=language), flags.chosen_model(no_llm)
    if "://" in issue:
        result = _on_forge(issue, repo, revision, options, model, post)
    elif post:
        raise InputError("--post needs the address of an issue")
    else:
        text = decode(flags.read_input(Path(issue), (MAX_ISSUE_CHARACTERS + 1) * _MOST_BYTES_A_CHARACTER))
        with Repository(repo or Path()) as repository:
            result = triage(repository, revision, text, options, model, opened)
    if output_format == "json":
        print(json.dumps(triage_fields(result), ensure_ascii=False, indent=2))
    elif output_format == "markdown":
        print(triage_markdown(Page(result.language, bounded=False), result))
    else:
        print(triage_text(result))
    raise typer.Exit(INCOMPLETE if result.problems else 0)


def _on_forge(
    url: str, repo: Path | None, revision: str, options: Options, model: "ModelSettings | None", post: bool
) -> Triage:
    from bot.forges.pull_requests import cloned, open_issue

    with open_issue(url) as opened, Repository(repo) if repo else cloned(opened.forge) as repository:
        issue = opened.issue
        result = triage(repository, revision, f"# {issue.title}\n\n{issue.body}", options, model, issue.created)
        if post:
            opened.upsert_comment("triage", triage_markdown(opened.page(result.language, result.commit), result))
    return result
