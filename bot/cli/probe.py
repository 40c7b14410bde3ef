"""`opcritic probe`."""

import json
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from bot.change.repository import Repository
from bot.cli import options as flags
from bot.errors import InputError
from bot.operators.layout import operator_root
from bot.operators.operator import Operator
from bot.render.terminal import printable
from bot.review.rulebook import repository_settings
from bot.syntax.codebase import Codebase
from bot.text import Language

if TYPE_CHECKING:
    from bot.probe.single_run import Run


def command(
    folder: Annotated[str, typer.Argument(metavar="OPERATOR_DIR", help="The operator's folder, or a file in it.")],
    shapes: Annotated[
        list[str] | None, typer.Option("--shape", metavar="2,3,0", help="Once for each input; '' is a scalar.")
    ] = None,
    dtypes: Annotated[list[str] | None, typer.Option("--dtype", metavar="NAME", help="Once for each input.")] = None,
    attributes: Annotated[
        list[str] | None, typer.Option("--attr", metavar="NAME=VALUE", help="An attribute or a constant input.")
    ] = None,
    chip: Annotated[str | None, typer.Option("--chip", metavar="NAME", help="Such as ascend950 or 910b.")] = None,
    repo: flags.RepoOption = Path(),
    revision: Annotated[str | None, typer.Option("--rev", metavar="REV", help="By default the working tree.")] = None,
    output_format: Annotated[
        Literal["text", "json"], typer.Option("--format", case_sensitive=False, help="How to print the result.")
    ] = "text",
    language: flags.LanguageOption = None,
    config: flags.ConfigOption = None,
) -> None:
    """Run an operator's tiling, and print the key and block count or the fault.

    Without --shape, --dtype or --attr it runs every boundary input that a review would.
    """
    from bot.probe.single_run import run_all, run_once

    settings = flags.review_options(language, None, None, config, None, 1).settings
    with Repository(repo) as repository:
        is_committed = revision or not repository.has_working_tree
        snapshot = repository.snapshot(revision or "HEAD") if is_committed else repository.working_tree()
        path = flags.repository_path(repository, folder)
        root = operator_root(snapshot, f"{path}/-".lstrip("/"))
        if root is None:
            raise InputError(f"{folder} is not in an operator: no folder at or above it has an op_host folder")
        operator = Operator(Codebase(snapshot), root, settings or repository_settings(snapshot))
        is_single = bool(shapes or dtypes or attributes)
        runs = (
            run_once(operator, shapes or (), dtypes or (), attributes or (), chip)
            if is_single
            else run_all(operator, chip)
        )
    if output_format == "json":
        print(json.dumps({"runs": [_as_json(run) for run in runs]}, indent=2, ensure_ascii=False))
    else:
        language = language or operator.settings.language or "en"
        print("\n".join(map(printable, _details(runs, language) if is_single else _table(runs, language))))


def _heading(run: "Run", language: Language) -> list[str]:
    caveat = [f"  ({run.caveat.of(language)})"] if run.caveat else []
    return [f"{run.op_type}  {run.path}", *caveat]


def _details(runs: "list[Run]", language: Language) -> list[str]:
    lines = []
    for run in runs:
        lines += [*_heading(run, language), f"  {run.input}", f"  {run.summary.of(language)}"]
        lines += [f"    {name} = {'?' if number is None else number}" for name, number in run.outcome.data.items()]
    return lines


def _table(runs: "list[Run]", language: Language) -> list[str]:
    lines: list[str] = []
    width = min(max((len(run.input) for run in runs), default=0), 90)
    for index, run in enumerate(runs):
        if index == 0 or (run.op_type, run.path) != (runs[index - 1].op_type, runs[index - 1].path):
            lines += _heading(run, language)
        mark = "!" if run.troubles else " " if run.outcome.is_certain else "?"
        lines.append(f"{mark} {run.input:<{width}}  {run.summary.of(language)}")
    return lines


def _as_json(run: "Run") -> dict[str, object]:
    outcome, has_run = run.outcome, run.outcome.status == "ran"
    return {
        "operator": run.op_type,
        "input": run.input,
        "status": outcome.status,
        "proof": run.is_proof,
        "key": outcome.key.number if has_run else None,
        "blocks": outcome.blocks.number if has_run else None,
        "summary": run.summary.en,
        "faults": [{"kind": found.kind, "path": found.place.path, "line": found.place.line} for found in run.troubles],
        "assumptions": [{"path": at.path, "line": at.line, "reason": reason} for at, reason in outcome.assumptions],
        "data": {
            name: number if isinstance(number, int | None) else str(number) for name, number in outcome.data.items()
        },
    }
