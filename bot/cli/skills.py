"""`opcritic skills`."""

import json
from pathlib import Path
from typing import Annotated, Literal

import typer

from bot.change.snapshot import MemorySnapshot
from bot.cli import options as flags
from bot.errors import InputError
from bot.registry.loading import REPOSITORY_SKILLS, load_skills
from bot.registry.reference import rule_reference
from bot.registry.scaffold import create_skill
from bot.registry.skill import Skill
from bot.render.terminal import printable
from bot.review.examples import example_cases, example_faults
from bot.settings import SETTINGS_FILE, Settings, parse_toml
from bot.text import decode

command = typer.Typer(help="List, read, create and test skills.", no_args_is_help=True)

FolderOption = Annotated[Path, typer.Option("--repo", metavar="DIR", help="The checkout whose own skills count too.")]


@command.command("list")
def list_skills(
    repo: FolderOption = Path(),
    skill_folders: flags.SkillFoldersOption = None,
    output_format: Annotated[Literal["text", "json"], typer.Option("--format", case_sensitive=False)] = "text",
) -> None:
    """Show each skill with the rules that it owns."""
    skills = _skills(_folders(repo, skill_folders)).values()
    if output_format == "json":
        rows = [{"name": skill.name, "description": skill.description, "checks": skill.checks} for skill in skills]
        print(json.dumps(rows, ensure_ascii=False, indent=2))
        return
    for skill in skills:
        print(printable(f"{skill.name}\n    {skill.description}\n    rules: {', '.join(skill.checks) or 'none'}"))


@command.command()
def show(name: str, repo: FolderOption = Path(), skill_folders: flags.SkillFoldersOption = None) -> None:
    """Print a skill's triggers and checklist."""
    skill = _named(_skills(_folders(repo, skill_folders)), name)
    facts = {"paths": skill.paths, "languages": skill.languages, "symbols": skill.symbols, "rules": skill.checks}
    lines = [f"{label}: {' '.join(values)}" for label, values in facts.items() if values]
    print(printable("\n".join([f"{skill.name}: {skill.description}", *lines, "", skill.checklist])))


@command.command()
def new(name: str, repo: FolderOption = Path()) -> None:
    """Start a skill in the checkout, with a checklist, a query rule and examples."""
    folder = create_skill(_root(repo) / REPOSITORY_SKILLS, name)
    print(f"Created {folder}. Edit it, then run: opcritic skills test {name}")


@command.command()
def test(
    names: Annotated[list[str] | None, typer.Argument(metavar="[NAME]...", help="By default every skill.")] = None,
    repo: FolderOption = Path(),
    skill_folders: flags.SkillFoldersOption = None,
) -> None:
    """Run the examples of skills; exit with 1 if one fails."""
    folders = _folders(repo, skill_folders)
    skills = _skills(folders)
    passed = failed = 0
    for skill in [_named(skills, name) for name in names] if names else skills.values():
        for case in example_cases(skill):
            if faults := example_faults(skill, case, folders):
                print(printable("\n    ".join([f"FAIL {skill.name}/{case.name}", *faults])))
            passed, failed = passed + (not faults), failed + bool(faults)
    print(f"{passed} passed, {failed} failed")
    raise typer.Exit(1 if failed else 0)


@command.command()
def reference() -> None:
    """Print what each bundled rule reports and leaves alone, as Markdown."""
    print(rule_reference())


def _root(repo: Path) -> Path:
    if not repo.is_dir():
        raise InputError(f"{repo} is not a folder")
    return next((folder for folder in (repo, *repo.resolve().parents) if (folder / ".git").exists()), repo)


def _folders(repo: Path, more: list[Path] | None) -> tuple[Path, ...]:
    """Skills are read from disk here, so that one can be tried before it is committed."""
    root = _root(repo)
    own = [root / REPOSITORY_SKILLS] if (root / REPOSITORY_SKILLS).is_dir() else []
    if (file := root / SETTINGS_FILE).exists():
        settings = parse_toml(Settings, decode(flags.read_input(file)), str(file))
        own += [root / folder.replace("\\", "/") for folder in settings.skill_folders]
    return (*(more or ()), *own)


def _skills(folders: tuple[Path, ...]) -> dict[str, Skill]:
    return load_skills(MemorySnapshot({}), local_folders=folders).by_name


def _named(skills: dict[str, Skill], name: str) -> Skill:
    if name.lower() not in skills:
        raise InputError(f"no skill is called {name!r}; `opcritic skills list` shows them")
    return skills[name.lower()]
