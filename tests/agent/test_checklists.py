from bot.agent.batches import batches_of
from bot.agent.checklists import checklists_for
from bot.agent.workspace import Workspace
from bot.registry.skill import Skill
from bot.report import FileResult, HunkResult
from tests.support.ledger_change import TOTAL


def skill(name, symbols=("values",)):
    sections = {"Look for": "seek " * 200, "Only looks like a bug": "spare " * 300, "Examples": "show " * 3000}
    checklist = "".join(f"## {heading}\n{words}\n" for heading, words in sections.items())
    return Skill(name=name, description="", checklist=checklist, symbols=symbols)


def chosen(change, *skills, has_tools=True):
    workspace = Workspace.of_change(change, {each.name: each for each in skills})
    files = [FileResult(TOTAL, "reviewed", hunks=(HunkResult(1, 10, (6, 9), tuple(workspace.skills)),))]
    [batch] = batches_of(change, files, (), workspace, 100_000)
    return checklists_for(batch, workspace, has_tools)


def test_a_few_skills_say_what_to_look_for_and_the_rest_are_named(change):
    shown, named, *_ = chosen(change, *(skill(f"skill-{number}") for number in range(20)))

    assert 0 < len(shown) < 4
    assert len(shown) + len(named) == 20
    assert all("seek" in text and "spare" not in text and "show" not in text for _, text in shown)


def test_the_changed_lines_decide_which_comes_first(change):
    triggered = skill("z-triggered", ("rowcount",))

    assert chosen(change, *(skill(f"nearby-{number}") for number in range(9)), triggered).shown[0][0] == triggered


def test_a_model_that_cannot_fetch_is_shown_more(change):
    skills = [skill(f"skill-{number}") for number in range(20)]

    assert len(chosen(change, *skills, has_tools=False).shown) > 2 * len(chosen(change, *skills).shown)
