"""The files of a new skill: a checklist, one rule and its examples, which pass as they are."""

import re
from pathlib import Path

from bot.errors import InputError
from bot.registry.loading import RULES_FILE, SKILL_FILE

_SKILL = """\
---
name: {name}
description: One sentence on what this skill guards against.
metadata:
  languages: cpp
  symbols: strcpy strncpy memcpy
---

## Look for

- A copy into a buffer whose size is not checked first.

## Only looks like a bug

- A copy of a literal that plainly fits.
"""
_RULES = """\
# Each rule reports the node that its tree-sitter query captures as @finding. Delete this file for a plain checklist.
[[rule]]
id = "{name}-strcpy"
language = "cpp"
priority = "P2"
category = "buffer-bounds"
message = "strcpy does not know the size of its target"
advice = "Use strcpy_s."
query = '(call_expression function: (identifier) @name (#eq? @name "strcpy")) @finding'
"""
_FIRES = """\
void SetName(char* target, const char* name)
{{
    strcpy(target, name); // expect: {name}-strcpy
}}
"""
_SILENT = """\
void SetName(char* target, size_t size, const char* name)
{{
    strcpy_s(target, size, name);
}}
"""


def create_skill(parent: Path, name: str) -> Path:
    if not re.fullmatch(r"[a-z0-9]+(-[a-z0-9]+)*", name):
        raise InputError(f"{name!r} cannot name a skill: use lower-case letters, digits and hyphens")
    folder = parent / name
    if folder.exists():
        raise InputError(f"{folder} exists already")
    (folder / "examples").mkdir(parents=True)
    files = {SKILL_FILE: _SKILL, RULES_FILE: _RULES, "examples/fires.cpp": _FIRES, "examples/silent.cpp": _SILENT}
    for path, template in files.items():
        (folder / path).write_text(template.format(name=name), encoding="utf-8")
    return folder
