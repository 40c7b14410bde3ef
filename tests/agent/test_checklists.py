from bot.agent.batches import batches_of
from bot.agent.checklists import checklists_for
from bot.agent.workspace import Workspace
from bot.registry.skill import Skill
from bot.report import FileResult, HunkResult
from tests.support.ledger_change import TOTAL


def skill(name, symbols=(), look_for=10):
    sections = {"Look for": "seek " * look_for, "Only looks like a bug": "spare " * 300, "Examples": "show " * 3000}
    checklist = "".join(f"## {heading}\n{words}\n" for heading, words in sections.items())
    return Skill(name=name, description="", checklist=checklist, symbols=symbols)


def chosen(change, *skills, context_tokens=100_000):
    by_name = {each.name: each for each in skills}
    files = [FileResult(TOTAL, "reviewed", hunks=(HunkResult(1, 10, (6, 9), tuple(by_name)),))]
    [batch] = batches_of(change, files, (), Workspace.of_change(change), context_tokens)
    return checklists_for(batch, by_name, context_tokens)


def test_every_skill_says_what_to_look_for_before_any_says_more(change):
    shown, named = chosen(change, *(skill(f"skill-{number}") for number in range(20)))

    assert not named
    assert all("seek" in text and "show" not in text for _, text in shown)
    assert 0 < sum("spare" in text for _, text in shown) < 20


def test_where_room_is_short_the_changed_lines_decide(change):
    nearby, triggered = skill("a-nearby", ("values",), 500), skill("b-triggered", ("rowcount",), 500)
    shown, named = chosen(change, nearby, triggered, context_tokens=8000)

    assert ([each for each, _ in shown], named) == ([triggered], [nearby])
