"""`opcritic review`."""

import os
import sys
from contextlib import ExitStack
from dataclasses import replace
from pathlib import Path
from typing import Annotated

import typer

from bot.change import sources
from bot.change.model import Change
from bot.change.repository import Repository
from bot.cli import options as flags
from bot.cli.output import print_report, report_status
from bot.errors import InputError
from bot.limits import MAX_PATCH_BYTES
from bot.report import Report
from bot.review.options import Options
from bot.review.pipeline import review, scan
from bot.review.rulebook import repository_settings
from bot.review.selection import NOT_REQUESTED, reason_to_skip_path
from bot.settings import Settings
from bot.syntax.languages import language_of
from bot.text import Text

_WRITTEN_BY_HAND = ("cpp", "python", "markdown")
_NOTHING_DIFFERS = Text(
    "Nothing differs from the target, so nothing was reviewed. Name another target with `--base`.",
    "与目标没有差异，因此未检视任何内容。可用 `--base` 指定其他目标。",
)
_NOTHING_REQUESTED = Text(
    "No changed file is within `--path`, so nothing was reviewed.",
    "`--path` 指定的路径内没有改动，因此未检视任何内容。",
)


def command(
    arguments: Annotated[
        list[str] | None,
        typer.Argument(
            metavar="[PR_URL | FILE...]",
            help="A pull request on GitHub, GitCode or Gitea; with --staged, the files that pre-commit passes.",
        ),
    ] = None,
    repo: Annotated[
        Path | None, typer.Option(metavar="DIR", help="The git repository; by default this folder.")
    ] = None,
    base: Annotated[str | None, typer.Option(metavar="REV", help="The target; by default the default branch.")] = None,
    head: Annotated[
        str | None, typer.Option(metavar="REV", help="What to review; by default the working tree.")
    ] = None,
    staged: Annotated[bool, typer.Option("--staged", help="Review what the next commit would hold.")] = False,
    diff: Annotated[Path | None, typer.Option(metavar="FILE", help="Review a patch; - is standard input.")] = None,
    post: Annotated[bool, typer.Option("--post", help="Post the review on the pull request.")] = False,
    paths: Annotated[list[str] | None, typer.Option("--path", metavar="PATH", help="Review only this part.")] = None,
    output_format: flags.FormatOption = "text",
    language: flags.LanguageOption = None,
    fail_on: flags.FailOnOption = None,
    no_llm: flags.NoModelOption = False,
    rules: flags.RulesOption = None,
    skills: flags.SkillsOption = None,
    config: flags.ConfigOption = None,
    skill_folders: flags.SkillFoldersOption = None,
    jobs: flags.JobsOption = None,
) -> None:
    """Report what a change introduced: the working tree, a range of commits, a patch or a pull request."""
    url, files = _url_and_files(arguments or [], staged)
    if staged and (revisions := _pre_commit_range()):
        (base, head), staged = revisions, False
    given = {"a pull request's URL": url, "--head": head, "--staged": staged, "--diff": diff}
    if len(named := [name for name, value in given.items() if value]) > 1:
        raise InputError(f"{named[0]} and {named[1]} each name the change: give one of them")
    if url and (repo or base):
        raise InputError("a pull request has its own repository and base: leave out --repo and --base")
    if post and not url:
        raise InputError("--post needs a pull request's URL")
    options = replace(
        flags.review_options(language, rules, skills, config, skill_folders, jobs), paths=tuple(paths or ()), reuse=True
    )
    model = flags.chosen_model(no_llm)

    with ExitStack() as stack:
        if url:
            from bot.forges.pull_requests import open_pull_request

            pull_request = stack.enter_context(open_pull_request(url))
            change = pull_request.change
        elif diff:
            repository = stack.enter_context(Repository(repo or ".")) if repo or base else None
            source = "standard input" if str(diff) == "-" else str(diff)
            change = sources.from_patch(flags.read_input(diff, MAX_PATCH_BYTES + 1), source, repository, base)
        else:
            change = _local_change(stack.enter_context(Repository(repo or ".")), base, head, staged)
        if staged and _asks_for_whole_files(files, change):
            report = _whole_files(files, change, options)
        else:
            report = review(change, options, model)
            if not (change.files or url or diff or staged):
                report = replace(report, notes=(*report.notes, _NOTHING_DIFFERS))
            elif report.files and all(file.reason == NOT_REQUESTED for file in report.files):
                report = replace(report, notes=(*report.notes, _NOTHING_REQUESTED))
        print_report(report, output_format)
        if post:
            print(pull_request.publish(report, partial=bool(paths or skills or rules)), file=sys.stderr)
    raise typer.Exit(report_status(report, fail_on))


def _url_and_files(arguments: list[str], staged: bool) -> tuple[str | None, list[str]]:
    if staged and not any("://" in argument for argument in arguments):
        return None, arguments
    if len(arguments) > 1:
        raise InputError("give one pull request's URL; to review part of a change, use --path")
    return next(iter(arguments), None), []


def _pre_commit_range() -> tuple[str, str] | None:
    """What `pre-commit run --from-ref` and a push ask about. Neither stages anything."""
    base, head = os.environ.get("PRE_COMMIT_FROM_REF"), os.environ.get("PRE_COMMIT_TO_REF")
    return (base, head) if base and head else None


def _asks_for_whole_files(files: list[str], staged: Change) -> bool:
    """`pre-commit run --all-files` and `--files` show only in naming files that are not staged."""
    is_committing = "GIT_INDEX_FILE" in os.environ
    return not is_committing and any(path not in staged.by_path for path in files)


def _whole_files(files: list[str], staged: Change, options: Options) -> Report:
    assert staged.repository
    snapshot = staged.repository.working_tree()
    paths = (flags.repository_path(staged.repository, typed) for typed in files)
    wanted = [path for path in paths if not reason_to_skip_path(path, Settings(), options.paths)]
    return scan(snapshot, wanted, options) if wanted else Report()


def _local_change(repository: Repository, base: str | None, head: str | None, staged: bool) -> Change:
    if head or not repository.has_working_tree:
        change = sources.between(repository, base or sources.target_branch(repository, head or "HEAD"), head or "HEAD")
    else:
        change = sources.uncommitted(repository, base, staged)
        # The target's settings apply, but broken ones on the user's own disk are theirs to mend now.
        repository_settings(change.head)
    # A developer's shallow clone looks just like CI's, but for the edits and the new code in it.
    has_work = any(file.status != "added" or language_of(file.path) in _WRITTEN_BY_HAND for file in change.files)
    return change if base or staged or has_work else sources.unless_its_own_target(repository, change, head or "HEAD")
