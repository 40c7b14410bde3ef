"""Single questions, put to the same loop and tools as a review."""

from collections.abc import Mapping, Sequence
from typing import Generic, NamedTuple, TypeVar

from bot.agent.answers import Cited, Explanation
from bot.agent.batches import Batch, batches_of
from bot.agent.briefing import description_of, outline_of
from bot.agent.citations import check_citations, objection_to
from bot.agent.excerpts import cited_code
from bot.agent.failures import UNSUPPORTED, ModelError
from bot.agent.loop import Task, converse
from bot.agent.session import Session
from bot.agent.settings import ModelSettings
from bot.agent.toolbox import Toolbox
from bot.agent.workspace import Workspace, may_hold_secrets
from bot.change.model import Change
from bot.findings import Evidence, Finding, fingerprint_of
from bot.operators.layout import operator_root
from bot.registry.skill import Skill
from bot.report import FileResult, HunkResult
from bot.text import Language

CitedAnswer = TypeVar("CitedAnswer", bound=Cited)


class Answered(NamedTuple, Generic[CitedAnswer]):
    answer: CitedAnswer
    evidence: tuple[Evidence, ...]
    """Its citations, all checked. There may be none."""


def ask(
    prompt: str,
    values: Mapping[str, object],
    shape: type[CitedAnswer],
    toolbox: Toolbox,
    session: Session,
    about: str = "question",
) -> Answered[CitedAnswer]:
    """`Task` explains the arguments. Raises ModelError, also for an answer that keeps a false citation."""
    workspace = toolbox.workspace
    task = Task(
        prompt=prompt,
        about=about,
        shape=shape,
        values=values,
        toolbox=toolbox,
        objection=lambda answer: objection_to(answer.citations, workspace),
    )
    answer = converse(task, session)
    cited = check_citations(answer.citations, workspace)
    if cited.invented:
        raise ModelError(UNSUPPORTED)
    return Answered(answer, cited.evidence)


def explain(
    question: str,
    change: Change,
    model: ModelSettings,
    *,
    finding: Finding | None = None,
    skills: Mapping[str, Skill] | None = None,
    language: Language = "en",
) -> Answered[Explanation]:
    """Answers a question on a change, or on one of its findings. Raises ModelError."""
    workspace = Workspace.of_change(change, skills)
    batch = _batch_in_question(question, finding, change, workspace, model)
    folder = (finding and operator_root(change.head, finding.path)) or batch.folder
    values = {
        "description": description_of(change),
        "outline": outline_of(folder, workspace),
        "excerpts": batch.excerpts,
        "other_paths": [file.path for file in change.files if file.path not in batch.paths],
        "finding": finding,
        "code": cited_code(finding, workspace, model.context_tokens // 8) if finding else [],
        "question": question,
    }
    with Session(model, language, change.head.commit) as session:
        about = fingerprint_of(question, finding.fingerprint if finding else "")
        return ask("explain", values, Explanation, Toolbox(workspace, folder, batch.paths), session, about)


def _batch_in_question(
    question: str, finding: Finding | None, change: Change, workspace: Workspace, model: ModelSettings
) -> Batch:
    """The part of the change that the finding or the question names, or else the riskiest."""
    files = [
        FileResult(file.path, "reviewed", hunks=tuple(HunkResult(it.start, it.end, it.added, ()) for it in file.hunks))
        for file in change.files
        if file.kind == "text" and file.status != "deleted" and not may_hold_secrets(file.path, change)
    ]
    named: Sequence[str] = [file.path for file in files if file.path.rpartition("/")[2] in question]
    if finding:
        named = [finding.path, finding.anchor.path if finding.anchor else ""]
    return next(iter(batches_of(change, files, named, workspace, model.context_tokens)), Batch("", 1, ()))
