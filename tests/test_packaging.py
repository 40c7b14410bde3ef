import os
import shutil
import subprocess
import sys

import pytest

from bot.registry.reference import rule_reference
from tests.support.repos import PROJECT

PIP = [sys.executable, "-m", "pip", "--quiet", "--disable-pip-version-check"]
OFFLINE = ["--no-deps", "--no-build-isolation", "--no-index"]
WHERE = "import bot.locations as here; print(here.bundled('skills'), *here.bundled('prompts').iterdir())"


@pytest.mark.parametrize("source", ["wheel", "git"])
def test_an_installed_copy_finds_its_skills_and_prompts(repo, tmp_path, source):
    for folder in ("bot", "skills", "prompts"):
        shutil.copytree(PROJECT / folder, repo.path / folder)
    repo.commit({name: (PROJECT / name).read_bytes() for name in ("pyproject.toml", "README.md", ".gitignore")})
    package = f"git+{repo.path.as_uri()}"
    if source == "wheel":
        subprocess.run([*PIP, "wheel", *OFFLINE, "--wheel-dir", tmp_path, repo.path], check=True)
        [package] = tmp_path.glob("*.whl")
    site = tmp_path / "site"
    subprocess.run([*PIP, "install", *OFFLINE, "--no-compile", "--target", site, package], check=True)

    def output(*command):
        return subprocess.check_output(command, cwd=site.parent, env={**os.environ, "PYTHONPATH": str(site)}, text=True)

    places = output(sys.executable, "-c", WHERE).split()
    assert len(places) > 1
    assert all(place.startswith(str(site)) for place in places)
    assert "Failing input:" in output(site / "bin/opcritic", "demo")


def test_the_rule_reference_is_current():
    assert (PROJECT / "docs/rules.md").read_text() == rule_reference() + "\n", "run `make docs`"
