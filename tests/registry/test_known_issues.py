import pytest

from bot.registry.known_issues import known_issues, unconfirmed_issue
from bot.registry.skill import Skill

ENTRIES = """# Known issues

## Tail rows are lost
- Status: Confirmed.
- About: `split`
- Symptoms: lost

## Fusion corrupts data
- status： not reproduced
- About: fusion、融合
- Symptoms: corrupt，损坏

## Casting hangs
- Status: fixed in 1.2
- About: cast

## Nobody looked
- About: gather
"""
SKILL = Skill(name="demo", description="", checklist="", references={"known-issues.md": ENTRIES})


def test_each_entry_has_its_status():
    assert [issue.status for issue in known_issues(SKILL)] == [
        "confirmed",
        "not reproduced",
        "fixed in 1.2",
        "no status",
    ]


@pytest.mark.parametrize(
    ("text", "title"),
    [
        ("Fusion may corrupt the output", "Fusion corrupts data"),
        ("算子融合导致数据损坏", "Fusion corrupts data"),
        ("this cast hangs", "Casting hangs"),
        ("gather is slow", "Nobody looked"),
        ("split has lost the tail", None),
        ("fusion is skipped here", None),
    ],
)
def test_only_entries_that_are_not_confirmed_hold_a_statement_back(text, title):
    issue = unconfirmed_issue([SKILL], text)
    assert (issue and issue.title) == title
