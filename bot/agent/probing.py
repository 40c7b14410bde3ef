"""Runs an operator's tiling on an input that a model names."""

from typing import TYPE_CHECKING, Literal, NamedTuple

from pydantic import BaseModel, Field

from bot.agent.prompts import phrase
from bot.agent.workspace import ToolError, Workspace
from bot.errors import InputError, LimitError, UnreadableError
from bot.operators.layout import operator_root, role_of

if TYPE_CHECKING:
    from bot.probe.single_run import Run

Ending = Literal["fails", "rejected", "accepted"]

_MOST_FIELDS = 60


class TilingInput(BaseModel):
    shapes: list[list[int]] = Field(max_length=16)
    dtypes: list[str] = Field([], max_length=16)
    attributes: list[str] = Field([], max_length=16)
    chip: str = ""


class Trial(TilingInput):
    ending: Ending
    """What the model predicts."""


class Tried(NamedTuple):
    words: str
    """What happened, as a model is told."""
    contradiction: str | None = None
    witness: str | None = None
    """The whole input, if the tiling failed on it as predicted."""


def run_tiling(given: TilingInput, path: str, workspace: Workspace) -> list["Run"]:
    """On the operator that holds `path`. Raises ToolError."""
    # Most conversations never probe, and the interpreter is slow to import.
    from bot.probe.single_run import run_once

    root = operator_root(workspace.head, path)
    if root is None:
        raise ToolError("no_operator")
    shapes = [str(shape) for shape in given.shapes]
    try:
        with workspace.lock:
            return run_once(workspace.operator(root), shapes, given.dtypes, given.attributes, given.chip or None)
    except (InputError, LimitError, UnreadableError) as error:
        raise ToolError("failed", cause=error) from error


def described(runs: list["Run"]) -> str:
    return phrase("results", "runs", runs=runs, most_fields=_MOST_FIELDS)


def try_out(trial: Trial, path: str, workspace: Workspace) -> Tried:
    """Only runs that guessed nothing can contradict a prediction, and only if all of them do."""
    try:
        runs = run_tiling(trial, path, workspace)
    except ToolError as error:
        return Tried(str(error))
    endings = [_ending(run) for run in runs]
    if trial.ending == "fails" and "fails" in endings:
        return Tried(described(runs), witness=runs[endings.index("fails")].input)
    # Models also say "fails" of a kernel that fails after its tiling went well.
    fails_later = trial.ending == "fails" and "accepted" in endings and role_of(path) == "kernel"
    if trial.ending in endings or None in endings or fails_later:
        return Tried(described(runs))
    return Tried(described(runs), contradiction=f"the probe ran {runs[0].input}: {runs[0].summary.en}")


def _ending(run: "Run") -> Ending | None:
    outcome = run.outcome
    if not run.is_proof:
        return None
    if run.troubles or outcome.status == "fault":
        return "fails"
    if outcome.status == "rejected":
        return "rejected"
    # The probe passes no verdict on these, so they must not count against a claim that does.
    is_doubtful = outcome.wraps or outcome.unset or not outcome.blocks.number
    return "accepted" if outcome.is_concrete and not is_doubtful else None
