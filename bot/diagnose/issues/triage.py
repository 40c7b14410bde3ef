"""From an issue's text to a verdict on each of its claims."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from datetime import datetime
from itertools import islice
from typing import TYPE_CHECKING

from bot.change.commits import Commit, commits_in
from bot.change.repository import Repository
from bot.change.snapshot import MemorySnapshot, Snapshot, is_within
from bot.diagnose.issues.facts import Facts
from bot.diagnose.issues.inputs import input_in
from bot.diagnose.issues.judging import judge
from bot.diagnose.issues.parsing import MAX_SCRIPTS, ParsedIssue, parse_issue
from bot.diagnose.issues.places import MAX_MENTIONS, MAX_PLACES, Finder, Named, Place
from bot.diagnose.issues.result import Claim, Triage
from bot.diagnose.issues.topics import MAX_SENTENCE_CHARACTERS
from bot.report import Report
from bot.review.options import Options
from bot.review.pipeline import scan
from bot.review.rulebook import load_rulebook
from bot.review.summary import language_written
from bot.syntax.codebase import Codebase
from bot.text import Text, code

if TYPE_CHECKING:
    from bot.agent.settings import ModelSettings

MAX_CLAIMS = 20
MAX_FILES_IN_A_FOLDER = 300

_MOST_SENTENCES_IN_A_CLAIM = 3
_DEFAULTS = Options()
_HASH = re.compile(r"\b[0-9a-f]{7,40}\b", re.ASCII)
_MAYBE_FIXED = Text(
    "It is not so at this commit, but later commits than the report touch this code, and may have fixed it.",
    "在此提交上并非如此，但报告之后有提交改动过相关代码，问题可能已被修复。",
)
_FEW_SENTENCES = Text(
    f"Past the first {MAX_CLAIMS} sentences, one that names no fault itself may not have been held against the code.",
    f"前 {MAX_CLAIMS} 句之后，本身未指出问题的语句可能未与代码核对。",
)


def triage(
    repository: Repository,
    revision: str,
    text: str,
    options: Options = _DEFAULTS,
    model: "ModelSettings | None" = None,
    opened: datetime | None = None,
) -> Triage:
    """`opened` is when the issue was filed. Raises InputError for a text that is empty, binary or too long."""
    issue, commit = parse_issue(text), repository.commit(revision)
    snapshot, scripts = repository.snapshot(commit), MemorySnapshot(issue.scripts)
    finder = Finder(snapshot)
    named = _named(issue, finder)
    pasted = "\n".join(issue.scripts.values())
    places = named.places or finder.called_in(pasted)
    paths = [path for path in dict.fromkeys(place.path for place in places) if _is_small(snapshot, path)][:MAX_PLACES]

    in_code = scan(snapshot, paths, options) if paths else Report()
    in_scripts = scan(scripts, (), options) if issue.scripts else Report()
    rulebook = load_rulebook(snapshot, options)
    facts = Facts(
        code=Codebase(snapshot),
        findings=in_code.findings,
        scripts=Codebase(scripts),
        script_findings=in_scripts.findings,
        skills=rulebook.skills,
        settings=rulebook.settings,
        reported=input_in(issue.prose).completed_by(input_in(pasted or issue.output)),
        report="\n".join((issue.prose, pasted, issue.output)),
    )
    claims = [judge(claim, _places_of(claim, finder, paths), facts) for claim in issue.claims[:MAX_CLAIMS]]
    if not any(claim.verdict == "confirmed" for claim in claims):
        remarks = (judge(remark, _places_of(remark, finder, paths), facts) for remark in issue.remarks[:MAX_CLAIMS])
        claims += islice((remark for remark in remarks if remark.verdict != "unverified"), 1)
        if len(issue.remarks) > MAX_CLAIMS:
            facts.limits_met.append(_FEW_SENTENCES)
    if all(claim.verdict == "unverified" for claim in claims):
        passages = (judge(passage, _places_of(passage, finder, paths), facts) for passage in _passages(issue))
        if whole := next((passage for passage in passages if passage.verdict == "confirmed"), None):
            claims = [whole, *(claim for claim in claims if claim.text not in whole.text)]
        if len(issue.sentences) > MAX_CLAIMS:
            facts.limits_met.append(_FEW_SENTENCES)
    cited = [place.path for claim in claims for place in claim.evidence if place.path not in issue.scripts]
    later = _later_commits(repository, commit, [*paths, *cited], issue, opened) if paths else []
    gaps = (*facts.limits_met, *in_scripts.gaps, *in_code.gaps)
    result = Triage(
        commit=commit,
        language=options.language or rulebook.settings.language or language_written(*issue.prose.partition("\n")[::2]),
        claims=tuple(claims),
        places=tuple(paths),
        scripts=tuple(issue.scripts),
        findings=(*in_scripts.findings, *in_code.findings),
        later_commits=tuple(later),
        notes=(*_notes(issue, claims, named, places, paths), *in_code.notes, *dict.fromkeys(gaps)),
        problems=(*in_scripts.problems, *in_code.problems),
    )
    if model:
        from bot.diagnose.issues.consulting import consult

        result = consult(result, text, facts, repository, model)
    return replace(result, claims=tuple(_allowing_for(later, commit, repository, claim) for claim in result.claims))


def _named(issue: ParsedIssue, finder: Finder) -> Named:
    """The places that the prose names, or else the logs, or else those that use the prose's identifiers."""
    named = finder.named_in(issue.prose)
    for find, text in ((finder.named_in, issue.output), (finder.defining, issue.prose)):
        if not named.places:
            found = find(text)
            named = named._replace(places=found.places, is_cut=named.is_cut or found.is_cut)
    return named


def _passages(issue: ParsedIssue) -> Iterator[str]:
    """Runs of sentences, the shortest first: people name a thing in one sentence, and its fault in the next."""
    sentences = issue.sentences[:MAX_CLAIMS]
    for length in range(2, _MOST_SENTENCES_IN_A_CLAIM + 1):
        runs = (" ".join(sentences[at : at + length]) for at in range(len(sentences) - length + 1))
        yield from (run for run in runs if len(run) <= MAX_SENTENCE_CHARACTERS)


def _places_of(claim: str, finder: Finder, read: Sequence[str]) -> list[Place]:
    """Those of the report's places that the claim names, or else all of them."""
    named = finder.named_in(claim).places
    own = [place for place in named if any(is_within(path, place.path) or is_within(place.path, path) for path in read)]
    return own or [Place(path) for path in read]


def _is_small(snapshot: Snapshot, path: str) -> bool:
    return len(snapshot.files(path)) <= MAX_FILES_IN_A_FOLDER


def _later_commits(
    repository: Repository, commit: str, paths: Sequence[str], issue: ParsedIssue, opened: datetime | None
) -> list[Commit]:
    """After the commit that the issue names, or else after it was filed, or else after the one that is read."""
    hashes = dict.fromkeys(_HASH.findall(f"{issue.prose}\n{issue.output}"))
    tip = repository.commit(repository.default_branch())
    if reported := next(filter(None, map(repository.find_commit, hashes)), None):
        return commits_in(repository, tip, commit, f"^{reported}", paths=paths)
    return commits_in(repository, tip, f"--since={opened.isoformat()}" if opened else f"^{commit}", paths=paths)


def _allowing_for(later: Sequence[Commit], commit: str, repository: Repository, claim: Claim) -> Claim:
    """A claim that the code has been changed under cannot be refuted by it."""
    since_the_report = (each for each in later if repository.merge_base(each.id, commit) == each.id)
    if claim.verdict == "refuted" and any(since_the_report):
        return replace(claim, verdict="unverified", reason=_MAYBE_FIXED)
    return claim


def _notes(
    issue: ParsedIssue, claims: Sequence[Claim], named: Named, places: Sequence[Place], read: Sequence[str]
) -> Iterator[Text]:
    if not claims:
        yield Text("No sentence of the report says that something is wrong.", "报告中没有找到指出问题的语句。")
    if len(issue.claims) > MAX_CLAIMS:
        yield Text(f"Only the first {MAX_CLAIMS} claims were looked at.", f"只核实了前 {MAX_CLAIMS} 条说法。")
    if issue.unchecked_scripts:
        yield Text(f"Only the first {MAX_SCRIPTS} scripts were checked.", f"只检查了前 {MAX_SCRIPTS} 段脚本。")
    if named.is_cut:
        yield Text(
            f"Only the first {MAX_MENTIONS} paths or identifiers were looked up.",
            f"只查找了前 {MAX_MENTIONS} 个路径或标识符。",
        )
    if issue.has_long_sentence:
        yield Text(
            f"Only the first {MAX_SENTENCE_CHARACTERS:,} characters of a sentence were read.",
            f"每句话只读取了前 {MAX_SENTENCE_CHARACTERS:,} 个字符。",
        )
    if unknown := ", ".join([*map(code, named.unknown[:MAX_PLACES]), *["…"] * (len(named.unknown) > MAX_PLACES)]):
        yield Text(
            f"Not the name of exactly one file at this commit: {unknown}.", f"在此提交上无法唯一确定文件：{unknown}。"
        )
    if unread := ", ".join(code(place.path) for place in places if place.path not in read):
        yield Text(
            f"Not checked, past the limit of {MAX_PLACES} places of {MAX_FILES_IN_A_FOLDER} files each: {unread}.",
            f"超出上限（{MAX_PLACES} 处，每处 {MAX_FILES_IN_A_FOLDER} 个文件）而未检查：{unread}。",
        )
    if checked := ", ".join(map(code, (*read, *issue.scripts))):
        yield Text(f"Checked: {checked}.", f"已检查：{checked}。")
    else:
        yield Text(
            "The report names no file, operator or symbol of this repository.",
            "报告没有提到本仓库的任何文件、算子或符号。",
        )
