"""Everything that host code can use without defining it."""

from importlib.resources import files

from bot.probe.cpp.library import Library
from bot.probe.sdk.buffers import BUFFERS
from bot.probe.sdk.enums import ENUMS
from bot.probe.sdk.helpers import HELPERS
from bot.probe.sdk.platform import PLATFORM
from bot.probe.sdk.templates import TEMPLATES
from bot.probe.sdk.tensors import TENSORS
from bot.probe.std.library import STANDARD

_FRAMEWORK = Library(headers={"framework.h": files(__package__).joinpath("framework.h").read_text("utf-8")})

SDK = STANDARD | ENUMS | TENSORS | PLATFORM | BUFFERS | HELPERS | TEMPLATES | _FRAMEWORK
