"""`opcritic history`."""

import sys
import time
from collections.abc import Iterable
from contextlib import ExitStack
from dataclasses import replace
from datetime import timedelta
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from bot.change.repository import Repository
from bot.cli import options as flags
from bot.cli.output import exit_status
from bot.errors import InputError
from bot.history.batch import Batch
from bot.history.budget import TokenBudget
from bot.history.commits import PastChange, Span, commits_in, parse_date, tip_after
from bot.history.inputs import inputs_digest
from bot.history.results import Results
from bot.history.tasks import Reviewer
from bot.history.workers import LocalWorkers, Workers
from bot.render.html import repository_name, web_url
from bot.render.terminal import printable
from bot.review.rulebook import load_rulebook

if TYPE_CHECKING:
    from bot.agent.settings import ModelSettings

DEFAULT_BUDGET = 5_000_000
_SECONDS_BETWEEN_LOG_LINES = 10


def command(
    out: Annotated[Path, typer.Option(metavar="DIR", help="Where results go. Use it again to resume.")],
    revisions: Annotated[
        str | None, typer.Argument(metavar="[RANGE]", help="A..B, or a revision; by default HEAD.")
    ] = None,
    repo: flags.RepoOption = Path(),
    last: Annotated[int | None, typer.Option(metavar="N", min=1, help="Only the newest N.")] = None,
    since: Annotated[str | None, typer.Option(metavar="DATE", help="From this day, as in 2026-03-31.")] = None,
    until: Annotated[str | None, typer.Option(metavar="DATE", help="Up to and including this day.")] = None,
    paths: Annotated[list[str] | None, typer.Option("--path", metavar="PATH", help="Only this file or folder.")] = None,
    link_to: Annotated[
        str | None, typer.Option(metavar="URL", help="The repository's web address; by default origin's.")
    ] = None,
    budget: Annotated[
        int, typer.Option(metavar="TOKENS", min=0, help="What a model may spend in this run.")
    ] = DEFAULT_BUDGET,
    estimate_only: Annotated[bool, typer.Option("--estimate", help="Show what a model would cost, and stop.")] = False,
    language: flags.LanguageOption = None,
    fail_on: flags.FailOnOption = None,
    no_llm: flags.NoModelOption = False,
    rules: flags.RulesOption = None,
    skills: flags.SkillsOption = None,
    config: flags.ConfigOption = None,
    skill_folders: flags.SkillFoldersOption = None,
    jobs: flags.JobsOption = None,
) -> None:
    """Review past changes, follow each finding to the tip, and write a page. Posts nothing."""
    options = flags.review_options(language, rules, skills, config, skill_folders, jobs)
    model = flags.chosen_model(no_llm)
    with ExitStack() as stack:
        repository = stack.enter_context(Repository(repo))
        span = Span(
            revisions=revisions,
            last=last,
            since=parse_date(since) if since else None,
            until=parse_date(until, end_of_day=True) if until else None,
            paths=tuple(flags.repository_path(repository, path) for path in paths or ()),
        )
        changes = [PastChange(commit) for commit in commits_in(repository, span)]
        if not changes:
            raise InputError("no commit fits the range, dates and paths")
        tip = tip_after(repository, changes[0].commit)
        rulebook = load_rulebook(repository.snapshot(tip), options)
        language = language or rulebook.settings.language or "en"
        batch = Batch(
            repository=repository,
            changes=changes,
            tip=tip,
            options=replace(options, language=language, paths=span.paths, jobs=1),
            inputs=inputs_digest(rulebook, language, model, span.paths),
            results=stack.enter_context(Results(out)),
        )
        workers: Workers = LocalWorkers(Reviewer(repository, model).run, options.jobs)
        tokens = TokenBudget(budget, model.max_tokens, options.jobs) if model else None
        _show_progress(batch.run(workers, tokens), len(batch.unfinished()), len(changes))
        overview = batch.write_overview(repository_name(repository), link_to or web_url(repository))

    print(
        f"{len(changes)} changes, {len(overview.findings)} findings, {len(overview.live)} still present: {out / 'index.html'}"
    )
    if overview.problems:
        print(
            printable(f"Incomplete in {len(overview.problems)} places, such as {overview.problems[0]}"), file=sys.stderr
        )
    raise typer.Exit(exit_status(not overview.problems, [each["priority"] for each in overview.live], fail_on))


def _show_progress(reviews: Iterable[object], to_do: int, total: int) -> None:
    print(f"{total} changes, {total - to_do} of them done already", file=sys.stderr)
    if sys.stderr.isatty():
        from rich.console import Console
        from rich.progress import Progress

        # No refresh thread: workers are forked while this runs.
        with Progress(console=Console(stderr=True), auto_refresh=False) as progress:
            bar = progress.add_task("Reviewing", total=to_do)
            for _ in reviews:
                progress.update(bar, advance=1, refresh=True)
        return
    started = logged = time.monotonic()
    for done, _ in enumerate(reviews, 1):
        now = time.monotonic()
        if now - logged > _SECONDS_BETWEEN_LOG_LINES or done == to_do:
            left = timedelta(seconds=round((now - started) / done * (to_do - done)))
            print(f"{done}/{to_do} reviewed, {left} left", file=sys.stderr)
            logged = now
