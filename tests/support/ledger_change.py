"""A small change with a real defect, a false suspicion, and a finding that a check makes."""

from tests.support.fake_model import cite

TOTAL, ROWS, LOG = "ledger/total.cpp", "ledger/rows.cpp", "ledger/report.cpp"

_TOTAL = """\
#include "rows.h"

int Average(const int* values, int count)
{
    int sum = 0;
    for (int i = 0; i < %s; ++i) {
        sum += values[i];
    }
    return sum / %s;
}
"""
_ROWS = """\
constexpr int MIN_ROWS = 1;

int RowCount(int count)
{
    return count < MIN_ROWS ? MIN_ROWS : count;
}

int Twice(const int* values) { return 2 * Average(values, 4); }
"""
_QUERY_SKILL = {
    ".opcritic/skills/no-gets/SKILL.md": (
        "---\nname: no-gets\ndescription: Unbounded reads.\nmetadata:\n  languages: cpp\n  symbols: gets\n---\n"
        "## Look for\n\n- Reads with no bound.\n\n## Only looks like a bug\n\n- A bounded wrapper.\n"
    ),
    ".opcritic/skills/no-gets/rules.toml": (
        '[[rule]]\nid = "no-gets"\nlanguage = "cpp"\npriority = "P0"\ncategory = "security"\n'
        'message = "gets has no bound"\n'
        """query = '(call_expression function: (identifier) @name (#eq? @name "gets")) @finding'\n"""
    ),
    ".opcritic/skills/no-gets/references/why.md": "It cannot be used safely.\n",
}

LOOP = cite(TOTAL, 6, "for (int i = 0; i < count - 1; ++i) {")
DIVISION = cite(TOTAL, 9, "return sum / RowCount(count);")
CLAMP = cite(ROWS, 5, "return count < MIN_ROWS ? MIN_ROWS : count;")
GETS = cite(LOG, 3, "gets(name);")


def commit_ledger_change(repo):
    """Branch `topic` skips the last value, divides by something that is never zero, and calls `gets`."""
    repo.commit({TOTAL: _TOTAL % ("count", "count"), ROWS: _ROWS, **_QUERY_SKILL}, "Start the ledger")
    repo.switch("topic", "main")
    head = {TOTAL: _TOTAL % ("count - 1", "RowCount(count)"), LOG: "void Ask(char* name)\n{\n    gets(name);\n}\n"}
    repo.commit(head, "Average empty ledgers safely")
