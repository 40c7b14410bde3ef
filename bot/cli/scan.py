"""`opcritic scan`."""

from pathlib import Path
from typing import Annotated, Literal

import typer

from bot.change.repository import Repository
from bot.cli import options as flags
from bot.cli.output import print_report, report_status
from bot.review.pipeline import scan
from bot.review.rulebook import repository_settings


def command(
    paths: Annotated[list[str] | None, typer.Argument(metavar="[PATH]...", help="By default everything.")] = None,
    repo: flags.RepoOption = Path(),
    revision: Annotated[str | None, typer.Option("--rev", metavar="REV", help="By default the working tree.")] = None,
    output_format: Annotated[
        Literal["text", "json", "markdown", "sarif", "html"],
        typer.Option("--format", case_sensitive=False, help="How to print the result."),
    ] = "text",
    language: flags.LanguageOption = None,
    fail_on: flags.FailOnOption = None,
    _no_llm: Annotated[bool, typer.Option("--no-llm", help="Changes nothing: a scan never uses a model.")] = False,
    rules: flags.RulesOption = None,
    skills: flags.SkillsOption = None,
    config: flags.ConfigOption = None,
    skill_folders: flags.SkillFoldersOption = None,
    jobs: flags.JobsOption = None,
) -> None:
    """Report every finding that touches these files or folders, old or new."""
    options = flags.review_options(language, rules, skills, config, skill_folders, jobs)
    with Repository(repo) as repository:
        if revision or not repository.has_working_tree:
            snapshot = repository.snapshot(revision or "HEAD")
        else:
            snapshot = repository.working_tree()
            if not config:
                # Broken settings on the user's own disk are bad input, not an incomplete scan.
                repository_settings(snapshot)
        report = scan(snapshot, [flags.repository_path(repository, path) for path in paths or ["."]], options)
        if output_format == "html":
            from bot.render.html import render_scan_page

            print(render_scan_page(report, repository, snapshot))
        else:
            print_report(report, output_format)
    raise typer.Exit(report_status(report, fail_on))
