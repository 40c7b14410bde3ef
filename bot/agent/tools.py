"""The model's tools. Each class is one tool's arguments; `prompts/tools.md` describes them. None writes anything."""

import re
from abc import abstractmethod
from posixpath import join
from typing import Annotated

from pydantic import AfterValidator, BaseModel, ConfigDict, Field
from pydantic.json_schema import SkipJsonSchema

from bot.agent import lookup
from bot.agent.listing import plain_listing
from bot.agent.lookup import Focus
from bot.agent.probing import TilingInput, described, run_tiling, runs_reaching
from bot.agent.prompts import phrase
from bot.agent.rereading import unseen_listing
from bot.agent.workspace import Side, ToolError, Workspace, normal_path
from bot.change.snapshot import Match, is_within
from bot.report import SourceLine
from bot.syntax.parsed import innermost
from bot.text import decode, split_lines

RepositoryPath = Annotated[str, AfterValidator(normal_path)]
Words = Annotated[str, Field(pattern=r"^.{1,200}$")]

_USUAL_LINES = 200
_MOST_LINES = 400
_MOST_MATCHES = 40
_MOST_MATCHES_NOT_ASKED_FOR = 10
_MOST_DEFINITIONS = 4
_MOST_DEFINITION_LINES = 150
_MOST_FILES_LISTED = 120
_MOST_COMMITS = 8
_BLAME_ENTRY = re.compile(r"^([0-9a-f]{40,}) \d+ (\d+).*?^summary ([^\n]*)", re.MULTILINE | re.DOTALL)


class Tool(BaseModel):
    # A misnamed argument would otherwise be dropped, and the model would read the wrong lines without knowing.
    model_config = ConfigDict(extra="forbid")

    @abstractmethod
    def run(self, workspace: Workspace, focus: Focus) -> str:
        """Raises ToolError."""


class ReadLines(Tool):
    path: RepositoryPath
    start: int = 1
    end: int = 0
    side: Side = "head"

    def run(self, workspace: Workspace, focus: Focus) -> str:
        path = workspace.full_path(self.path, focus.folder)
        lines = workspace.lines(path, self.side)
        start = max(self.start, 1)
        end = min(self.end, start + _MOST_LINES - 1) if self.end >= start else start + _USUAL_LINES - 1
        shown = unseen_listing(path, lines, start, end, focus.listings.get(path, "") if self.side == "head" else "")
        return phrase(
            "results", "lines", path=path, total=max(lines, default=0), listing=shown, end=end, asked=self.end
        )


class FindText(Tool):
    text: Words
    within: RepositoryPath | SkipJsonSchema[None] = None

    def run(self, workspace: Workspace, focus: Focus) -> str:
        if self.within is None:
            found = lookup.nearest(workspace, self.text, focus.folder)
            is_widened = bool(found) and not is_within(found[0].path, focus.folder)
            return _matches(found, workspace, "widened" if is_widened else "")
        _require(workspace, self.within)
        return _matches(lookup.by_closeness(workspace.search([self.text], self.within), focus.folder), workspace)


class FindDefinition(Tool):
    name: Words

    def run(self, workspace: Workspace, focus: Focus) -> str:
        found, namesakes, unread = lookup.definitions(workspace, self.name, focus)
        shown = [
            (
                path,
                end if end > start + _MOST_DEFINITION_LINES else None,
                plain_listing(path, workspace.lines(path), start, min(end, start + _MOST_DEFINITION_LINES)),
            )
            for _, path, start, end in found[:_MOST_DEFINITIONS]
        ]
        others, foreign = found[_MOST_DEFINITIONS:][:_MOST_MATCHES], namesakes[:_MOST_DEFINITIONS]
        more = len(found) + len(namesakes) - len(shown) - len(others) - len(foreign)
        return phrase("results", "definitions", shown=shown, others=others, namesakes=foreign, more=more, unread=unread)


class FindCallers(Tool):
    name: Words

    def run(self, workspace: Workspace, focus: Focus) -> str:
        found, is_narrowed = lookup.uses(workspace, self.name, focus.folder)
        return _matches(found, workspace, "narrowed" if is_narrowed else "")


class ListFiles(Tool):
    folder: RepositoryPath

    def run(self, workspace: Workspace, focus: Focus) -> str:
        _require(workspace, self.folder)
        below = workspace.head.files(self.folder)
        names = [path.removeprefix(f"{self.folder}/") for path in below]
        if is_shallow := len(names) > _MOST_FILES_LISTED:
            names = list(workspace.head.children(self.folder))
        return phrase("results", "files", names=names, is_shallow=is_shallow)


class ReadSkill(Tool):
    name: str
    reference: str = ""

    def run(self, workspace: Workspace, focus: Focus) -> str:
        skill = workspace.skills.get(self.name)
        if skill is None:
            raise ToolError("choose_from", names=sorted(workspace.skills))
        if not self.reference:
            return skill.checklist
        reference = self.reference.removeprefix("references/")
        if reference not in skill.references:
            raise ToolError("choose_from", names=sorted(skill.references))
        return skill.references[reference]


class History(Tool):
    path: RepositoryPath
    start: int = 0
    end: int = 0

    def run(self, workspace: Workspace, focus: Focus) -> str:
        if self.start < 1:
            options = (f"-{_MOST_COMMITS + 1}", "--no-follow", "--no-notes", "--format=%h %as %s")
            commits = split_lines(_history(workspace, "log", options, self.path or "."))
            return phrase("results", "log", commits=commits, most=_MOST_COMMITS)
        side: Side = "head" if workspace.head.commit else "base"
        end = min(max(self.start, self.end), self.start + _MOST_LINES, len(workspace.lines(self.path, side)))
        # The repository's settings could name a program to run, or a file to read.
        plain = ("--no-textconv", "--ignore-revs-file=", "--line-porcelain", f"-L{min(self.start, end)},{end}")
        entries = _BLAME_ENTRY.findall(_history(workspace, "blame", plain, self.path))
        return phrase("results", "blame", entries=entries, cut_at=end if end < self.end else None)


class Probe(Tool, TilingInput):
    reach: str = ""

    def run(self, workspace: Workspace, focus: Focus) -> str:
        if not self.reach:
            return described(run_tiling(self, join(focus.folder, "op_host"), workspace))
        path, _, line = self.reach.strip().rpartition(":")
        if not line.isdecimal():
            raise ToolError("no_line")
        path = workspace.full_path(path, focus.folder)
        _require(workspace, path)
        runs = runs_reaching(SourceLine(path, int(line)), self.chip, workspace)
        return described(runs) if runs else phrase("results", "not_reached")


TOOLS: dict[str, type[Tool]] = {
    "read_lines": ReadLines,
    "find_text": FindText,
    "find_definition": FindDefinition,
    "find_callers": FindCallers,
    "list_files": ListFiles,
    "read_skill": ReadSkill,
    "history": History,
    "probe": Probe,
}
# Saved transcripts call these. Qwen refuses a tool named `search`.
FORMER_TOOLS: dict[str, type[Tool]] = {"search": FindText, "blame": History, "log": History}


def _require(workspace: Workspace, place: str) -> None:
    if place and not workspace.head.exists(place) and not workspace.head.children(place):
        raise ToolError("no_such_place", path=place)


def _matches(found: list[Match], workspace: Workspace, scope: str = "") -> str:
    by_path: dict[str, list[tuple[Match, str]]] = {}
    most = _MOST_MATCHES_NOT_ASKED_FOR if scope == "widened" else _MOST_MATCHES
    for match in found[:most]:
        around = innermost(workspace.symbols(match.path), match.line)
        by_path.setdefault(match.path, []).append((match, around.name if around else ""))
    return phrase("results", "matches", by_path=by_path, more=max(0, len(found) - most), scope=scope)


def _history(workspace: Workspace, command: str, options: tuple[str, ...], path: str) -> str:
    """Uncommitted files have no history of their own, so they get their base's."""
    commit = workspace.head.commit or (workspace.change and workspace.change.base.commit)
    if not (workspace.repository and commit):
        raise ToolError("no_history")
    return decode(workspace.repository.run(command, *options, commit, "--", path))
