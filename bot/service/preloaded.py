"""Imported once, by the process that jobs are forked from, so that each of them starts warm."""

import importlib

from bot.checks.catalogue import bundled_rules
from bot.service.logs import log_as_json

log_as_json()
bundled_rules()
for module in ("bot.service.work", "bot.forges.gitcode", "bot.forges.gitea", "bot.forges.github"):
    importlib.import_module(module)
