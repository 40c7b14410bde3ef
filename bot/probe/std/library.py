"""The standard library as one `Library`."""

from importlib.resources import files

from bot.probe.cpp.library import Library
from bot.probe.std.containers import CONTAINERS
from bot.probe.std.memory import MEMORY
from bot.probe.std.numerics import NUMERICS
from bot.probe.std.strings import STRINGS

_ALGORITHMS = Library(headers={"algorithms.h": files(__package__).joinpath("algorithms.h").read_text("utf-8")})

STANDARD = CONTAINERS | NUMERICS | STRINGS | MEMORY | _ALGORITHMS
