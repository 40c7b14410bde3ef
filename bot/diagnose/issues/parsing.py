"""Takes an issue's Markdown apart into sentences and pasted code."""

import re
import textwrap
from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

from markdown_it import MarkdownIt
from markdown_it.token import Token

from bot.diagnose.issues.topics import (
    MAX_SENTENCE_CHARACTERS,
    alleges_a_fault,
    is_question,
    says_all_is_well,
    topics_of,
)
from bot.errors import InputError
from bot.operators.dtype_prose import dtypes_mentioned

MAX_ISSUE_CHARACTERS = 500_000
MAX_SCRIPTS = 10

_SIGNAL = re.compile(r"SIG(?:FPE|SEGV|ABRT)|floating.point exception|segmentation fault|core dumped|核心已转储", re.I)
_SENTENCE_END = re.compile(r"(?<=[。！？])|(?<=[\u4e00-\u9fff][?!])|(?<=[.!?])(?<!e\.g\.)(?<!i\.e\.)\s+")
_SOFT_BREAK = re.compile(r"(?<=[,，、:：])\s*\n\s*|\n\s*(?=[a-z`(（])")
_HTML_COMMENT = re.compile(r"<!--.*?(?:-->|\Z)", re.DOTALL)
# Issue templates have sections that describe the wish or the machine, not the defect.
_NOT_THE_DEFECT = re.compile(
    r"\W*(?:describe the )?(?:expected|environment|suggest|proposed|workaround|预期|期望|环境|建议|规避)", re.IGNORECASE
)
# The templates of the CANN repositories put both languages in a heading, and say whether it must be filled in.
_TEMPLATE_LABEL = re.compile(
    r"mandatory|optional\W+选填|必填|^\W*describe the|^(?:问题描述|缺陷描述)\W*$", re.IGNORECASE
)
_WISH = re.compile(r"\W*(?:please|thanks|could you|请(?!问)|麻烦|谢谢|希望)", re.IGNORECASE)
_ADVICE = re.compile(r"\W*建议(?![:：])")
_REFERS_BACK = re.compile(
    r"^(?:but|however|yet)\b|\b(?:them|these|those|they)\b|^(?:但|然而|实际)|这些|上述|其中|它们", re.IGNORECASE
)
_SUFFIXES = {"python": "py", "py": "py", "python3": "py", "cpp": "cpp", "c++": "cpp", "cc": "cpp", "c": "cpp"}
_LOOKS_LIKE = {
    "py": re.compile(r"^(?:import \w|from [\w.]+ import |def \w+\(|@pypto)", re.MULTILINE),
    "cpp": re.compile(r'^#include [<"]', re.MULTILINE),
}


class ParsedIssue(NamedTuple):
    claims: tuple[str, ...]
    """The sentences that say something is wrong."""
    remarks: tuple[str, ...]
    """The other sentences about the defect. One may still describe a finding, in words that name no fault."""
    sentences: tuple[str, ...]
    """All that is said about the defect, in order, and last the line of a pasted log that tells of a crash."""
    prose: str
    scripts: dict[str, str]
    """Pasted source code, under made-up file names."""
    output: str
    """The other code blocks: logs, tracebacks, commands."""
    unchecked_scripts: int = 0
    """How many more there were than the limit."""
    has_long_sentence: bool = False
    """One was cut at the limit."""


def parse_issue(text: str) -> ParsedIssue:
    if len(text) > MAX_ISSUE_CHARACTERS:
        raise InputError(f"the issue is longer than the limit of {MAX_ISSUE_CHARACTERS:,} characters")
    if "\0" in text:
        raise InputError("the issue is binary or UTF-16, not text: save it as UTF-8")
    if not text.strip():
        raise InputError("the issue is empty")
    tokens = MarkdownIt("commonmark", {"html": False}).parse(_HTML_COMMENT.sub("", text).replace("\xa0", " "))
    scripts: dict[str, str] = {}
    output, unchecked_scripts = [], 0
    for block in (token for token in tokens if token.type in ("fence", "code_block")):
        source = textwrap.dedent(block.content)
        if (suffix := _source_suffix(block.info, source)) and len(scripts) < MAX_SCRIPTS:
            scripts[f"pasted-{len(scripts) + 1}.{suffix}"] = source
        else:
            output.append(source)
            unchecked_scripts += bool(suffix)
    passages = _passages(tokens)
    statements = dict(_statements(passages))
    said = [words for _, words in _sentences(passages)]
    sentences = (words for words in said if not _is_aside(words) and not says_all_is_well(words))
    logged = (line.strip()[:MAX_SENTENCE_CHARACTERS] for block in output for line in block.split("\n"))
    return ParsedIssue(
        claims=tuple(text for text, is_claim in statements.items() if is_claim),
        remarks=tuple(text for text, is_claim in statements.items() if not is_claim and not says_all_is_well(text)),
        sentences=(*sentences, *islice(filter(_SIGNAL.search, logged), 1)),
        prose="\n".join(token.content for token in tokens if token.type == "inline"),
        scripts=scripts,
        output="\n".join(output),
        unchecked_scripts=unchecked_scripts,
        has_long_sentence=any(len(words) == MAX_SENTENCE_CHARACTERS for words in said),
    )


def _source_suffix(label: str, source: str) -> str | None:
    labelled = _SUFFIXES.get(label.strip().lower().partition(" ")[0])
    return labelled or next((suffix for suffix, look in _LOOKS_LIKE.items() if look.search(source)), None)


def _passages(tokens: list[Token]) -> list[str]:
    """The title and each paragraph about the defect. One that ends in a colon takes in the bare list below it."""
    passages: list[str] = []
    about_the_defect, open_ended = True, False
    for at, token in enumerate(tokens):
        if token.type != "inline":
            continue
        if tokens[at - 1].type == "heading_open" and (at > 1 or _TEMPLATE_LABEL.search(token.content)):
            about_the_defect, open_ended = not _NOT_THE_DEFECT.match(token.content), False
        elif open_ended and not alleges_a_fault(token.content):
            passages[-1] += f" {' '.join(token.content.split())}"
            open_ended = token.level > 1
        elif about_the_defect:
            passages.append(token.content)
            open_ended = token.content.endswith((":", "："))
    return passages


def _statements(passages: list[str]) -> Iterator[tuple[str, bool]]:
    """With whether each alleges a fault. One that shares a line with a plain statement, or refers back, takes it in."""
    lead_in = ""
    for at, words in _sentences(passages):
        # A shorter one is a template's label, such as "问题描述" or "Bug report".
        if len(words.encode()) > 18 and not _is_aside(words):
            whole = f"{lead_in} {words}".strip() if at or _REFERS_BACK.search(words) else words
            yield whole, alleges_a_fault(words)
        is_idle_question = is_question(words) and not dtypes_mentioned(words)
        lead_in = "" if alleges_a_fault(words) or is_idle_question else words


def _sentences(passages: list[str]) -> Iterator[tuple[int, str]]:
    """With the place of each in its line."""
    for line in (line for passage in passages for line in _SOFT_BREAK.sub(" ", passage).split("\n")):
        for at, sentence in enumerate(filter(None, _SENTENCE_END.split(line))):
            yield at, " ".join(sentence.split())[:MAX_SENTENCE_CHARACTERS]


def _is_aside(sentence: str) -> bool:
    is_a_wish = _WISH.match(sentence) or _ADVICE.match(sentence)
    return not topics_of(sentence) if is_a_wish else bool(_NOT_THE_DEFECT.match(sentence))
