import pytest

from bot.checks.catalogue import bundled_rules, documentation
from bot.registry.loading import bundled_skills
from bot.review.examples import example_cases, example_faults

CASES = [(skill, case) for skill in bundled_skills() for case in example_cases(skill)]


@pytest.mark.parametrize(("skill", "case"), CASES, ids=[f"{skill.name}/{case.name}" for skill, case in CASES])
def test_example(skill, case):
    assert example_faults(skill, case) == []


def test_every_rule_has_exactly_one_skill():
    assert sorted(rule for skill in bundled_skills() for rule in skill.checks) == sorted(
        rule.id for rule in bundled_rules()
    )


def test_rules_supersede_only_rules_that_exist():
    assert {other for rule in bundled_rules() for other in rule.supersedes} <= {rule.id for rule in bundled_rules()}


def test_every_rule_is_documented():
    assert [rule.id for rule in bundled_rules() if "\n" not in documentation(rule.id)] == []


@pytest.mark.parametrize("skill", bundled_skills(), ids=lambda skill: skill.name)
def test_checklist_names_bugs_and_their_look_alikes(skill):
    assert "## Look for" in skill.checklist
    assert "## Only looks like a bug" in skill.checklist
