"""A team's own rules: tree-sitter queries with a message, declared in a skill's `rules.toml`."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from typing import ClassVar, Literal

import tree_sitter_cpp
import tree_sitter_python
from tree_sitter import Language, Query, QueryCursor, QueryError

from bot.checks.rule import Defect, FileRule, SourceFile
from bot.errors import InputError
from bot.findings import Category, Priority
from bot.patterns import path_matches
from bot.settings import parse_toml
from bot.text import Text, code, decode

REPORTED_CAPTURE = "finding"
_GRAMMARS = {"cpp": tree_sitter_cpp, "python": tree_sitter_python}


@dataclass(frozen=True, kw_only=True)
class _Declaration:
    __pydantic_config__: ClassVar = {"extra": "forbid"}

    id: str
    language: Literal["cpp", "python"]
    query: str
    message: str
    priority: Priority
    message_zh: str = ""
    advice: str = ""
    advice_zh: str = ""
    category: Category = "logic"


@dataclass(frozen=True)
class _RulesFile:
    __pydantic_config__: ClassVar = {"extra": "forbid"}

    rule: tuple[_Declaration, ...] = ()


def parse_query_rules(text: str, source: str, paths: tuple[str, ...]) -> tuple[FileRule, ...]:
    """`paths` are the skill's, which bound its rules too."""
    return tuple(
        FileRule(
            id=declared.id.lower(),
            category=declared.category,
            priority=declared.priority,
            languages=(declared.language,),
            check=partial(_matches, declared, _compiled(declared, source), paths),
        )
        for declared in parse_toml(_RulesFile, text, source).rule
    )


def _compiled(declared: _Declaration, source: str) -> Query:
    try:
        query = Query(Language(_GRAMMARS[declared.language].language()), declared.query)
    except QueryError as error:
        raise InputError(f"{source}: the query of {declared.id} is not valid: {error}") from error
    if f"@{REPORTED_CAPTURE}" not in declared.query:
        raise InputError(f"{source}: the query of {declared.id} must capture the node to report as @{REPORTED_CAPTURE}")
    return query


def _matches(declared: _Declaration, query: Query, paths: tuple[str, ...], file: SourceFile) -> Iterator[Defect]:
    if paths and not path_matches(file.path, paths):
        return
    parsed = file.code.cpp(file.path) if declared.language == "cpp" else file.code.python(file.path)
    for node in QueryCursor(query).captures(parsed.root).get(REPORTED_CAPTURE, []):
        matched = decode(node.text or b"")
        yield Defect(
            path=file.path,
            line=node.start_point[0] + 1,
            subject="".join(matched.split())[:200],
            title=Text(declared.message, declared.message_zh or declared.message),
            body=Text(f"{code(matched)} matches a rule of this team.", f"{code(matched)} 命中了本团队的规则。"),
            advice=Text(declared.advice, declared.advice_zh or declared.advice),
        )
