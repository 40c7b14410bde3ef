"""One operator made of the given files."""

from bot.change.snapshot import MemorySnapshot
from bot.operators.operator import Operator
from bot.operators.passage import Passage
from bot.syntax.codebase import Codebase


def operator_with(files):
    """`files` has paths below the operator's folder, which is `blend`."""
    return Operator(Codebase(MemorySnapshot({f"blend/{path}": text for path, text in files.items()})), "blend")


def passage(text):
    return Passage("page.md", text, 0, len(text))
