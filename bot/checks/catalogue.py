"""Finds the bundled rules, so that adding one needs no edit elsewhere."""

import importlib
import inspect
import pkgutil
from functools import cache
from types import ModuleType

import bot.checks
from bot.checks.rule import Rule


def bundled_rules() -> list[Rule]:
    return [module.RULE for module in _rule_modules().values()]


def documentation(rule_id: str) -> str:
    return inspect.getdoc(_rule_modules()[rule_id]) or ""


@cache
def _rule_modules() -> dict[str, ModuleType]:
    names = (found.name for found in pkgutil.walk_packages(bot.checks.__path__, "bot.checks."))
    modules = (importlib.import_module(name) for name in names)
    return {module.RULE.id: module for module in modules if hasattr(module, "RULE")}
