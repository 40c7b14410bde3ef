"""The rule reference, made from the rules' own docstrings."""

from collections.abc import Iterator

from bot.checks.catalogue import bundled_rules, documentation
from bot.registry.loading import bundled_skills

_INTRODUCTION = """\
# Rules

`make docs` writes this page from the docstrings in `bot/checks/`. Each rule stands under the skill that owns it, with
its usual priority; the skill's `examples/` folder shows it firing and staying silent.
[Settings](settings.md) explains how to silence one."""


def rule_reference() -> str:
    return "\n\n".join(_paragraphs())


def _paragraphs() -> Iterator[str]:
    yield _INTRODUCTION
    rules = {rule.id: rule for rule in bundled_rules()}
    for skill in bundled_skills():
        if skill.checks:
            yield f"## [{skill.name}](../skills/{skill.name}/SKILL.md)"
        for rule in (rules[rule_id] for rule_id in sorted(skill.checks)):
            yield f"### {rule.id}"
            yield f"{rule.priority}, `{rule.category}`. {documentation(rule.id)}"
