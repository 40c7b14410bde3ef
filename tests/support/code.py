"""Small pieces of C++ as parsed files."""

from bot.change.snapshot import MemorySnapshot
from bot.syntax.codebase import Codebase

MAIN = "blend/op_host/blend.cpp"


def codebase(source, others=None):
    return Codebase(MemorySnapshot({MAIN: source, **(others or {})}))


def parsed(source, others=None):
    return codebase(source, others).cpp(MAIN)
