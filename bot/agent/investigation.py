"""One batch from start to end: the model proposes, and each proposal is tested."""

from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field

from bot.agent.answers import Edit, Review, ReviewWithReplies
from bot.agent.batches import Batch
from bot.agent.briefing import briefing, known_findings
from bot.agent.citations import check_citations
from bot.agent.duplicates import adds_to, duplicate_of
from bot.agent.failures import ModelError
from bot.agent.loop import Task, converse
from bot.agent.probing import Trial
from bot.agent.prompts import phrase
from bot.agent.session import Session
from bot.agent.toolbox import Toolbox
from bot.agent.verification import Candidate, challenge, screen
from bot.agent.workspace import Workspace, normal_path
from bot.change.model import Change
from bot.findings import Finding, Objection, Withheld
from bot.report import Report
from bot.text import Text


@dataclass
class Outcome:
    batch: Batch
    summaries: dict[str, str] = field(default_factory=dict)
    """By path. A file without one does not count as reviewed."""
    tests: str = ""
    findings: list[Finding] = field(default_factory=list)
    withheld: list[Withheld] = field(default_factory=list)
    failure: Text | None = None
    """Why the batch has no answer."""
    unverified: list[Text] = field(default_factory=list)
    """Why, for each claim whose second pass failed."""
    patches: dict[Finding, tuple[Edit, Trial | None]] = field(default_factory=dict)
    """What the model proposed for its own findings and the checks', not yet checked."""
    objections: dict[Finding, Objection] = field(default_factory=dict)

    def add(self, result: Finding | Withheld) -> None:
        if isinstance(result, Withheld):
            self.withheld.append(result)
        else:
            self.findings.append(result)


@dataclass(frozen=True)
class Investigator:
    report: Report
    """What the checks found."""
    change: Change
    workspace: Workspace
    session: Session

    def task(self, batch: Batch, allowance: int | None = None) -> Task[Review]:
        def objection(review: Review) -> str | None:
            missing = [path for path in batch.paths if path not in _summaries(review, batch)]
            return phrase("loop", "files_missing", paths=missing) if missing else None

        return Task(
            prompt="review",
            about=batch.name,
            shape=ReviewWithReplies if known_findings(batch, self.report, self.change) else Review,
            values=briefing(batch, self.report, self.change, self.workspace, self.session.has_tools),
            toolbox=Toolbox(
                self.workspace, batch.folder, batch.paths, {it.file.path: it.listing for it in batch.excerpts}
            ),
            allowance=allowance,
            # The challenger's opening is short, so it can afford to look further.
            most_resent=self.session.settings.resent_tokens,
            objection=objection,
        )

    def investigate(self, batch: Batch, allowance: int) -> Outcome:
        """A third of the allowance is kept for the second pass."""
        try:
            review = converse(self.task(batch, allowance * 2 // 3), self.session)
        except ModelError as error:
            return Outcome(batch, failure=error.reason)
        outcome = Outcome(batch, _summaries(review, batch), review.tests)
        screened = [screen(claim, batch, self.change, self.workspace) for claim in review.findings]
        outcome.withheld += [item for item in screened if isinstance(item, Withheld)]
        candidates = self._news([item for item in screened if isinstance(item, Candidate)])
        share = allowance // (3 * max(len(candidates), 1))
        with ThreadPoolExecutor(self.session.settings.concurrency) as pool:
            verdicts = [pool.submit(challenge, it, batch, self.workspace, self.session, share) for it in candidates]
        for candidate, verdict in zip(candidates, verdicts, strict=True):
            try:
                outcome.add(result := verdict.result())
            except ModelError as error:
                outcome.add(Withheld(candidate.finding, "lead", f"not verified: {error.reason.en}"))
                outcome.unverified.append(error.reason)
                continue
            if isinstance(result, Finding) and candidate.claim.patch:
                outcome.patches[result] = candidate.claim.patch, candidate.claim.trial
        if isinstance(review, ReviewWithReplies):
            self._take_replies(review, outcome)
        return outcome

    def _take_replies(self, review: ReviewWithReplies, outcome: Outcome) -> None:
        """An objection needs true citations, and cannot stand against a run."""
        known = dict(enumerate(known_findings(outcome.batch, self.report, self.change), 1))
        for reply in review.replies:
            if finding := known.get(reply.number):
                cited = check_citations(reply.citations, self.workspace)
                if reply.objection and finding.basis != "run" and cited.evidence and not cited.invented:
                    outcome.objections[finding] = Objection(Text.same(reply.objection), cited.evidence)
                if reply.patch:
                    outcome.patches[finding] = reply.patch, None

    def _news(self, candidates: list[Candidate]) -> list[Candidate]:
        """Those worth a second pass: one for a line, and none that only repeats a check."""
        kept: list[Candidate] = []
        for candidate in sorted(candidates, key=lambda candidate: candidate.finding.priority):
            known = duplicate_of(candidate.finding, [*(earlier.finding for earlier in kept), *self.report.findings])
            if known is None or (known.origin == "check" and adds_to(known, candidate.finding)):
                kept.append(candidate)
        return kept


def _summaries(review: Review, batch: Batch) -> dict[str, str]:
    """Models often shorten a path to its end."""
    return {
        path: note.summary
        for note in review.files
        for typed in [normal_path(note.path)]
        for path in ([typed] if typed in batch.paths else _only_ending(batch.paths, typed))
    }


def _only_ending(paths: tuple[str, ...], ending: str) -> list[str]:
    found = [path for path in paths if path.endswith(f"/{ending}")]
    return found if len(found) == 1 else []
